"""What a segment derives from its entity table alone: its units, its spelling index and its letter case."""

import sys
from pathlib import Path

import numpy as np
import pyarrow as pa

from joint.atomic import replacing
from joint.kb.indexes.spelling_index import SpellingIndex
from joint.kb.units import Units
from joint.paths import cached

_UNITS = "units.npy"  # written last, so it tells that the rest is whole
_LETTER_CASE = "letter_case.npy"
_WORTH_A_NOTICE = 50_000  # entities


def write_derived(table: pa.Table, folder: Path) -> Units:
    SpellingIndex.of(table).save(folder)
    np.save(folder / _LETTER_CASE, letter_case(table))
    units = Units.of(table)
    with replacing(folder / _UNITS) as scratch, scratch.open("wb") as stream:
        np.save(stream, units)
    return units


def read_derived(table: pa.Table, folder: Path) -> tuple[Units, SpellingIndex, np.ndarray]:
    if not (folder / _UNITS).exists():
        folder = _migrated(table, folder)
    units, shares = (np.load(folder / name, "r", allow_pickle=False) for name in (_UNITS, _LETTER_CASE))
    return Units(*units.tolist()), SpellingIndex.load(folder), np.asarray(shares)


def letter_case(table: pa.Table) -> np.ndarray:
    """[entities, 2] the shares of their counted links that are in lower case, as a concept's are, and that are not."""
    import pyarrow.compute as pc

    shares = [np.empty((0, 2))]
    for batch in table.to_batches():
        has_counts = pc.list_value_length(batch["alias_counts"]).to_numpy() > 0
        aliases = batch["aliases"].filter(has_counts)
        is_lower = pc.utf8_is_lower(aliases.flatten()).to_numpy(zero_copy_only=False)
        row = pc.list_parent_indices(batch["alias_counts"]).to_numpy()
        links = np.zeros((len(batch), 2))
        np.add.at(links, (row, np.where(is_lower, 0, 1)), batch["alias_counts"].flatten().to_numpy())
        shares.append(links / links.sum(1, keepdims=True).clip(min=1e-30))
    return np.concatenate(shares).astype(np.float16)


def _migrated(table: pa.Table, segment: Path) -> Path:
    """Formats 1 and 2 lack these files. They go to the cache, since the KB may be shared or read-only."""

    def write(folder: Path) -> None:
        if len(table) >= _WORTH_A_NOTICE:
            print(f"Indexing the spellings of {segment.parent}, once, in {folder}.", file=sys.stderr)
        write_derived(table, folder)

    return cached(f"migrated/{segment.name}", _UNITS, write)  # the name is unique, and a segment never changes
