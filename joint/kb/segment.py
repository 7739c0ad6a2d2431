"""A segment: some entities, and all that the model reads of them, in one folder of memory-mapped files."""

import mmap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from joint.kb.arrays import mapped
from joint.kb.derived import letter_case, read_derived, write_derived
from joint.kb.embedding import DESCRIPTION_TOKENS, NAME_TOKENS, Embedder, EntityTexts, embed
from joint.kb.entities import SCHEMA, Entity, from_row, to_batch
from joint.kb.indexes.aliases import AliasCollector, AliasTable, base_name, hash_key
from joint.kb.indexes.spelling_index import SpellingIndex
from joint.kb.indexes.vector_index import ExactIndex, VectorIndex, write_index
from joint.kb.units import Units

_BATCH = 10_000
_RESIDENT_BYTES = 2**29


class Facts(NamedTuple):
    """The columns of `facts.bin`, in their order."""

    log_popularity: float
    log_aliases: float
    has_qualifier: bool
    name_capitalised_share: float
    log_name_words: float


def _row_types(vector_size: int) -> dict[str, np.dtype]:
    return {
        "vectors": np.dtype((np.float16, (vector_size,))),
        "tokens": np.dtype((np.int32, NAME_TOKENS + DESCRIPTION_TOKENS)),
        "facts": np.dtype((np.float16, len(Facts._fields))),
    }


@dataclass
class Segment:
    table: pa.Table
    features: dict[str, np.ndarray]
    ids: np.ndarray  # [2, ids and redirects] their sorted hashes, and their rows
    aliases: AliasTable
    index: VectorIndex | ExactIndex
    units: Units
    spellings: SpellingIndex

    @classmethod
    def open(cls, folder: Path, vector_size: int) -> "Segment":
        table, features = _read_table(folder), read_features(folder, vector_size)
        if any(len(values) != len(table) for values in features.values()):
            raise ValueError("its files differ in length")
        aliases = AliasTable(read_array(folder, "alias_keys"), read_array(folder, "alias_entries"))
        index = VectorIndex(folder / "index.faiss", features["vectors"])
        units, spellings, features["letter_case"] = read_derived(table, folder)
        return cls(table, features, read_array(folder, "ids"), aliases, index, units, spellings)

    @classmethod
    def in_memory(cls, entities: list[Entity], embedder: Embedder) -> "Segment":
        table, features = pa.Table.from_batches([to_batch(entities)]), _describe(entities, embedder)
        features["letter_case"], units, collector = letter_case(table), Units.of(table), AliasCollector()
        ids = _sorted_ids(_collect(entities, 0, collector))
        keys, entries = collector.unranked()
        aliases = _ranked(keys, entries, features["facts"][entries["row"]], units)
        return cls(table, features, ids, aliases, ExactIndex(features["vectors"]), units, SpellingIndex.of(table))

    def __len__(self) -> int:
        return len(self.table)

    def __iter__(self) -> Iterator[Entity]:
        for batch in self.table.to_batches():
            yield from map(from_row, batch.to_pylist())

    def feature(self, name: str, rows: np.ndarray) -> np.ndarray:
        values = self.features[name]
        wanted = values[rows]
        if values.nbytes > _RESIDENT_BYTES and hasattr(mmap, "MADV_DONTNEED"):
            # Each scattered row maps its neighbours too, and soon the whole file would count as our memory.
            _mapping(values).madvise(mmap.MADV_DONTNEED)
        return wanted

    def rows_of(self, id: str) -> list[int]:
        """The rows that have this id, or this redirect."""
        key, (hashes, rows) = np.uint64(hash_key(id)), self.ids
        return rows[hashes.searchsorted(key) : hashes.searchsorted(key, "right")].tolist()


def read_array(folder: Path, name: str) -> np.ndarray:
    return np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r", allow_pickle=False))


