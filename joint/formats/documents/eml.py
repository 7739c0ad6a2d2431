"""An e-mail, decoded. Its people and subject stand above its body, where the model looks for who "I" and "you" are."""

import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from joint.document import Document
from joint.errors import JointError, blaming, located
from joint.files import MAX_MARKUP, display_name, read_bytes
from joint.formats.documents import mime
from joint.formats.documents.charsets import warn_of_bad_bytes

_ADDRESSES = ("From", "To", "Cc", "Bcc")
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_TEXTS = ("text/plain", "text/html")
_HEADER_NAME = re.compile(r"[!-9;-~]+(?=:)")
_ADDED_BY_PROGRAMS = frozenset(
    {"return-path", "received", "delivered-to", "mime-version", "content-type", "content-transfer-encoding"}
)
_WORD = re.compile(r"\w+")
_SAME_TEXT = 0.9  # the share of an alternative's words that another has, if it says the same


@dataclass
class _Unread:
    """The names of the parts that are not read."""

    attachments: list[str] = field(default_factory=list)
    pictures: list[str] = field(default_factory=list)  # those within the text, which are mostly logos


def read(path: str | Path) -> Iterator[Document]:
    yield document_of(read_bytes(path, MAX_MARKUP), str(path), display_name(path))


def is_saved_mail(lines: list[str]) -> bool:
    """Tell by its first lines. Nobody types the headers that programs add."""
    names = set[str]()
    for line in lines:
        if name := _HEADER_NAME.match(line):
            names.add(name[0].lower())
        elif not (line.startswith((" ", "\t")) and line.strip()):
            break
    return bool(names & _ADDED_BY_PROGRAMS and names & {"from", "to", "subject"})


def document_of(content: bytes, id: str, place: str) -> Document:
    unread = _Unread()
    with located(place), blaming("not a readable e-mail"):
        message = mime.parse(content)
        if not any(header in message for header in (*_ADDRESSES, "Subject")):
            raise JointError("not an e-mail (it does not start with headers); to link it as it is, pass --from text")
        if message.get_content_type() in _ENCRYPTED:
            raise JointError("is encrypted or opaquely signed; save it from your mail program as plain mail")
        date = getattr(message["Date"], "datetime", None)
        document = Document(_text_of(message, unread), id, extra={"date": date.isoformat()} if date else {})
    if names := unread.attachments + unread.pictures:
        document.extra["attachments"] = names
    if unread.attachments:
        warnings.warn(f"{place}: attachments are not read: {', '.join(map(repr, unread.attachments))}", stacklevel=1)
    warn_of_bad_bytes(document.text, place)
    return document


def _text_of(message: Any, unread: _Unread) -> str:
    headers = {name: "; ".join(map(_people, message.get_all(name, ()))) for name in _ADDRESSES}
    headers["Subject"] = message.get("Subject", "")
    lines = [f"{name}: {' '.join(value.split())}" for name, value in headers.items() if value]
    return _joined("\n".join(lines), _body(message, unread))


def _people(header: Any) -> str:
    """Without the quotation marks that a name with a comma needs there."""
    named = (f"{a.display_name} <{a.addr_spec}>" if a.display_name else a.addr_spec for a in header.addresses)
    people = "; ".join(named) if all(a.domain for a in header.addresses) else str(header).replace('"', "")
    return people.encode(errors="surrogateescape").decode(errors="replace")  # as the library does for a whole header


def _body(part: Any, unread: _Unread) -> str:
    """Return the text that a mail program shows."""
    type = part.get_content_type()
    if type == "message/rfc822":
        return _text_of(part.get_content(), unread)
    if type == mime.ENCODED_MESSAGE:
        return _text_of(mime.parse(part.get_payload(decode=True)), unread)
    if part.is_multipart() and type not in _ENCRYPTED:
        texts = list(filter(None, (_body(each, unread) for each in part.get_payload())))
        return _joined(*(_fullest(texts) if type.endswith("/alternative") else texts))
    has_lost_its_parts = type.startswith("multipart/") and not part.is_multipart()
    if (type in _TEXTS and not part.is_attachment()) or has_lost_its_parts:
        return _joined(part.get_filename(""), mime.text_of(part))
    if type.startswith("image/") and "Content-ID" in part and not part.is_attachment():
        unread.pictures += filter(None, [part.get_filename()])
    elif not type.endswith("-signature"):
        unread.attachments.append(part.get_filename(type))
    return ""


def _fullest(alternatives: list[str]) -> list[str]:
    """Choose the plainest, which comes first, unless it leaves out what the richest says.

    The richest may be little more than pictures, and then both are read.
    """
    if len(alternatives) < 2:
        return alternatives
    plain, rich = alternatives[0], alternatives[-1]
    plain_words, rich_words = (set(_WORD.findall(re.sub(r"https?://\S+", "", text).lower())) for text in (plain, rich))
    if len(plain_words & rich_words) >= _SAME_TEXT * len(rich_words):
        return [plain]
    return [rich] if 2 * len(rich_words) >= len(plain_words) else [plain, rich]


def _joined(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))
