"""Working through a stream of documents in batches. The encoder reads the next ones while the heads finish this."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext

from joint.document import Document
from joint.errors import JointError
from joint.inference.failures import LinkingFailure, attempt
from joint.inference.runtime.threads import on_half_the_cores

Batch = list[Document]
Begin = Callable[[Batch], Callable[[], Batch]]
"""It starts on a batch, and returns the function that finishes it."""
Outcome = Document | LinkingFailure

_CPU_CHARACTERS, _GPU_CHARACTERS = 60_000, 500_000
_PROBE = "Marie Curie left Warsaw."
_IN_FLIGHT = 3  # batches
_SHORTEST = 50  # characters that any document counts for, so that empty ones fill a batch too
_WORTH_OVERLAPPING = 10_000  # whoever reads less ahead wants answers soon
_LONG = 200_000  # characters in flight; more would only take memory


def in_batches(begin: Begin, documents: Iterable[Document], characters: int | None, on_cpu: bool) -> Iterator[Outcome]:
    """Link the documents, in order. If reading them fails, those read so far come out before the error does."""
    errors: list[Exception] = []

    def readable() -> Iterator[Document]:
        try:
            yield from documents
        except Exception as error:
            errors.append(error)

    if characters is None:
        characters = _CPU_CHARACTERS if on_cpu else _GPU_CHARACTERS
    if on_cpu and characters >= _WORTH_OVERLAPPING:
        yield from _overlapping(begin, _batches(readable(), characters // _IN_FLIGHT))
    else:
        for batch in _batches(readable(), characters):
            yield from _Begun(begin, batch).finish()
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


def _overlapping(begin: Begin, batches: Iterator[Batch]) -> Iterator[Outcome]:
    waiting: deque[_Begun] = deque()
    for batch in batches:
        waiting.append(_Begun(begin, batch))
        while len(waiting) == _IN_FLIGHT or sum(begun.characters for begun in waiting) > _LONG:
            yield from _finish_first(waiting)
    while waiting:
        yield from _finish_first(waiting)


def _finish_first(waiting: deque["_Begun"]) -> list[Outcome]:
    with on_half_the_cores() if len(waiting) > 1 else nullcontext():
        return waiting.popleft().finish()


class _Begun:
    def __init__(self, begin: Begin, batch: Batch) -> None:
        self.begin, self.batch = begin, batch
        self.characters = sum(len(document.text) for document in batch)
        self.rest = attempt(lambda: begin(batch))

    def finish(self) -> list[Outcome]:
        """If the batch fails, each document is tried alone."""
        linked = self._result()
        if not isinstance(linked, Exception):
            return list(linked)
        if isinstance(linked, JointError) and not isinstance(linked, LinkingFailure):
            raise linked
        if len(self.batch) > 1:
            return [outcome for document in self.batch for outcome in _Begun(self.begin, [document]).finish()]
        failure = linked if isinstance(linked, LinkingFailure) else LinkingFailure.of(self.batch[0], linked)
        if isinstance(_Begun(self.begin, [Document(_PROBE)])._result(), Exception):  # as after a fault of the GPU
            raise LinkingFailure(f"{failure}. Nor can any other now, so the job stops", linked)
        return [failure]

    def _result(self) -> Batch | Exception:
        rest = self.rest
        del self.rest  # and its tensors, once this returns
        return rest if isinstance(rest, Exception) else attempt(rest)
