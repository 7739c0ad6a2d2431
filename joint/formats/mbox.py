"""A mailbox: e-mails end to end, each after a line such as `From ida@example.com Mon Mar  3 09:41:00 2025`.

The standard library's reader takes only a plain file, and cuts a message at any line that starts with "From ".
"""

import re
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

from joint.document import Document
from joint.errors import JointError, OnError, stop
from joint.files import MAX_MARKUP, display_name, open_bytes
from joint.formats import eml

_SEPARATOR = re.compile(
    rb"(?m)^((?:\xef\xbb\xbf)?From (?:.{0,200} \w{3},? +\w{1,3} .{0,12}\d\d?:\d\d.{0,40}|-? ?)\r?\n)"
)
_ESCAPED = re.compile(rb"(?m)^>(>*From )")
_BLOCK = 1_000_000


def is_separator(line: str) -> bool:
    """Strictly, since prose may start with "From" too."""
    return bool(re.fullmatch(r"From \S+ +\w{3} \w{3} +\d\d? \d\d:\d\d:\d\d.{0,7} \d{4}", line))


def read(path: str | Path, on_error: OnError = stop) -> Iterator[Document]:
    for number, (place, content) in enumerate(_messages(path), 1):
        try:
            yield eml.document_of(_ESCAPED.sub(rb"\1", content), f"{path}#{number}", place)
        except JointError as error:
            on_error(error)


def _messages(path: str | Path) -> Iterator[tuple[str, bytes]]:
    name, place, content, line = display_name(path), "", bytearray(), 1
    for is_separator, piece in _pieces(path):
        if is_separator:
            if place:
                yield place, bytes(content)
            place, content = f"{name}:{line}", bytearray()
        elif not place and piece.strip():
            raise JointError(f"{name}:{line}: a mailbox starts with a `From ` line; for one e-mail, use .eml")
        else:
            content += piece
        if len(content) > MAX_MARKUP:
            raise JointError(f"{place or name}: the message holds or expands to over {MAX_MARKUP:,} bytes")
        line += piece.count(b"\n")
    if not place:
        raise JointError(f"{name}: holds no e-mail")
    yield place, bytes(content)


def _pieces(path: str | Path) -> Iterator[tuple[bool, bytes]]:
    """The separators, and what lies between them."""
    with open_bytes(path) as stream:
        while lines := stream.read(_BLOCK) + stream.readline(_BLOCK):
            yield from zip(cycle([False, True]), _SEPARATOR.split(lines))
