"""An e-mail in MIME, as `.eml` files and mailboxes hold it."""

import codecs
import mimetypes
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import webencodings

from joint.errors import JointError, blaming, located
from joint.files import MAX_MARKUP, display_name, read_bytes
from joint.formats.documents import mime
from joint.formats.documents.charsets import codec_of
from joint.formats.documents.mail import PEOPLE, Attachment, Header, Mail

_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_TEXTS = ("text/plain", "text/html")
_HEADER_NAME = re.compile(r"[!-9;-~]+(?=:)")
_ADDED_BY_PROGRAMS = frozenset(
    {"return-path", "received", "delivered-to", "mime-version", "content-type", "content-transfer-encoding"}
)
_WORD = re.compile(r"\w+")
_SAME_TEXT = 0.9  # the share of an alternative's words that another has, if it says the same


def read_mail(path: str | Path) -> Iterator[Mail]:
    yield mail_of(read_bytes(path, MAX_MARKUP), str(path), display_name(path))


def is_saved_mail(lines: list[str]) -> bool:
    """Tell by its first lines. Nobody types the headers that programs add."""
    names = set[str]()
    for line in lines:
        if name := _HEADER_NAME.match(line):
            names.add(name[0].lower())
        elif not (line.startswith((" ", "\t")) and line.strip()):
            break
    return bool(names & _ADDED_BY_PROGRAMS and names & {"from", "to", "subject"})


def mail_of(content: bytes, id: str, place: str) -> Mail:
    attachments: list[Attachment] = []
    with located(place), blaming("not a readable e-mail"):
        message = mime.parse(content)
        if not any(header in message for header in (*PEOPLE, "Subject")):
            raise JointError("not an e-mail (it does not start with headers); to link it as it is, pass --from text")
        if message.get_content_type() in _ENCRYPTED:
            raise JointError("is encrypted or opaquely signed; save it from your mail program as plain mail")
        header, body = _header(message), _body(message, attachments)
    return Mail.of(header, body, attachments, id, place)


def _header(message: Any) -> Header:
    people = {name: [each for header in message.get_all(name, ()) for each in _people(header)] for name in PEOPLE}
    raw = {name.lower(): str(value) for name, value in message.raw_items()}  # the parser fails on many real ids
    references = f"{raw.get('references', '')} {raw.get('in-reply-to', '')}"
    date = getattr(message["Date"], "datetime", None)
    return Header(
        people, str(message.get("Subject", "")), date, _decoded(raw.get("message-id", "")), _decoded(references)
    )


def _people(header: Any) -> list[str]:
    """Without the quotation marks that a name with a comma needs there."""
    named = [f"{a.display_name} <{a.addr_spec}>" if a.display_name else a.addr_spec for a in header.addresses]
    return list(map(_decoded, named if all(a.domain for a in header.addresses) else [str(header).replace('"', "")]))


def _decoded(value: str) -> str:
    return value.encode(errors="surrogateescape").decode(errors="replace")  # as the library does for a whole header


def _body(part: Any, attachments: list[Attachment]) -> str:
    """Return the text that a mail program shows, and collect the other parts."""
    type = part.get_content_type()
    if type in ("message/rfc822", mime.ENCODED_MESSAGE):
        forwarded = part.get_content() if type == "message/rfc822" else mime.parse(part.get_payload(decode=True))
        return _header(forwarded).above(_body(forwarded, attachments))
    if part.is_multipart() and type not in _ENCRYPTED:
        texts = list(filter(None, (_body(each, attachments) for each in part.get_payload())))
        return _joined(*(_fullest(texts) if type.endswith("/alternative") else texts))
    has_lost_its_parts = type.startswith("multipart/") and not part.is_multipart()
    if (type in _TEXTS and not part.is_attachment()) or has_lost_its_parts:
        return _joined(part.get_filename(""), mime.text_of(part))
    is_picture = type.startswith("image/") and "Content-ID" in part and not part.is_attachment()
    if not type.endswith("-signature") and (part.get_filename() or not is_picture):
        attachments.append(_attachment(part, is_picture))
    return ""


def _attachment(part: Any, is_picture: bool) -> Attachment:
    type, content, charset = part.get_content_type(), part.get_payload(decode=True), part.get_content_charset()
    if content and charset and type.startswith("text/"):
        text, _ = webencodings.decode(content, webencodings.Encoding(charset, codecs.lookup(codec_of(charset))))
        content = text.encode("utf-8-sig")  # the mark outranks a page's own charset
    ending = mimetypes.guess_extension(type) or ""
    name = part.get_filename() or ("attachment" if ending else type)
    return Attachment(name if "." in name or ending == ".bin" else name + ending, content, is_picture)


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
