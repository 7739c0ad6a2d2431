"""A built KB, opened for reading: the segment that was built, and a patch of the changes since.

Entities are addressed by row. The patch's rows follow the base's, and it hides the base's outdated ones.
"""

import json
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from joint.document import Document, Layer
from joint.errors import JointError
from joint.kb.arrays import expand_ranges, place_in_run
from joint.kb.embedding import Embedder
from joint.kb.entities import SCHEMA, Entity, from_row, types_in
from joint.kb.folder import read_manifest
from joint.kb.indexes.aliases import hash_key
from joint.kb.indexes.spelling import Spellings
from joint.kb.segment import Segment, read_array
from joint.kb.vocabulary import Vocabulary

NIL = -1
_ENOUGH_TO_TELL = 100_000


@dataclass
class Names:
    """Names of entities, each in answer to one of several questions."""

    asker: np.ndarray
    row: np.ndarray
    is_alias: np.ndarray
    rank: np.ndarray  # in a search, from 1; else 0
    spellings: Spellings

    def __getitem__(self, at: np.ndarray) -> "Names":
        return Names(self.asker[at], self.row[at], self.is_alias[at], self.rank[at], self.spellings[at])

    @classmethod
    def join(cls, parts: list["Names"]) -> "Names":
        def joined(name: str) -> np.ndarray:
            return np.concatenate([getattr(part, name) for part in parts])

        spellings = Spellings.join([part.spellings for part in parts])
        return cls(joined("asker"), joined("row"), joined("is_alias"), joined("rank"), spellings)


