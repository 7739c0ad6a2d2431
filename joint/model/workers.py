"""Two batches at a time on a CPU, each on half of the cores.

A lone batch leaves all cores but one idle whenever it runs Python, and makes them wait for each other after
every small tensor operation.
"""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, groupby, islice
from threading import Barrier

import faiss
import torch

from joint.document import Document

Batch = list[Document]
_WORKERS = 2
IN_FLIGHT = _WORKERS + 1  # one waits, so that no worker does
_LONG = 60_000  # characters; such a batch keeps every core busy, and two would take twice the memory


def side_by_side(link: Callable[[Batch], Batch], batches: Iterator[Batch]) -> Iterator[Batch]:
    """The same as `map(link, batches)`."""
    for is_long, run in groupby(batches, lambda batch: sum(len(document.text) for document in batch) > _LONG):
        first = list(islice(run, 1 if is_long else _WORKERS))
        is_shared = len(first) == _WORKERS <= torch.get_num_threads()
        yield from (_in_workers if is_shared else map)(link, chain(first, run))  # noqa: B031


def _in_workers(link: Callable[[Batch], Batch], batches: Iterator[Batch]) -> Iterator[Batch]:
    with ThreadPoolExecutor(_WORKERS, "joint") as workers:
        _share_cores(workers)
        pending = deque[Future[Batch]]()
        for batch in batches:
            pending.append(workers.submit(link, batch))
            if len(pending) == IN_FLIGHT:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def _share_cores(workers: ThreadPoolExecutor) -> None:
    cores, everyone = torch.get_num_threads(), Barrier(_WORKERS)

    def take(share: int) -> None:
        torch.get_num_threads()  # a thread's first such call would undo the next line
        torch.set_num_threads(share)
        faiss.omp_set_num_threads(share)
        everyone.wait(timeout=60)  # so that no worker takes both shares

    list(workers.map(take, [cores // _WORKERS] * _WORKERS))
    torch.set_num_threads(cores)  # the count belongs to a thread, but is also the default for new ones
