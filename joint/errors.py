from collections.abc import Iterator
from contextlib import contextmanager


class JointError(ValueError):
    """A problem that the user can mend. The command line prints its message without a traceback."""


@contextmanager
def located(place: str) -> Iterator[None]:
    """Prefix any JointError from the block with where it arose."""
    try:
        yield
    except JointError as error:
        raise JointError(f"{place}: {error}") from None
