"""Countries and the states of a few of them, as a text names them: "Texas", "TX" or "Russian"."""

import csv
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from joint.lang import LANGUAGES

_REGIONS = Path(__file__).parents[1] / "lang" / "regions.csv"
_LONGEST = 3  # words


class Region(NamedTuple):
    name: str
    country: str  # empty for a country
    adjectives: tuple[str, ...]
    codes: tuple[str, ...]


@dataclass
class Gazetteer:
    regions: list[Region]
    by_name: dict[str, list[Region]]  # names and adjectives, in lower case
    by_code: dict[str, list[Region]]
    first_words: set[str]

    def at(self, words: Sequence[str], start: int) -> tuple[list[Region], int]:
        """Return the regions that the longest name from `start` can mean, and its length in words."""
        if words[start].lower() in self.first_words:
            for length in range(min(_LONGEST, len(words) - start), 0, -1):
                if found := self.by_name.get(" ".join(words[start : start + length]).lower()):
                    return found, length
        return [], 0

    def abbreviated(self, word: str) -> list[Region]:
        return self.by_code.get(word.replace(".", ""), [])

    def among(self, words: Sequence[str]) -> frozenset[Region]:
        """Return every region that the words name in full."""
        if self.first_words.isdisjoint(map(str.lower, words)):
            return frozenset()
        found, start = list[Region](), 0
        while start < len(words):
            regions, length = self.at(words, start)
            found += regions
            start += max(length, 1)
        return frozenset(found)


@cache
def gazetteer() -> Gazetteer:
    """It has the names of every language, since a text and its KB may differ in theirs."""
    regions, by_name, by_code = [], defaultdict(list), defaultdict(list)
    with _REGIONS.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            names, adjectives, codes = (_listed(row[column]) for column in ("names", "adjectives", "codes"))
            regions.append(region := Region(names[0], row["country"], adjectives, codes))
            for name in dict.fromkeys(map(str.lower, (*names, *adjectives, *_translations(region)))):
                by_name[name].append(region)
            for code in codes:
                by_code[code].append(region)
    return Gazetteer(regions, dict(by_name), dict(by_code), {name.split()[0] for name in by_name})


def _translations(region: Region) -> list[str]:
    """A hyphen is a word in a text, and no word in a KB's description."""
    names = [name for language in LANGUAGES for name in language.regions.get(region.name, ())]
    return [name.replace("-", hyphen) for name in names for hyphen in (" - ", " ")]


def _listed(cell: str) -> tuple[str, ...]:
    return tuple(filter(None, cell.split("|")))


def lies_in(said: Iterable[Region], known: Iterable[Region]) -> bool:
    """Whether something that is known to be in one of these regions is in one that was said."""
    return any(region.name in (own.name, own.country) for region in said for own in known)


def lies_elsewhere(said: frozenset[Region], known: frozenset[Region]) -> bool:
    """Whether it is known to be only in other regions. "In the United States" does not rule Texas out."""
    others = {own.name for own in known} - {region.country for region in said}
    return bool(said and others) and not lies_in(said, known)