class EntityStore:
    patch: Segment | None = None
    removed: frozenset[int] = frozenset()
    _patched_keys: np.ndarray | None = None

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        while True:
            self.manifest = read_manifest(self.folder)
            try:
                self._map_files()
                if self._vocabulary_files or not self.is_outdated():
                    return
            except (OSError, ValueError, RuntimeError, EOFError) as error:
                if not self.is_outdated():
                    raise self._damaged(error) from None

    @property
    def data_folder(self) -> Path:
        return self.folder / self.manifest.data

    def is_outdated(self) -> bool:
        """A writer deletes the old files as soon as it has published the new."""
        return read_manifest(self.folder) != self.manifest

    def _map_files(self) -> None:
        """Map all the KB's files now, since a mapped file outlasts its deletion by a writer."""
        size = self.manifest.vector_size
        self.base = Segment.open(self.data_folder, size)
        if self.manifest.patch:
            patch = self.folder / self.manifest.patch
            self.patch, self._patched_keys = Segment.open(patch, size), read_array(patch, "patched_keys")
            self.removed = frozenset(read_array(patch, "removed").tolist())
        else:
            self.patch, self._patched_keys, self.removed = None, None, frozenset()
        self._vocabulary_files = []
        with suppress(FileNotFoundError):  # linking can do without them
            self._vocabulary_files = Vocabulary.map_files(self.data_folder)

    def __reduce__(self) -> tuple[Any, ...]:
        return EntityStore, (self.folder,)  # another process maps the files for itself

    def _damaged(self, error: Exception) -> JointError:
        reason = str(error).strip().splitlines()[-1]
        return JointError(f"{self.folder}: this knowledge base is damaged; build it again ({reason})")

    def __len__(self) -> int:
        return len(self.base) - len(self.removed) + len(self.patch or ())

    def __iter__(self) -> Iterator[Entity]:
        yield from (entity for row, entity in enumerate(self.base) if row not in self.removed)
        yield from self.patch or ()

    @cached_property
    def vocabulary(self) -> Vocabulary:
        try:
            return Vocabulary.load(*self._vocabulary_files or Vocabulary.map_files(self.data_folder))
        except Exception as error:  # tokenizers raises nothing narrower
            raise self._damaged(error) from None

    @cached_property
    def link(self) -> str:
        """What is worth a link by default: `names` in an encyclopedia, and `all` in a table, whose rows are wanted."""
        return self.manifest.link or ("names" if _is_encyclopedia(self.base) else "all")

    @cached_property
    def has_counts(self) -> bool:
        return bool(self.base.features["letter_case"][:_ENOUGH_TO_TELL].any())

    @cached_property
    def types(self) -> list[str]:
        """The values of the table's `type` column."""
        cells = {cell for segment, _ in self._segments() for cell in segment.table["attributes"].unique().to_pylist()}
        return sorted({type for cell in filter(None, cells) for type in types_in(json.loads(cell))})

    def link_for(self, gold: Document) -> str:
        """What a corpus links. One that marks only some mentions tells nothing of which are worth it."""
        return "all" if Layer.PARTIAL in gold.layers and Layer.REVIEWED not in gold.layers else self.link

    def check_fits(self, embedder: Embedder, checkpoint: str | Path) -> None:
        if self.manifest.space != embedder.fingerprint:
            command = shlex.join(["joint", "kb", "reindex", str(self.folder), "--checkpoint", str(checkpoint)])
            raise JointError(f"{self.folder} was indexed for another entity encoder. Re-index it with: {command}")

    def row(self, id: str | None) -> int:
        """The row of an id or else of a redirect; NIL if the KB lacks it."""
        if id is None:
            return NIL
        rows = [row for row in self.base.rows_of(id) if row not in self.removed]
        if self.patch:
            rows += [len(self.base) + row for row in self.patch.rows_of(id)]
        if len(rows) > 1 and id in (ids := self.column("id", rows)):
            return rows[ids.index(id)]
        return rows[0] if rows else NIL

    def resolve(self, id: str | None) -> str | None:
        """The entity's own id, through redirects; None if the KB lacks it."""
        row = self.row(id)
        return None if row == NIL else self.column("id", [row])[0]

    def column(self, name: str, rows: Sequence[int]) -> list[Any]:
        size = len(self.base)
        base, patch = (segment.table.column(name) for segment in (self.base, self.patch or self.base))
        # One at a time, since `take` would join the column's chunks first.
        return [(base[row] if row < size else patch[row - size]).as_py() for row in rows]

    def entity(self, row: int) -> Entity:
        return from_row({name: self.column(name, [row])[0] for name in SCHEMA.names})

    def feature(self, name: str, rows: np.ndarray) -> np.ndarray:
        is_patched = rows >= len(self.base)
        values = self.base.feature(name, np.where(is_patched, 0, rows))
        if self.patch:
            values[is_patched] = self.patch.feature(name, rows[is_patched] - len(self.base))
        return values

    def lookup(self, names: list[str], limit: int) -> tuple[np.ndarray, np.ndarray]:
        """The best `limit` alias entries for each normalised name: the name's index, and the entry."""
        keys = np.array([hash_key(name) for name in names], dtype=np.uint64)
        name, entries = self.base.aliases.lookup(keys, limit)
        if self.patch is None or self._patched_keys is None:
            return name, entries
        stands = ~np.isin(keys[name], self._patched_keys, kind="sort")  # NumPy 2.0's other kind overflows
        patch_name, patch_entries = self.patch.aliases.lookup(keys, limit)
        return np.concatenate([name[stands], patch_name]), np.concatenate([entries[stands], patch_entries])

    def own_names(self, rows: np.ndarray) -> Names:
        """The name of each row, with and without its qualifier."""
        parts = []
        for segment, first_row in self._segments():
            index, asked = segment.spellings, np.flatnonzero((first_row <= rows) & (rows < first_row + len(segment)))
            own_rows = rows[asked] - first_row
            which, name = expand_ranges(index.row_bounds[own_rows], index.own_names[own_rows].astype(int))
            asker, zeros = asked[which], np.zeros(len(name), int)
            parts.append(Names(asker, rows[asker], zeros > 0, zeros, index.names[name]))
        return Names.join(parts)

    def spelt_like(self, queries: Spellings, count: int) -> Names:
        """The names and aliases that are most like each query: `count` of the base's, and of the patch's."""
        parts = []
        for segment, first_row in self._segments():
            index = segment.spellings
            query, name = index.search(queries, count)
            stands = ~np.isin(first_row + index.row_of(name), list(self.removed))
            query, name = query[stands], name[stands]
            row = index.row_of(name)
            is_alias = name >= index.row_bounds[row] + index.own_names[row]
            parts.append(Names(query, first_row + row, is_alias, 1 + place_in_run(query), index.names[name]))
        return Names.join(parts)

    def has_words(self, names: Spellings) -> np.ndarray:
        """Whether each has a word that is in some entity's name."""
        grams = names.grams
        is_known = np.any([segment.spellings.has(grams.words) for segment, _ in self._segments()], axis=0)
        return np.bincount(grams.word_name[is_known], minlength=len(names)) > 0

    def _segments(self) -> list[tuple[Segment, int]]:
        """Return each segment with its first row."""
        return [(self.base, 0), (self.patch, len(self.base))] if self.patch else [(self.base, 0)]

    def nearest(self, queries: Tensor, count: int) -> Tensor:
        """[queries, at most count] rows, the best first, and NIL where there are too few."""
        scores, rows = self.base.index.search(queries, count + min(len(self.removed), 4 * count))
        if self.patch is None:
            return rows
        is_gone = torch.isin(rows, rows.new_tensor(list(self.removed)))
        patch_scores, patch_rows = self.patch.index.search(queries, count)
        scores = torch.cat([scores.masked_fill(is_gone, -torch.inf), patch_scores], 1)
        rows = torch.cat([rows.masked_fill(is_gone, NIL), patch_rows + len(self.base) * (patch_rows != NIL)], 1)
        return rows.gather(1, scores.argsort(dim=1, descending=True, stable=True)[:, :count])


class TableInMemory(EntityStore):
    """A small KB with no files, which a loader's worker can make for one training step."""

    link = "all"

    def __init__(self, base: Segment) -> None:
        self.base = base

    def __reduce__(self) -> tuple[Any, ...]:
        return TableInMemory, (self.base,)


def _is_encyclopedia(segment: Segment) -> bool:
    """Whether a good part of its entities have counted links, Wikipedia's URLs or Wikidata's ids."""
    table = segment.table.slice(0, _ENOUGH_TO_TELL)
    counted = sum(np.count_nonzero(np.diff(np.from_dlpack(chunk.offsets))) for chunk in table["alias_counts"].chunks)
    if counted > len(table) / 4:
        return True
    import pyarrow.compute as pc  # slow to import, so no module does it at its top

    signs = pc.match_substring(table["url"], "wikipedia.org/"), pc.equal(table["id"], table["wikidata"])
    return any((pc.sum(sign).as_py() or 0) > len(table) / 4 for sign in signs)
