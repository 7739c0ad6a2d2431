"""An e-mail, decoded. Its people and subject stand above its body, where the model looks for who "I" and "you" are."""

import email.policy
import re
import warnings
from collections.abc import Iterator
from email.message import EmailMessage
from pathlib import Path
from typing import Any

from joint.document import Document
from joint.errors import JointError, blaming, located
from joint.files import MAX_MARKUP, display_name, read_bytes
from joint.formats import html

_ADDRESSES = ("From", "To", "Cc", "Bcc")
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_TEXTS = ("text/plain", "text/html")
_UP_TO_HEADERS = re.compile(rb"\A(?:\xef\xbb\xbf)?\s*(?:\d+\s*\n)?")  # Apple Mail counts the bytes there


def read(path: str | Path) -> Iterator[Document]:
    yield document_of(read_bytes(path, MAX_MARKUP), str(path), display_name(path))


def document_of(content: bytes, id: str, place: str) -> Document:
    attachments: list[str] = []
    with located(place), blaming("not a readable e-mail"):
        message = email.message_from_bytes(_UP_TO_HEADERS.sub(b"", content), policy=email.policy.default)
        if not any(header in message for header in (*_ADDRESSES, "Subject")):
            raise JointError("not an e-mail (it does not start with headers); to link it as it is, pass --from text")
        date = getattr(message["Date"], "datetime", None)
        document = Document(_text_of(message, attachments), id, extra={"date": date.isoformat()} if date else {})
    if attachments:
        document.extra["attachments"] = attachments
        warnings.warn(f"{place}: attachments are not read: {', '.join(map(repr, attachments))}", stacklevel=1)
    if "\ufffd" in document.text:
        warnings.warn(f"{place}: some characters are not in its stated charset, and read as \ufffd", stacklevel=1)
    return document


def _text_of(message: EmailMessage, attachments: list[str]) -> str:
    headers = {name: "; ".join(map(_people, message.get_all(name, ()))) for name in _ADDRESSES}
    headers["Subject"] = message.get("Subject", "")
    lines = [f"{name}: {' '.join(value.split())}" for name, value in headers.items() if value]
    return "\n\n".join(filter(None, ["\n".join(lines), *_bodies(message, attachments)]))


def _people(header: Any) -> str:
    """Without the quotation marks that a name with a comma needs there."""
    named = (f"{a.display_name} <{a.addr_spec}>" if a.display_name else a.addr_spec for a in header.addresses)
    people = "; ".join(named) if all(a.domain for a in header.addresses) else str(header).replace('"', "")
    return people.encode(errors="surrogateescape").decode(errors="replace")  # as the library does for a whole header


def _bodies(part: Any, attachments: list[str]) -> Iterator[str]:
    """The texts that a mail program shows. The names of the other parts go to `attachments`."""
    type = part.get_content_type()
    if type in _ENCRYPTED:
        raise JointError("is encrypted or opaquely signed; save it from your mail program as plain mail")
    if type == "message/rfc822":
        yield _text_of(part.get_content(), attachments)
    elif part.is_multipart():
        inner = [list(_bodies(each, attachments)) for each in part.get_payload()]
        with_text = [texts for texts in inner if any(texts)]
        # Of alternatives, the plainest comes first.
        yield from (text for texts in (with_text[:1] if type.endswith("/alternative") else inner) for text in texts)
    elif (type in _TEXTS and not part.is_attachment()) or type.startswith("multipart/"):  # the last has lost its parts
        text = part.get_payload(decode=True).decode(part.get_content_charset("utf-8"), "replace").replace("\r\n", "\n")
        yield html.text_of(text) if type == "text/html" else text.rstrip().lstrip("\n")
    elif not type.endswith("-signature") and (part.is_attachment() or not type.startswith("image/")):
        attachments.append(part.get_filename(type))
