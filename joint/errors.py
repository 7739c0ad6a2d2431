from collections.abc import Callable, Iterator
from contextlib import contextmanager


class JointError(ValueError):
    """A problem that the user can mend. The command line prints its message without a traceback."""


OnError = Callable[[JointError], None]
"""What a reader does with a bad record. If this returns, it goes on to the next."""


def stop(error: JointError) -> None:
    raise error from None


@contextmanager
def located(place: str, on_error: OnError = stop) -> Iterator[None]:
    """Prefix any JointError from the block with where it arose."""
    try:
        yield
    except JointError as error:
        on_error(JointError(f"{place}: {error}"))
