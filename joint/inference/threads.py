"""Two jobs at a time, each on half of a CPU's cores.

A lone job leaves all cores but one idle whenever it runs Python, and makes them wait for each other after
every small tensor operation.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from threading import Barrier
from typing import TypeVar

import torch

WORKERS = 2
IN_FLIGHT = WORKERS + 1  # one job waits, so that no worker does

Job = TypeVar("Job")


def map_on_cores(work: Callable[[Job], Job], jobs: Sequence[Job]) -> list[Job]:
    """For work that runs on one core and lets go of the GIL."""
    threads = min(torch.get_num_threads(), len(jobs))
    if threads < 2:
        return list(map(work, jobs))
    with ThreadPoolExecutor(threads, "joint") as workers:
        return list(workers.map(work, jobs))


def map_side_by_side(work: Callable[[Job], Job], jobs: Iterable[Job]) -> Iterator[Job]:
    """Results come in order, and at most IN_FLIGHT jobs are taken ahead of them."""
    workers = ThreadPoolExecutor(WORKERS, "joint")
    pending: deque[Future[Job]] = deque()
    try:
        _share_cores(workers)
        for job in jobs:
            pending.append(workers.submit(work, job))
            if len(pending) == IN_FLIGHT:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        workers.shutdown(wait=False, cancel_futures=True)  # the garbage collector may run this in a worker


def _share_cores(workers: ThreadPoolExecutor) -> None:
    cores = torch.get_num_threads()
    shares = [(cores + worker) // WORKERS for worker in range(WORKERS)]  # 5 cores are 2 and 3
    all_have_one = Barrier(WORKERS)

    def take(share: int) -> None:
        _use_cores(share)
        all_have_one.wait(timeout=60)  # so that no worker takes two shares

    for taken in [workers.submit(take, share) for share in shares]:
        taken.result()
    torch.set_num_threads(cores)  # the count belongs to a thread, but is also the default for new ones


def _use_cores(count: int) -> None:
    """In this thread."""
    torch.get_num_threads()  # a thread's first call into PyTorch would undo the next line
    torch.set_num_threads(count)
