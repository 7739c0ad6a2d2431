"""The alias table: from a normalised name to the entities that go by it, with their priors."""

import re
import sys
import unicodedata
from array import array
from collections import defaultdict
from dataclasses import dataclass
from enum import IntFlag

import numpy as np
import regex
from xxhash import xxh3_64_intdigest

from joint.kb.arrays import equal_range, expand_ranges
from joint.kb.entities import Entity

_NOT_SPELLING = regex.compile(r"[^\p{L}\p{N}]+")
_QUALIFIER = re.compile(r" \(.*\)$|, .*$")


class Source(IntFlag):
    """Why an entity goes by a name."""

    NAME = 1
    BASE_NAME = 2  # "Mercury" for "Mercury (planet)"
    ALIAS = 4
    LAST_WORD = 8  # "Eisner" for "Michael Eisner"
    INITIALS = 16  # "WHO" for "World Health Organization"
    SYNONYM = 32  # listed with no count by the KB's maker, so as good as the name


COLUMNS = np.dtype([("row", "i4"), ("source", "i4"), ("count", "f4"), ("prior", "f4"), ("rivals", "i4")])


def normalize(name: str) -> str:
    """Drop case, accents, spaces and punctuation, so that tokenisation cannot matter."""
    return _NOT_SPELLING.sub("", unicodedata.normalize("NFKD", name).casefold())


def hash_key(key: str) -> int:
    return xxh3_64_intdigest(key.encode("utf-8", "replace"))


def base_name(name: str) -> str:
    return _QUALIFIER.sub("", name) or name


class AliasCollector:
    """Gathers every name of every entity, compactly."""

    def __init__(self) -> None:
        self.keys, self.rows, self.sources, self.counts = array("Q"), array("i"), array("i"), array("f")

    def add(self, row: int, entity: Entity) -> None:
        base = base_name(entity.name)
        names = [(entity.name, Source.NAME, 0.0), (base, Source.BASE_NAME, 0.0)]
        if entity.alias_counts:
            names += [(a, Source.ALIAS, n) for a, n in zip(entity.aliases, entity.alias_counts, strict=True)]
        else:
            names += [(alias, Source.SYNONYM | Source.NAME | Source.BASE_NAME, 0.0) for alias in entity.aliases]
        names += [(redirect, Source.ALIAS, 0.0) for redirect in entity.redirects]
        capitalised = [word for word in base.split() if word[0].isupper()]
        if len(capitalised) > 1:
            names.append((capitalised[-1], Source.LAST_WORD, 0.0))
            names.append(("".join(word[0] for word in capitalised), Source.INITIALS, 0.0))

        sources: dict[str, int] = defaultdict(int)
        counts: dict[str, float] = defaultdict(float)
        for name, source, count in names:
            if key := normalize(name):
                sources[key] |= source.value
                counts[key] += count
        for key, found in sources.items():
            self.keys.append(hash_key(key))
            self.rows.append(row)
            self.sources.append(found)
            self.counts.append(counts[key])

    def unranked(self) -> tuple[np.ndarray, np.ndarray]:
        """Keys and their entries, as yet without order or priors."""
        entries = np.zeros(len(self.keys), COLUMNS)
        entries["row"], entries["source"], entries["count"] = self.rows, self.sources, self.counts
        return np.asarray(self.keys), entries


@dataclass
class AliasTable:
    keys: np.ndarray  # sorted
    entries: np.ndarray  # the likeliest entities come first under each key

    @classmethod
    def ranked(cls, keys: np.ndarray, entries: np.ndarray, fame: np.ndarray, unit: float) -> "AliasTable":
        source = entries["source"]
        stated = 100 * (source & Source.NAME.value) + 2 * (source & (Source.BASE_NAME | Source.ALIAS).value > 0)
        order = np.lexsort((-(stated + 2 * np.log1p(entries["count"] / unit) + fame), keys))
        keys, entries = keys[order], entries[order]
        _, group, sizes = np.unique(keys, return_inverse=True, return_counts=True)
        entries["prior"] = entries["count"] / (np.bincount(group, entries["count"])[group] + 1)
        entries["rivals"] = sizes[group] - 1
        return cls(keys, entries)

    def lookup(self, keys: np.ndarray, limit: int = sys.maxsize) -> tuple[np.ndarray, np.ndarray]:
        """The best `limit` entries under each key: the key's index, and the entry."""
        first, end = equal_range(self.keys, keys)
        key, entry = expand_ranges(first, (end - first).clip(max=limit))
        return key, self.entries[entry]
