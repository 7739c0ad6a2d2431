"""Working through a stream of documents in batches: on a CPU, two at a time, each on half of the cores.

A lone batch leaves all cores but one idle whenever it runs Python, and makes them wait for each other after
every small tensor operation.
"""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, groupby, islice

import faiss
import torch

from joint.document import Document, Layer

Batch = list[Document]
Link = Callable[[Batch], Batch]

_CPU_CHARACTERS, _GPU_CHARACTERS = 40_000, 500_000
_SHORTEST = 50  # characters that any document counts for, so that empty ones fill a batch too
_WORKERS = 2
_IN_FLIGHT = _WORKERS + 1  # one batch waits, so that no worker does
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
    # A program that calls from threads of its own has its own plans for the cores.
    is_main = threading.current_thread() is threading.main_thread()
    if on_cpu and is_main and characters >= _WORTH_SHARING and torch.get_num_threads() >= _WORKERS:
        linked = _side_by_side(link, _batches(readable(), characters // _IN_FLIGHT))
    else:
        linked = map(link, _batches(readable(), characters))
    for batch in linked:
        yield from batch
    if errors:
        raise errors[0]


def _batches(documents: Iterable[Document], characters: int) -> Iterator[Batch]:
    """Runs of documents of about that many characters, which all have their mentions or all lack them."""
    batch, size = Batch(), 0
    for document in documents:
        if batch and Layer.MENTIONS in document.layers ^ batch[0].layers:
            yield batch
            batch, size = [], 0
        batch.append(document)
        size += max(len(document.text), _SHORTEST)
        if size >= characters:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _side_by_side(link: Link, batches: Iterator[Batch]) -> Iterator[Batch]:
    """A long batch, or one with no short neighbour, has all the cores."""
    for is_long, run in groupby(batches, lambda batch: sum(len(document.text) for document in batch) > _LONG):
        first = list(islice(run, 1 if is_long else _WORKERS))
        yield from (_in_workers if len(first) == _WORKERS else map)(link, chain(first, run))  # noqa: B031


def _in_workers(link: Link, batches: Iterator[Batch]) -> Iterator[Batch]:
    workers, pending = ThreadPoolExecutor(_WORKERS, "joint"), deque[Future[Batch]]()
    try:
        _share_cores(workers)
        for batch in batches:
            pending.append(workers.submit(link, batch))
            if len(pending) == _IN_FLIGHT:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        workers.shutdown(wait=False, cancel_futures=True)  # the garbage collector may run this in a worker


def _share_cores(workers: ThreadPoolExecutor) -> None:
    cores, everyone = torch.get_num_threads(), threading.Barrier(_WORKERS)

    def take(share: int) -> None:
        torch.get_num_threads()  # a thread's first call into PyTorch would undo the next line
        torch.set_num_threads(share)
        faiss.omp_set_num_threads(share)
        everyone.wait(timeout=60)  # so that no worker takes both shares

    list(workers.map(take, [(cores + worker) // _WORKERS for worker in range(_WORKERS)]))
    torch.set_num_threads(cores)  # the count belongs to a thread, but is also the default for new ones
