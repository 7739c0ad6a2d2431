"""The server's queue. Requests of a like size share a lane, so that a small one never waits for a large one."""

import math
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

LANES = ((3_000, 64), (30_000, 32), (math.inf, 16))
"""The largest request in each, in characters, and how many may wait there."""
_BATCH = 12_000  # characters
_CHARACTERS_A_SECOND = 10_000  # roughly, on a small machine


class Busy(Exception):
    def __init__(self, seconds: int) -> None:
        super().__init__(f"the server is busy; try again in {seconds} s")
        self.seconds = seconds


@dataclass(eq=False)
class Job:
    work: Callable[[Iterable[Any]], Iterable[Any]]
    """It gives a result or an exception for each item, in order. Jobs with equal work can share a batch."""
    items: list[Any]
    size: int
    answer: Future[list[Any]] = field(default_factory=Future)
    """To cancel it is to withdraw the job, even between two of its items."""


class Lanes:
    def __init__(self) -> None:
        self._lanes = {largest: _Lane(room) for largest, room in LANES}

    def submit(self, job: Job) -> None:
        next(lane for largest, lane in self._lanes.items() if job.size <= largest).add(job)


class _Lane:
    def __init__(self, room: int) -> None:
        self._room, self._waiting, self._change = room, list[Job](), threading.Condition()
        threading.Thread(target=self._run, daemon=True).start()

    def add(self, job: Job) -> None:
        with self._change:
            self._waiting = [other for other in self._waiting if not other.answer.done()]
            if len(self._waiting) >= self._room:
                raise Busy(math.ceil(sum(other.size for other in self._waiting) / _CHARACTERS_A_SECOND) or 1)
            self._waiting.append(job)
            self._change.notify()

    def _run(self) -> None:
        while True:
            _serve(self._next_batch())

    def _next_batch(self) -> list[Job]:
        """The oldest job, with those that can join it. None waits for company."""
        with self._change:
            self._change.wait_for(lambda: self._waiting)
            batch = [self._waiting[0]]
            for job in self._waiting[1:]:
                if job.work == batch[0].work and job.size + sum(each.size for each in batch) <= _BATCH:
                    batch.append(job)
            self._waiting = [job for job in self._waiting if job not in batch]
            return batch


def _serve(batch: list[Job]) -> None:
    owners: deque[Job] = deque()
    results: dict[Job, list[Any]] = {job: [] for job in batch}

    def wanted_items() -> Iterator[Any]:
        for job in batch:
            for item in job.items:
                if not job.answer.done():
                    owners.append(job)
                    yield item

    try:
        for result in batch[0].work(wanted_items()):
            results[owners.popleft()].append(result)
    except Exception as error:
        if len(batch) > 1:  # one request's fault must not fail another
            for job in batch:
                _serve([job])
            return
        results[batch[0]].append(error)
    for job, own in results.items():
        with suppress(InvalidStateError):  # it was withdrawn
            if failure := next((result for result in own if isinstance(result, Exception)), None):
                job.answer.set_exception(failure)
            else:
                job.answer.set_result(own)
