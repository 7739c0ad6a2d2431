"""Reading files, compressed or not, and lines with their place."""

import bz2
import gzip
import io
import json
import lzma
import os
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from joint.errors import JointError, OnError, check_type, stop

AnyPath = str | os.PathLike
STDIN = "-"
MAX_BYTES = 500_000_000
"""Of what is read at once, unpacked: a line, or a file that is one document."""
MAX_MARKUP = 100_000_000
"""The same for what is slow to parse: a page, a message, or the XML of an Office file."""
_BAD_BYTE = re.compile("[\udc80-\udcff]")
_COMPRESSIONS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


class InMemory(str):
    """The name of a file that is not on disk, with its bytes. A reader takes it in place of a path."""

    content: bytes

    def __new__(cls, name: str, content: bytes) -> "InMemory":
        file = super().__new__(cls, name)
        file.content = content
        return file


def as_path(value: AnyPath, name: str) -> Path:
    check_type(value, str | os.PathLike, name, "a path")
    if value == "":
        raise JointError(f"{name} must be a path, not an empty string")
    return Path(value)


def display_name(path: str | Path) -> str:
    return "standard input" if str(path) == STDIN else str(path)


def extension(path: str | Path) -> str:
    """In lower case, and looking through compression: `.csv` for `People.CSV.gz`."""
    name = Path(str(path).lower())
    return (name.with_suffix("") if name.suffix in _COMPRESSIONS else name).suffix


def natural_key(name: object) -> str:
    """Return a sort key that puts 2 before 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(name))


def opener_of(path: str | Path) -> Any:
    return _COMPRESSIONS.get(Path(path).suffix.lower(), open)


@contextmanager
def open_bytes(path: str | Path) -> Iterator[BinaryIO]:
    """Open a file, compressed or not, or `-` for standard input."""
    if isinstance(path, InMemory):
        yield io.BufferedReader(io.BytesIO(path.content))
        return
    try:
        with sys.stdin.buffer if str(path) == STDIN else opener_of(path)(path, "rb") as stream:
            yield stream
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        reason = getattr(error, "strerror", None) or f"damaged or cut off ({error})"
        raise JointError(f"{display_name(path)}: {reason}") from None


def read_bytes(path: str | Path, limit: int = MAX_BYTES) -> bytes:
    with open_bytes(path) as stream:
        content = stream.read(limit + 1)
    if len(content) > limit:
        raise JointError(f"{display_name(path)}: holds or expands to over {limit:,} bytes; split it")
    return content


@contextmanager
def open_text(path: str | Path, errors: str = "strict") -> Iterator[TextIO]:
    """Open UTF-8 text with its line ends untouched."""
    with open_bytes(path) as raw, io.TextIOWrapper(raw, encoding="utf-8-sig", errors=errors, newline="") as stream:
        try:
            yield stream
        except UnicodeDecodeError:
            raise JointError(f"{display_name(path)}: not UTF-8 text; save it as UTF-8") from None


def start_of(stream: TextIO) -> bytes:
    """Return a stream's first bytes, without consuming them."""
    return stream.buffer.peek(8)[:8] if hasattr(stream.buffer, "peek") else b""


def lines_of(stream: TextIO, name: str) -> Iterator[str]:
    """With their ends. A small compressed file can hold a line that would fill the memory."""
    for number, line in enumerate(iter(lambda: stream.readline(MAX_BYTES + 1), ""), 1):
        if len(line) > MAX_BYTES:
            raise JointError(f"{name}:{number}: the line holds or expands to over {MAX_BYTES:,} characters; split it")
        yield line


def is_utf8(text: str, place: str, on_error: OnError = stop) -> bool:
    """For text read with `surrogateescape`, so that a bad byte spoils only its own record."""
    if text.isascii() or not _BAD_BYTE.search(text):
        return True
    on_error(JointError(f"{place}: not UTF-8 text; save it as UTF-8"))
    return False


def first_lines(path: str | Path, count: int) -> list[str]:
    """The starts of the first lines that are not blank, to tell formats that share an extension."""
    lines: list[str] = []
    with open_text(path, "replace") as stream:
        while len(lines) < count and (line := stream.readline(1_000_000)):
            lines += [line.strip()] * bool(line.strip())
    return lines


def read_lines(path: str | Path, on_error: OnError = stop) -> Iterator[tuple[str, str]]:
    """Yield each line's place (`file:line`) and its text without the line end."""
    name = display_name(path)
    with open_text(path, "surrogateescape") as stream:
        for number, line in enumerate(lines_of(stream, name), 1):
            # On the first line, a bad byte means that the whole file is in another encoding.
            if is_utf8(line, place := f"{name}:{number}", on_error if number > 1 else stop):
                yield place, line.rstrip("\r\n")


def read_json_lines(path: str | Path, on_error: OnError = stop) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield the place and the object of each line. A `.json` file may instead be one object, or one array."""
    is_whole = extension(path) == ".json" and not all(line[0] + line[-1] == "{}" for line in first_lines(path, 1))
    for place, record in _items(path) if is_whole else _parsed_lines(path, on_error):
        if isinstance(record, dict):
            yield place, record
        else:
            on_error(JointError(f"{place}: expected a JSON object, found a {type(record).__name__}"))


def _items(path: str | Path) -> Iterator[tuple[str, Any]]:
    with open_text(path) as stream:
        text = stream.read(-1 if opener_of(path) is open else MAX_BYTES)
        if stream.read(1):
            raise JointError(f"{path}: expands to over {MAX_BYTES:,} characters; unpack it, or use JSON Lines")
    whole = parse_json(text, str(path))
    for number, record in enumerate(whole if isinstance(whole, list) else [whole], 1):
        yield f"{path}: item {number}", record


def _parsed_lines(path: str | Path, on_error: OnError) -> Iterator[tuple[str, Any]]:
    for place, line in read_lines(path, on_error):
        try:
            if line.strip():
                yield place, parse_json(line, place)
        except JointError as error:
            on_error(error)


def parse_json(text: str, place: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        where, hint = (f"{place}:{error.lineno}", "") if "\n" in text else (place, "; expected one object a line")
        raise JointError(f"{where}: not valid JSON ({error.msg}: column {error.colno}){hint}") from None
    except (RecursionError, ValueError):
        raise JointError(f"{place}: JSON that is nested too deeply, or has too long a number") from None


def real_path(path: AnyPath) -> Path:
    """`Path.resolve` raises at a link that leads to itself, before a reader can name it and go on."""
    return Path(os.path.realpath(path))
