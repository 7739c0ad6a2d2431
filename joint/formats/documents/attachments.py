"""A mail's attachments, each as a document of its own. They are read from memory, and never written to disk."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from joint.document import MAX_CHARACTERS, Document
from joint.errors import JointError
from joint.files import InMemory
from joint.formats.documents.mail import ATTACHED_TO, Mail

MOST_ATTACHMENTS, DEEPEST = 100, 3
"""Of one mail, with those of the mails that are attached to it."""
_INHERITED = ("date", "thread")

Reader = Callable[[InMemory], Iterable[Document | Mail]]


@dataclass
class _Allowance:
    attachments: int = MOST_ATTACHMENTS
    characters: int = MAX_CHARACTERS


def with_attachments(mail: Mail, reader_for: Callable[[str], Reader | None]) -> Iterator[Document]:
    """Yield the mail and then its attachments. `reader_for` takes a file's name. A warning names what is not read."""
    yield mail.document
    yield from _attached(mail, reader_for, _Allowance(), depth=1)


def _attached(
    mail: Mail, reader_for: Callable[[str], Reader | None], left: _Allowance, depth: int
) -> Iterator[Document]:
    unread, past_limit, uses = list[str](), list[str](), Counter[str]()
    for attachment in (each for each in mail.attachments if not each.is_picture):
        name = " ".join(attachment.name.split())
        if attachment.content is None or not (read := reader_for(name)):
            unread.append(attachment.name)
        elif depth > DEEPEST or left.attachments <= 0 or left.characters <= 0:
            past_limit.append(attachment.name)
        else:
            uses[name] += 1
            left.attachments -= 1
            number = f"{uses[name]}/" if uses[name] > 1 else ""
            for item in _readable(read, InMemory(f"{mail.document.id}/{number}{name}", attachment.content)):
                document = item.document if isinstance(item, Mail) else item
                inherited = {key: mail.document.extra[key] for key in _INHERITED if key in mail.document.extra}
                document.extra = inherited | document.extra | {ATTACHED_TO: mail.document.id}
                left.characters -= len(document.text)
                yield document
                yield from _attached(item, reader_for, left, depth + 1) if isinstance(item, Mail) else ()
    limits = f"past the limits of {MOST_ATTACHMENTS} files, {MAX_CHARACTERS:,} characters and {DEEPEST} mails deep "
    for names, which in ((unread, ""), (past_limit, limits)):
        if names:
            warnings.warn(f"{mail.place}: attachments {which}are not read: {', '.join(map(repr, names))}", stacklevel=1)


def _readable(read: Reader, file: InMemory) -> list[Document | Mail]:
    """A fault in an attachment does not cost its mail."""
    try:
        return list(read(file))
    except JointError as error:
        warnings.warn(f"an attachment is not read: {error}", stacklevel=1)
        return []
