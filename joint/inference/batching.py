"""Working through a stream of documents in batches."""

import threading
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, groupby, islice

import torch

from joint.document import Document
from joint.inference.threads import IN_FLIGHT, WORKERS, map_side_by_side

Batch = list[Document]
Link = Callable[[Batch], Batch]

_CPU_CHARACTERS, _GPU_CHARACTERS = 40_000, 500_000
_SHORTEST = 50  # characters that any document counts for, so that empty ones fill a batch too
_WORTH_SHARING = 10_000  # whoever reads less ahead wants answers soon
_LONG = 60_000  # such a batch keeps every core busy, and two would take twice the memory


def in_batches(link: Link, documents: Iterable[Document], characters: int | None, on_cpu: bool) -> Iterator[Document]:
    """Link the documents, in order. If reading them fails, those read so far come out before the error does."""
    errors: list[Exception] = []

    def readable() -> Iterator[Document]:
        try:
            yield from documents
        except Exception as error:
            errors.append(error)

    if characters is None:
        characters = _CPU_CHARACTERS if on_cpu else _GPU_CHARACTERS
    if on_cpu and characters >= _WORTH_SHARING and _may_share_cores():
        linked = _sharing_cores(link, _batches(readable(), characters // IN_FLIGHT))
    else:
        linked = map(link, _batches(readable(), characters))
    for batch in linked:
        yield from batch
    if errors:
        raise errors[0]


def _batches(documents: Iterable[Document], characters: int) -> Iterator[Batch]:
    batch, size = Batch(), 0
    for document in documents:
        batch.append(document)
        size += max(len(document.text), _SHORTEST)
        if size >= characters:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _may_share_cores() -> bool:
    """A program that calls from threads of its own has its own plans for the cores."""
    return threading.current_thread() is threading.main_thread() and torch.get_num_threads() >= WORKERS


def _sharing_cores(link: Link, batches: Iterator[Batch]) -> Iterator[Batch]:
    """Short batches in a row run side by side. A long batch, or a lone short one, has all the cores."""
    for is_long, run in groupby(batches, _is_long):
        link_all = map if is_long else _link_short_ones
        yield from link_all(link, run)


def _is_long(batch: Batch) -> bool:
    return sum(len(document.text) for document in batch) > _LONG


def _link_short_ones(link: Link, batches: Iterator[Batch]) -> Iterator[Batch]:
    first = list(islice(batches, WORKERS))
    if len(first) < WORKERS:
        return map(link, first)
    return map_side_by_side(link, chain(first, batches))
