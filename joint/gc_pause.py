import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def gc_paused() -> Iterator[None]:
    """For a block that makes many objects. Every so many, Python would look through all of PyTorch's for cycles."""
    was_enabled = gc.isenabled()
    if was_enabled:  # else another thread may have paused it, and be about to resume it
        gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
