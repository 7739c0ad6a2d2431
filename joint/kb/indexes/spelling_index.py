"""The names that are spelt most like a query: an inverted index of trigrams and words.

A search costs the same in a KB of any size. A common trigram lists only its best-known names, and a query
reads only its rarest trigrams.
"""

from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
import pyarrow as pa

from joint.kb.arrays import equal_range, expand_ranges, pair_key, place_in_run, run_starts, split_key
from joint.kb.indexes.aliases import base_name
from joint.kb.indexes.spelling import Spellings, spell

_LONGEST_LIST = 128
_READ_PER_QUERY = 400  # entries of the lists
_PAIR_REACH = 3  # words
_NAMES_AT_ONCE, _QUERIES_AT_ONCE = 400_000, 256
_MOST_SORTS = 12


@dataclass
class SpellingIndex:
    letters: np.ndarray  # with `bounds`, the Spellings of all names, by row
    bounds: np.ndarray
    row_bounds: np.ndarray  # [rows + 1] a row's first name is its base name
    own_names: np.ndarray  # [rows] how many of its names are no alias
    grams: np.ndarray  # sorted hashes of trigrams and words
    list_bounds: np.ndarray  # [grams + 1]
    lists: np.ndarray  # for each gram, names that have it

    @classmethod
    def load(cls, folder: Path) -> "SpellingIndex":
        paths = (folder / f"spelling_{field.name}.npy" for field in fields(cls))
        return cls(*(np.asarray(np.load(path, mmap_mode="r", allow_pickle=False)) for path in paths))

    def save(self, folder: Path) -> None:
        for name, values in vars(self).items():
            np.save(folder / f"spelling_{name}.npy", values)

    @classmethod
    def of(cls, table: pa.Table) -> "SpellingIndex":
        parts, fame, sizes, own = [Spellings.of([])], [np.empty(0)], [0], []
        for batch in table.select(["name", "popularity", "aliases", "alias_counts"]).to_batches():
            rows = list(map(_names, *batch.to_pydict().values()))
            parts.append(Spellings.of([name for names, _ in rows for name in names]))
            fame.append(np.array([count for names, _ in rows for count in names.values()]))
            sizes += [len(names) for names, _ in rows]
            own += [count for _, count in rows]
        names = Spellings.join(parts)
        best_first = np.lexsort((np.diff(names.bounds), -np.concatenate(fame)))
        return cls(names.letters, names.bounds, np.cumsum(sizes), np.array(own, np.int8), *_invert(names, best_first))

    @property
    def names(self) -> Spellings:
        return Spellings(self.letters, self.bounds)

    def row_of(self, names: np.ndarray) -> np.ndarray:
        return self.row_bounds.searchsorted(names, "right") - 1

    def has(self, words: np.ndarray) -> np.ndarray:
        """Whether any name has each of these hashes."""
        return self.grams.searchsorted(words, "right") > self.grams.searchsorted(words)

    def search(self, queries: Spellings, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Up to `count` names for each query, the best first: the query's index, and the name."""
        found = [np.empty((2, 0), np.int64)]
        for first in range(0, len(queries), _QUERIES_AT_ONCE):
            block = np.arange(first, min(first + _QUERIES_AT_ONCE, len(queries)))
            query, name = self._search(queries[block], count)
            found.append(np.stack([block[query], name]))
        query, name = np.hstack(found)
        return query, name

    def _search(self, queries: Spellings, count: int) -> tuple[np.ndarray, np.ndarray]:
        query, starts, lengths = self._rarest_lists(queries)
        rarity = (32 * np.log1p(4 * _LONGEST_LIST / lengths)).astype(np.uint64)  # fits 8 bits
        source, entry = expand_ranges(starts, lengths)
        # Sorting plain integers is several times faster than an argsort, so each carries its value in its low bits.
        votes = np.sort(pair_key(query[source], self.lists[entry]) << 8 | rarity[source])
        firsts = run_starts(votes >> 8)
        query, name = split_key(votes[firsts] >> 8)
        score = np.add.reduceat(votes & 0xFF, firsts) / np.sqrt(self.bounds[name + 1] - self.bounds[name])
        shortfall = 0xFFFFFF - (64 * score).astype(np.uint32)
        place, name = split_key(np.sort(pair_key(query << 24 | shortfall, name)))
        is_best = place_in_run(place >> 24) < count
        return place[is_best] >> 24, name[is_best]

    def _rarest_lists(self, queries: Spellings) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """[lists] the query that reads it, its start and its length."""
        query, gram = split_key(np.unique(pair_key(*_grams_of(queries))))
        starts, ends = (self.list_bounds[bound] for bound in equal_range(self.grams, gram))
        order = np.lexsort((ends - starts, query))
        query, starts, lengths = query[order], starts[order], (ends - starts)[order]
        before = lengths.cumsum() - lengths
        is_read = (lengths > 0) & (before - before[query.searchsorted(query)] < _READ_PER_QUERY)
        return query[is_read], starts[is_read], lengths[is_read]


def _names(name: str, popularity: float, aliases: list[str], counts: list[float]) -> tuple[dict[str, float], int]:
    """An entity's spelt names with their fame, and how many of them are its own."""
    names = dict.fromkeys(filter(None, map(spell, dict.fromkeys([base_name(name), name]))), popularity)
    own = len(names)
    for alias, count in zip(aliases, counts or [popularity] * len(aliases), strict=True):
        if spelt := spell(alias):
            names.setdefault(spelt, count)
    return names, own


def _grams_of(names: Spellings) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of a name's index and one of its trigrams, its words, its pairs of stems, or all its stems at once.

    The last two keep their lists short even where each word is common. Their hashes are sums, so order is lost.
    """
    grams = names.grams
    name, stems = grams.word_name, grams.stems
    firsts = run_starts(name)
    owners = [grams.trigram_name, name, name[firsts]]
    hashes = [grams.trigrams, grams.words, np.add.reduceat(stems, firsts, dtype=np.uint32)]
    for gap in range(1, _PAIR_REACH + 1):
        left = np.flatnonzero(name[:-gap] == name[gap:])
        owners.append(name[left])
        hashes.append(~(stems[left] + stems[left + gap]))
    return np.concatenate(owners), np.concatenate(hashes)


def _invert(names: Spellings, best_first: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The grams, the bounds of their lists, and the lists."""
    entries = np.empty(0, np.uint64)  # pair keys of a gram and a name's rank
    step = max(_NAMES_AT_ONCE, len(names) // _MOST_SORTS + 1)
    for first in range(0, len(names), step):
        rank, gram = _grams_of(names[best_first[first : first + step]])
        entries = np.sort(np.concatenate([entries, pair_key(gram, first + rank)]))
        entries = entries[run_starts(entries)]
        entries = entries[place_in_run(entries >> 32) < _LONGEST_LIST]
    gram, rank = split_key(entries)
    starts = run_starts(gram)
    return gram[starts], np.append(starts, len(gram)), best_first[rank].astype(np.uint32)
