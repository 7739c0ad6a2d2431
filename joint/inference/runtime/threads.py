"""The other cores, which work ahead while the calling thread runs Python.

Two threads that both run the heads gain nothing, since they pass the GIL back and forth at every small operation.
"""

import os
import threading
import weakref
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import lru_cache
from typing import TypeVar

import torch

Job = TypeVar("Job")
Result = TypeVar("Result")


def start_on_cores(work: Callable[[Job], Result], jobs: Sequence[Job]) -> Callable[[], list[Result]]:
    """For work that lets go of the GIL. It starts now; whoever asks for the results does what is left."""
    if (cores := torch.get_num_threads()) == 1:
        return lambda: list(map(work, jobs))
    futures = [_helpers(cores - 1, os.getpid()).submit(work, job) for job in jobs]

    def results() -> list[Result]:
        try:
            own = {at: work(jobs[at]) for at in reversed(range(len(jobs))) if futures[at].cancel()}
            return [own[at] if at in own else future.result() for at, future in enumerate(futures)]
        finally:
            _cancel(futures)

    weakref.finalize(results, _cancel, futures)  # else Ctrl-C would wait for the rest of a book
    return results


def _cancel(futures: list[Future]) -> None:
    for future in futures:
        future.cancel()


@lru_cache(2)
def _helpers(count: int, process: int) -> ThreadPoolExecutor:
    """A forked process needs its own."""
    return ThreadPoolExecutor(count, "joint")


@contextmanager
def on_half_the_cores() -> Iterator[None]:
    """Only in the main thread: the count is also the default for new threads, so two must not set it in turn."""
    cores = torch.get_num_threads()
    if cores == 1 or threading.current_thread() is not threading.main_thread():
        yield
        return
    torch.set_num_threads(cores // 2)
    try:
        yield
    finally:
        torch.set_num_threads(cores)