def _read_table(folder: Path) -> pa.Table:
    table = pa.ipc.open_stream(pa.memory_map(str(folder / "entities.arrow"))).read_all()
    if "attributes" not in table.column_names:  # before format 3
        table = table.append_column("attributes", pa.nulls(len(table), pa.string()))
    return table


def read_features(folder: Path, vector_size: int) -> dict[str, np.ndarray]:
    return {name: mapped(folder / f"{name}.bin", row_type) for name, row_type in _row_types(vector_size).items()}


def _mapping(values: Any) -> mmap.mmap:
    return values if isinstance(values, mmap.mmap) else _mapping(values.base)


def write_entities(
    entities: Iterable[Entity], embedder: Embedder, folder: Path
) -> tuple[np.ndarray, np.ndarray, Units]:
    """Write all of a segment but its alias table. For that, return the unranked aliases and the units."""
    aliases, ids, count = AliasCollector(), [np.empty((0, 2), np.uint64)], 0
    for name in _row_types(embedder.size):
        (folder / f"{name}.bin").touch()
    stream = iter(entities)
    with pa.ipc.new_stream(str(folder / "entities.arrow"), SCHEMA) as table:
        while batch := list(islice(stream, _BATCH)):
            table.write_batch(to_batch(batch))
            for name, values in _describe(batch, embedder).items():
                with (folder / f"{name}.bin").open("ab") as file:
                    file.write(values.tobytes())
            ids.append(_collect(batch, count, aliases))
            count += len(batch)
    np.save(folder / "ids.npy", _sorted_ids(np.concatenate(ids)))
    write_index(folder / "vectors.bin", embedder.size, folder / "index.faiss")
    return *aliases.unranked(), write_derived(_read_table(folder), folder)


def _collect(entities: list[Entity], first_row: int, aliases: AliasCollector) -> np.ndarray:
    """Add the entities' names to `aliases`, and return [ids and redirects, 2] their hashes and rows."""
    hashes = []
    for row, entity in enumerate(entities, first_row):
        aliases.add(row, entity)
        hashes += [(hash_key(id), row) for id in (entity.id, *entity.redirects)]
    return np.array(hashes, dtype=np.uint64)


def _sorted_ids(pairs: np.ndarray) -> np.ndarray:
    return pairs[pairs[:, 0].argsort(kind="stable")].T.copy()


def write_aliases(keys: np.ndarray, entries: np.ndarray, facts: np.ndarray, units: Units, folder: Path) -> None:
    table = _ranked(keys, entries, facts, units)
    np.save(folder / "alias_keys.npy", table.keys)
    np.save(folder / "alias_entries.npy", table.entries)


def _ranked(keys: np.ndarray, entries: np.ndarray, facts: np.ndarray, units: Units) -> AliasTable:
    """`facts` has a row for each entry."""
    columns = Facts(*facts.T)
    popularity = np.expm1(columns.log_popularity, dtype=np.float32) / units.popularity
    fame = np.log1p(popularity + np.expm1(columns.log_aliases, dtype=np.float32))
    return AliasTable.ranked(keys, entries, fame, units.links)


def _describe(entities: list[Entity], embedder: Embedder) -> dict[str, np.ndarray]:
    """What the model reads of each entity."""
    texts = EntityTexts.of(entities, embedder.vocabulary)
    return {
        "tokens": np.hstack([texts.name_tokens, texts.description_tokens]),
        "vectors": embed(embedder, texts).half().numpy(),
        "facts": np.array([_facts_of(entity) for entity in entities], dtype=np.float16),
    }


def _facts_of(entity: Entity) -> Facts:
    base = base_name(entity.name)
    words = base.split()
    return Facts(
        log_popularity=np.log1p(entity.popularity),
        log_aliases=np.log1p(len(entity.aliases)),
        has_qualifier=base != entity.name,
        name_capitalised_share=sum(word[0].isupper() for word in words) / len(words),
        log_name_words=np.log(len(words)),
    )
