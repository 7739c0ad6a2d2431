"""Reading lines with their place, and writing files whole or not at all."""

import gzip
import io
import json
import sys
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from joint.errors import JointError

STDIN = "-"


def display_name(path: str | Path) -> str:
    return "standard input" if str(path) == STDIN else str(path)


@contextmanager
def open_text(path: str | Path) -> Iterator[TextIO]:
    """Open UTF-8 text (`.gz` too, `-` for standard input) with its line ends untouched."""
    try:
        opener: Any = gzip.open if str(path).lower().endswith(".gz") else open
        raw = sys.stdin.buffer if str(path) == STDIN else opener(path, "rb")
        stream = io.TextIOWrapper(raw, encoding="utf-8-sig", newline="")
    except OSError as error:
        raise JointError(f"{path}: {error.strerror}") from None
    with stream:
        try:
            yield stream
        except UnicodeDecodeError:
            raise JointError(f"{display_name(path)}: not UTF-8 text; save it as UTF-8") from None
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise JointError(f"{path}: damaged gzip file ({error})") from None


def read_lines(path: str | Path) -> Iterator[tuple[str, str]]:
    """Yield each line's place (`file:line`) and its text without the line end."""
    name = display_name(path)
    with open_text(path) as stream:
        for number, line in enumerate(stream, 1):
            yield f"{name}:{number}", line.rstrip("\r\n")


def read_json_lines(path: str | Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield the place and the object of each line that is not blank."""
    for place, line in read_lines(path):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except json.JSONDecodeError as error:
            raise JointError(
                f"{place}: not valid JSON ({error.msg}: column {error.colno}); expected one object a line"
            ) from None
        if not isinstance(record, dict):
            raise JointError(f"{place}: expected one JSON object a line, found a {type(record).__name__}")
        yield place, record


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """Give a scratch file that takes the place of `path` if the block succeeds."""
    path = Path(path)
    if path.is_dir():
        raise JointError(f"{path}: is a folder; give a file name")
    if path.exists() and not path.is_file():  # /dev/null or a pipe: nothing to lose, and not ours to replace
        yield path
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.tmp")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)
