from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from numbers import Real
from types import UnionType


class JointError(ValueError):
    """A problem that the user can mend. The command line prints its message without a traceback."""


def check_type(value: object, allowed: type | UnionType, name: str, described: str) -> None:
    if not isinstance(value, allowed):
        raise JointError(f"{name} must be {described}, not {type(value).__name__}")


def check_choice(value: object, choices: Collection[str], name: str) -> None:
    if not isinstance(value, str) or value not in choices:
        raise JointError(f"unknown {name} {value!r}; choose from {', '.join(choices)}")


def check_probability(value: object, name: str) -> None:
    if not (isinstance(value, Real) and 0 <= float(value) <= 1):
        raise JointError(f"{name} is a probability, a number from 0 to 1, not {value!r}")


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


@contextmanager
def blaming(fault: str) -> Iterator[None]:
    """Turn any exception into a JointError, since a library's parser may raise anything at a damaged file."""
    try:
        yield
    except JointError:
        raise
    except Exception as error:
        raise JointError(f"{fault} ({str(error) or type(error).__name__})") from None


@contextmanager
def needing(extra: str, task: str) -> Iterator[None]:
    """Around the imports of an optional extra."""
    try:
        yield
    except ImportError as error:
        advice = f"install joint with its extra: pip install '.[{extra}]'"
        raise JointError(f"{task} needs {error.name}; {advice}") from None
