"""A built KB, opened for reading: the segment that was built, and a patch of the changes since.

Entities are addressed by row. The patch's rows follow the base's, and it hides the base's outdated ones.
"""

import shlex
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from joint.errors import JointError
from joint.kb.aliases import hash_key
from joint.kb.embedding import Embedder
from joint.kb.entities import SCHEMA, Entity
from joint.kb.folder import read_manifest
from joint.kb.segment import Segment
from joint.kb.vocabulary import Vocabulary

NIL = -1


class EntityStore:
    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        self.manifest = read_manifest(self.folder)
        size = self.manifest.vector_size
        try:
            self.base = Segment(self.folder / self.manifest.data, size)
            self.patch = Segment(self.folder / self.manifest.patch, size) if self.manifest.patch else None
            self.removed = frozenset[int](() if self.patch is None else self.patch.array("removed").tolist())
            self._patched_keys = None if self.patch is None else self.patch.array("patched_keys")
        except (OSError, ValueError, RuntimeError, EOFError) as error:
            raise self._damaged(error) from None

    def __reduce__(self) -> tuple[type, tuple[Path]]:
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
            return Vocabulary.load(self.base.folder)
        except Exception as error:  # tokenizers raises nothing narrower
            raise self._damaged(error) from None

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
        return Entity(*(self.column(name, [row])[0] for name in SCHEMA.names))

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
        stands = ~np.isin(keys[name], self._patched_keys)
        patch_name, patch_entries = self.patch.aliases.lookup(keys, limit)
        return np.concatenate([name[stands], patch_name]), np.concatenate([entries[stands], patch_entries])

    def nearest(self, queries: Tensor, count: int, least: float = -torch.inf) -> Tensor:
        """[queries, at most count] rows, the best first, and NIL where too few score `least`."""
        scores, rows = self.base.index.search(queries, count + min(len(self.removed), 4 * count))
        rows = rows.masked_fill(scores < least, NIL)
        if self.patch is None:
            return rows
        is_gone = torch.isin(rows, rows.new_tensor(list(self.removed)))
        patch_scores, patch_rows = self.patch.index.search(queries, count)
        patch_rows = patch_rows.masked_fill(patch_scores < least, NIL)
        scores = torch.cat([scores.masked_fill(is_gone, -torch.inf), patch_scores], 1)
        rows = torch.cat([rows.masked_fill(is_gone, NIL), patch_rows + len(self.base) * (patch_rows != NIL)], 1)
        return rows.gather(1, scores.argsort(dim=1, descending=True, stable=True)[:, :count])
