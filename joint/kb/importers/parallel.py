"""Parsing a stream on every core, in bounded memory."""

import multiprocessing
import os
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def parallel_map(function: Callable[[Item], Result], items: Iterable[Item], chunk: int) -> Iterator[Result]:
    """Results in order. Unlike the standard pools' `map`, it reads only a few chunks ahead."""
    workers = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    stream, pending = iter(items), deque[Future[list[Result]]]()
    context = multiprocessing.get_context("spawn")  # forking is unsafe once torch has threads
    with ProcessPoolExecutor(workers, context, signal.signal, (signal.SIGINT, signal.SIG_IGN)) as pool:
        while batch := list(islice(stream, chunk)):
            pending.append(pool.submit(_apply, function, batch))
            if len(pending) > 2 * workers:
                yield from pending.popleft().result()
        for future in pending:
            yield from future.result()


def _apply(function: Callable[[Item], Result], batch: list[Item]) -> list[Result]:
    return list(map(function, batch))
