"""A document that cannot be linked, as when memory runs out. It must not take the others with it."""

import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import torch

from joint.document import Document
from joint.errors import JointError
from joint.gc_pause import gc_paused

Result = TypeVar("Result")
_OUT_OF_MEMORY = ("allocate memory", "bad_alloc", "out of memory", "bad allocation")  # as C++ libraries put it


class LinkingFailure(JointError):
    def __init__(self, message: str, cause: Exception | None = None) -> None:
        super().__init__(message)
        self.__cause__ = cause

    @classmethod
    def of(cls, document: Document, error: Exception) -> "LinkingFailure":
        name = f"that starts {document.text[:30]!r}" if document.id is None else repr(document.id)
        is_too_large = isinstance(error, MemoryError | torch.OutOfMemoryError)
        if is_too_large or any(words in str(error) for words in _OUT_OF_MEMORY):
            reason = f"memory ran out at its {len(document.text):,} characters; split it"
        else:
            reason = f"{type(error).__name__}: {error}".splitlines()[0]
        return cls(f"the document {name} cannot be linked: {reason}", error)


def attempt(step: Callable[[], Result]) -> Result | Exception:
    try:
        with gc_paused():
            return step()
    except Exception as error:
        traceback.clear_frames(error.__traceback__)  # their tensors would keep the memory that has just run out
        return error


@contextmanager
def reporting_failure(document: Document) -> Iterator[None]:
    """Turn an exception into a LinkingFailure that names the document."""
    try:
        with gc_paused():
            yield
    except JointError:
        raise
    except Exception as error:
        traceback.clear_frames(error.__traceback__)
        raise LinkingFailure.of(document, error) from error
