"""The alias table: from a normalised name to the entities that go by it, with their priors."""

import re
import unicodedata
from array import array
from collections import defaultdict
from enum import IntFlag

import numpy as np
import regex
from xxhash import xxh3_64_intdigest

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


COLUMNS = np.dtype([("row", "i4"), ("source", "i4"), ("count", "f4"), ("prior", "f4"), ("rivals", "i4")])


def normalize(name: str) -> str:
    """Drop case, accents, spaces and punctuation, so that tokenisation cannot matter."""
    return _NOT_SPELLING.sub("", unicodedata.normalize("NFKD", name).casefold())


def hash_key(key: str) -> int:
    return xxh3_64_intdigest(key.encode("utf-8", "replace"))


def base_name(name: str) -> str:
    return _QUALIFIER.sub("", name) or name


class AliasTableBuilder:
    def __init__(self) -> None:
        self.keys, self.rows, self.sources = array("Q"), array("i"), array("i")
        self.counts, self.strengths = array("f"), array("f")

    def add(self, row: int, entity: Entity) -> None:
        base = base_name(entity.name)
        names = [(entity.name, Source.NAME, 0.0), (base, Source.BASE_NAME, 0.0)]
        names += [(a, Source.ALIAS, n) for a, n in zip(entity.aliases, entity.alias_counts, strict=True)]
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
        fame = np.log1p(entity.popularity + len(entity.aliases))
        for key, found in sources.items():
            self.keys.append(hash_key(key))
            self.rows.append(row)
            self.sources.append(found)
            self.counts.append(counts[key])
            stated = 100 * (found & 1) + 2 * bool(found & 6)  # a name, then a base name or an alias
            self.strengths.append(stated + 2 * np.log1p(counts[key]) + fame)

    def finish(self) -> tuple[np.ndarray, np.ndarray]:
        """The sorted keys and their entries. The likeliest entities come first under each key."""
        order = np.lexsort((-np.asarray(self.strengths), np.asarray(self.keys)))
        keys = np.asarray(self.keys)[order]
        entries = np.empty(len(keys), COLUMNS)
        entries["row"] = np.asarray(self.rows)[order]
        entries["source"] = np.asarray(self.sources)[order]
        entries["count"] = np.asarray(self.counts)[order]
        _, group, sizes = np.unique(keys, return_inverse=True, return_counts=True)
        entries["prior"] = entries["count"] / (np.bincount(group, entries["count"])[group] + 1)
        entries["rivals"] = sizes[group] - 1
        return keys, entries


class AliasTable:
    def __init__(self, keys: np.ndarray, entries: np.ndarray) -> None:
        self.keys, self.entries = keys, entries

    def lookup(self, names: list[str], limit: int) -> tuple[np.ndarray, np.ndarray]:
        """The best `limit` entries for each normalised name: the name's index, and the entry."""
        keys = np.array([hash_key(name) for name in names], dtype=np.uint64)
        first = np.searchsorted(self.keys, keys, "left")
        sizes = np.minimum(np.searchsorted(self.keys, keys, "right") - first, limit)
        name = np.repeat(np.arange(len(names)), sizes)
        return name, self.entries[first[name] + np.arange(len(name)) - (sizes.cumsum() - sizes)[name]]
