"""A built KB, opened for reading. Entities are addressed by their row in its table."""

import shlex
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from datasets import Dataset

from joint.errors import JointError
from joint.kb.aliases import AliasTable, hash_key
from joint.kb.folder import read_manifest
from joint.kb.index import VectorIndex
from joint.kb.space import TokenSpace

NIL = -1


class KnowledgeBase:
    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        self.manifest = read_manifest(self.folder)
        data = self.folder / self.manifest.data

        def mapped(name: str) -> np.ndarray:
            return np.asarray(np.load(data / f"{name}.npy", mmap_mode="r", allow_pickle=False))

        try:
            self.entities = Dataset.from_file(str(data / "entities.arrow"))
            self.tokens, self.vectors, self.facts = mapped("tokens"), mapped("vectors"), mapped("facts")
            self.aliases = AliasTable(mapped("alias_keys"), mapped("alias_entries"))
            self.index = VectorIndex(data / "index.faiss", self.vectors)
            self._id_hashes, self._id_rows = mapped("ids")
            if len(self.entities) != len(self.vectors):
                raise ValueError("its entity table is cut off")
        except (OSError, ValueError, RuntimeError, EOFError) as error:
            reason = str(error).strip().splitlines()[-1]
            raise JointError(f"{folder}: this knowledge base is damaged; build it again ({reason})") from None

    def __len__(self) -> int:
        return len(self.vectors)

    def check_fits(self, space: TokenSpace, checkpoint: str | Path) -> None:
        if self.manifest.space != space.fingerprint:
            command = shlex.join(["joint", "kb", "reindex", str(self.folder), "--checkpoint", str(checkpoint)])
            raise JointError(f"{self.folder} was indexed for another encoder. Re-index it with: {command}")

    def row(self, id: str | None) -> int:
        """The row of an id or a redirect; NIL if the KB lacks it."""
        if id is None:
            return NIL
        key = np.uint64(hash_key(id))
        at = self._id_hashes.searchsorted(key)
        return int(self._id_rows[at]) if at < len(self._id_rows) and self._id_hashes[at] == key else NIL

    def column(self, name: str, rows: Sequence[int]) -> list[str]:
        values = self.entities.data.column(name)
        return [values[row].as_py() for row in rows]  # `take` would join the column's chunks first

    def resolve(self, id: str | None) -> str | None:
        """The entity's own id, through redirects; None if the KB lacks it."""
        row = self.row(id)
        return None if row == NIL else self.column("id", [row])[0]
