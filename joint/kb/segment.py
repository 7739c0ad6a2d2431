"""A segment: some entities, and all that the model reads of them, in one folder of memory-mapped files."""

import mmap
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from datasets import Dataset

from joint.kb.aliases import AliasCollector, AliasTable, base_name, hash_key
from joint.kb.entities import SCHEMA, Entity, to_batch
from joint.kb.index import VectorIndex, write_index
from joint.kb.space import DESCRIPTION_TOKENS, NAME_TOKENS, VECTOR_SIZE, TokenSpace

FACTS = 5
FEATURES = {
    "vectors": np.dtype((np.float16, VECTOR_SIZE)),
    "tokens": np.dtype((np.int32, NAME_TOKENS + DESCRIPTION_TOKENS)),
    "facts": np.dtype((np.float16, FACTS)),
}
_BATCH = 10_000
_RESIDENT_BYTES = 2**29


class Segment:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.table = Dataset.from_file(str(folder / "entities.arrow"))
        self.features = {name: read_feature(folder, name) for name in FEATURES}
        if any(len(values) != len(self.table) for values in self.features.values()):
            raise ValueError("its files differ in length")
        self.aliases = AliasTable(self.array("alias_keys"), self.array("alias_entries"))
        self.index = VectorIndex(folder / "index.faiss", self.features["vectors"])
        self._id_hashes, self._id_rows = self.array("ids")

    def __len__(self) -> int:
        return len(self.table)

    def __iter__(self) -> Iterator[Entity]:
        for batch in self.table.data.to_batches():
            yield from (Entity(**row) for row in batch.to_pylist())

    def array(self, name: str) -> np.ndarray:
        return np.asarray(np.load(self.folder / f"{name}.npy", mmap_mode="r", allow_pickle=False))

    def feature(self, name: str, rows: np.ndarray) -> np.ndarray:
        values = self.features[name]
        wanted = values[rows]
        if values.nbytes > _RESIDENT_BYTES and hasattr(mmap, "MADV_DONTNEED"):
            # Each scattered row maps its neighbours too, and soon the whole file would count as our memory.
            _mapping(values).madvise(mmap.MADV_DONTNEED)
        return wanted

    def rows_of(self, id: str) -> list[int]:
        """The rows that have this id, or this redirect."""
        key = np.uint64(hash_key(id))
        return self._id_rows[self._id_hashes.searchsorted(key) : self._id_hashes.searchsorted(key, "right")].tolist()


def read_feature(folder: Path, name: str) -> np.ndarray:
    path = folder / f"{name}.bin"
    return np.asarray(np.memmap(path, FEATURES[name], "r")) if path.stat().st_size else np.empty(0, FEATURES[name])


def _mapping(values: Any) -> mmap.mmap:
    return values if isinstance(values, mmap.mmap) else _mapping(values.base)


def write_entities(entities: Iterable[Entity], space: TokenSpace, folder: Path) -> tuple[np.ndarray, np.ndarray]:
    """Write all of a segment but its alias table, and return the unranked aliases for that."""
    aliases, ids, count = AliasCollector(), [np.empty((0, 2), np.uint64)], 0
    for name in FEATURES:
        (folder / f"{name}.bin").touch()
    stream = iter(entities)
    with pa.ipc.new_stream(str(folder / "entities.arrow"), SCHEMA) as table:
        while batch := list(islice(stream, _BATCH)):
            table.write_batch(to_batch(batch))
            for name, values in _describe(batch, space).items():
                with (folder / f"{name}.bin").open("ab") as file:
                    file.write(values.tobytes())
            hashes = []
            for row, entity in enumerate(batch, count):
                aliases.add(row, entity)
                hashes += [(hash_key(id), row) for id in (entity.id, *entity.redirects)]
            ids.append(np.array(hashes, dtype=np.uint64))
            count += len(batch)
    pairs = np.concatenate(ids)
    np.save(folder / "ids.npy", pairs[pairs[:, 0].argsort(kind="stable")].T.copy())
    write_index(read_feature(folder, "vectors"), folder / "index.faiss")
    return aliases.unranked()


def write_aliases(keys: np.ndarray, entries: np.ndarray, facts: np.ndarray, folder: Path) -> None:
    """`facts` has a row for each entry."""
    fame = np.log1p(np.expm1(facts[:, :2], dtype=np.float32).sum(1))
    table = AliasTable.ranked(keys, entries, fame)
    np.save(folder / "alias_keys.npy", table.keys)
    np.save(folder / "alias_entries.npy", table.entries)


def _describe(entities: list[Entity], space: TokenSpace) -> dict[str, np.ndarray]:
    """What the model reads of each entity."""
    bases = [base_name(entity.name) for entity in entities]
    # A qualifier, as in "Mercury (planet)", is rarely part of a mention: it describes.
    about = [f"{e.name.removeprefix(b)} {e.description}".strip() for e, b in zip(entities, bases, strict=True)]
    names, descriptions = space.tokenize(bases, NAME_TOKENS), space.tokenize(about, DESCRIPTION_TOKENS)
    facts = [
        (
            np.log1p(entity.popularity),
            np.log1p(len(entity.aliases)),
            base != entity.name,
            sum(word[0].isupper() for word in base.split()) / len(base.split()),
            np.log(len(base.split())),
        )
        for entity, base in zip(entities, bases, strict=True)
    ]
    return {
        "tokens": np.hstack([names, descriptions]),
        "vectors": space.embed(names, descriptions),
        "facts": np.array(facts, dtype=np.float16),
    }
