"""A mailbox: e-mails end to end, each after a line such as `From ida@example.com Mon Mar  3 09:41:00 2025`.

The standard library's reader takes only a plain file, and cuts a message at any line that starts with "From ".
"""

import re
import warnings
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

from joint.errors import JointError, OnError, stop
from joint.files import MAX_MARKUP, display_name, open_bytes
from joint.formats.documents import eml
from joint.formats.documents.mail import Mail

_SEPARATOR = re.compile(
    rb"(?m)^((?:\xef\xbb\xbf)?From (?:.{0,200} \w{3},? +\w{1,3} .{0,12}\d\d?:\d\d.{0,40}|-? ?)\r?\n)"
)
_ESCAPED = re.compile(rb"(?m)^>(>*From )")
_BLANK_LINE = re.compile(rb"\n\r?\n")
# Thunderbird sets the bit of 8 in the first, and mutt, Pine and Dovecot put a D in the second.
_MARKED_DELETED = re.compile(rb"(?im)^(?:X-Mozilla-Status: *[0-9a-f]{3}[89a-f]\b|X-Status: *[a-z]*D[a-z]*\s*$)")
_BLOCK = 1_000_000


def is_separator(line: str) -> bool:
    """Strictly, since prose may start with "From" too."""
    return bool(re.fullmatch(r"From \S+ +\w{3} \w{3} +\d\d? \d\d:\d\d:\d\d.{0,7} \d{4}", line))


def holds_several(path: str | Path) -> bool:
    """Tell a mailbox from one e-mail that was saved with its separator."""
    return len(list(islice(_messages(path, lambda error: None), 2))) > 1


def read_mail(path: str | Path, on_error: OnError = stop) -> Iterator[Mail]:
    deleted = 0
    for number, (place, content) in enumerate(_messages(path, on_error), 1):
        if _is_deleted(content):
            deleted += 1
        elif len(content) <= MAX_MARKUP:
            try:
                yield eml.mail_of(_ESCAPED.sub(rb"\1", content), f"{path}#{number}", place)
            except JointError as error:
                on_error(error)
    if deleted:
        warnings.warn(
            f"{display_name(path)}: messages that are marked as deleted are not read: {deleted}", stacklevel=1
        )


def _is_deleted(message: bytes) -> bool:
    """Mail programs mark it, and leave it in the file until they compact that."""
    blank_line = _BLANK_LINE.search(message)
    return bool(_MARKED_DELETED.search(message, 0, blank_line.start() if blank_line else len(message)))


def _messages(path: str | Path, on_error: OnError) -> Iterator[tuple[str, bytes]]:
    """A message past the limit is reported at once, and comes cut off just after it."""
    name, place, content, line = display_name(path), "", bytearray(), 1
    for is_separator, piece in _pieces(path):
        if is_separator:
            if place:
                yield place, bytes(content)
            place, content = f"{name}:{line}", bytearray()
        elif not place and piece.strip():
            raise JointError(f"{name}:{line}: a mailbox starts with a `From ` line; for one e-mail, use .eml")
        elif place and len(content) <= MAX_MARKUP:
            content += piece
            if len(content) > MAX_MARKUP:
                on_error(JointError(f"{place}: the message holds or expands to over {MAX_MARKUP:,} bytes"))
        line += piece.count(b"\n")
    if not place:
        raise JointError(f"{name}: holds no e-mail")
    yield place, bytes(content)


def _pieces(path: str | Path) -> Iterator[tuple[bool, bytes]]:
    """The separators, and what lies between them."""
    with open_bytes(path) as stream:
        while lines := stream.read(_BLOCK) + stream.readline(_BLOCK):
            yield from zip(cycle([False, True]), _SEPARATOR.split(lines))
