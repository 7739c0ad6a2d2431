"""Ragged data in NumPy, as `joint.ragged` has it in PyTorch. A KB is read on the host, whatever the device."""

from pathlib import Path

import numpy as np


def mapped(path: Path, row_type: np.dtype) -> np.ndarray:
    """A file's rows. An empty file cannot be mapped."""
    return np.asarray(np.memmap(path, row_type, "r")) if path.stat().st_size else np.empty(0, row_type)


def expand_ranges(starts: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every position in every range, as (range, position)."""
    group = np.repeat(np.arange(len(starts)), lengths)
    return group, np.arange(len(group)) + np.repeat(starts - (lengths.cumsum() - lengths), lengths)


def pair_key(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """One integer for two of 32 bits, which sorts as the pair does."""
    return first.astype(np.uint64) << 32 | second.astype(np.uint64)


def split_key(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return (keys >> 32).astype(np.uint32), keys.astype(np.uint32)


def equal_range(keys: np.ndarray, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each starts and ends among sorted `keys`. Asking in order spares reads of a large table."""
    distinct, place = np.unique(wanted, return_inverse=True)
    return keys.searchsorted(distinct, "left")[place], keys.searchsorted(distinct, "right")[place]


def is_among(wanted: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Several times faster than `np.isin`, for as many wanted as keys."""
    keys = np.sort(keys)
    return keys[keys.searchsorted(wanted).clip(max=len(keys) - 1)] == wanted


def run_starts(values: np.ndarray) -> np.ndarray:
    """Where each run of equal values starts."""
    is_new = np.ones(len(values), bool)
    is_new[1:] = values[1:] != values[:-1]
    return np.flatnonzero(is_new)


def place_in_run(values: np.ndarray) -> np.ndarray:
    starts = run_starts(values)
    return np.arange(len(values)) - np.repeat(starts, np.diff(starts, append=len(values)))
