"""An e-mail as Outlook saves it. The numbers are those of its properties in [MS-OXPROPS]."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from joint.errors import JointError, blaming, located, needing
from joint.files import MAX_MARKUP, display_name, read_bytes
from joint.formats.documents import html
from joint.formats.documents.mail import PEOPLE, Attachment, Header, Mail

_SENDER_NAME, _SENDER_ADDRESSES = 0x0C1A, (0x5D01, 0x0C1F)
_AUTHOR_NAME, _AUTHOR_ADDRESSES = 0x0042, (0x5D02, 0x0065)  # on whose behalf it is sent
_RECIPIENT_TYPE, _RTF_BODY = 0x0C15, 0x1009
_MESSAGE_ID, _REFERENCES, _IN_REPLY_TO = 0x1035, 0x1039, 0x1042
_SHORT_FILE_NAME, _DISPLAY_NAME, _CONTENT_ID = 0x3704, 0x3001, 0x3712
_KIND_OF_RECIPIENT = 0x0F  # the other bits say whether it is being sent again


def read_mail(path: str | Path) -> Iterator[Mail]:
    name, content = display_name(path), read_bytes(path, MAX_MARKUP)
    with needing("documents", f"{name}: reading Outlook's mail"):
        from oxmsg import Message
    with located(name), blaming("not a readable Outlook message"):
        message = Message.load(content)
        if message.message_class.lower() in ("ipm.note.smime", "ipm.note.smime.multipartsigned") and not message.body:
            raise JointError("is encrypted or signed; save it from your mail program as plain mail")
        header, body, attachments = _header(message), _body(message), list(map(_attachment, message.attachments))
    yield Mail.of(header, body, attachments, str(path), name)


def _header(message: Any) -> Header:
    def first_of(*properties: int) -> str:
        return next(filter(None, map(message.properties.str_prop_value, properties)), "").strip("\0")

    author = _person(first_of(_AUTHOR_NAME), first_of(*_AUTHOR_ADDRESSES))
    sender = author or _person(first_of(_SENDER_NAME), first_of(*_SENDER_ADDRESSES))
    people = {name: list[str]() for name in PEOPLE} | {"From": [sender] if sender else []}
    for recipient in message.recipients:
        kind = (recipient.properties.int_prop_value(_RECIPIENT_TYPE) or 1) & _KIND_OF_RECIPIENT
        people[PEOPLE[kind if 0 < kind < len(PEOPLE) else 1]].append(_person(recipient.name, recipient.email_address))
    references = first_of(_REFERENCES, _IN_REPLY_TO)
    return Header(people, message.subject.strip("\0"), message.sent_date, first_of(_MESSAGE_ID), references)


def _person(name: str, address: str) -> str:
    """Within a firm, the address may be a path in Exchange's directory, which tells a reader nothing."""
    name, address = name.strip("\0'\" "), address.strip("\0") if "@" in address else ""
    return f"{name} <{address}>" if name and address and name != address else name or address


def _body(message: Any) -> str:
    if plain := (message.body or "").replace("\r\n", "\n").rstrip("\0").rstrip().lstrip("\n"):
        return plain
    if markup := message.html_body:
        return html.text_of(markup)
    if message.body is None and message.properties.binary_prop_value(_RTF_BODY):
        raise JointError("its text is only in RTF, which is not read; save it from Outlook as text or HTML")
    return ""


def _attachment(attachment: Any) -> Attachment:
    """An attached Outlook message has no bytes of its own."""
    properties = attachment.properties
    name = (
        attachment.file_name or properties.str_prop_value(_SHORT_FILE_NAME) or properties.str_prop_value(_DISPLAY_NAME)
    )
    is_picture = bool(properties.str_prop_value(_CONTENT_ID)) and attachment.mime_type.startswith("image/")
    return Attachment((name or attachment.mime_type).strip("\0"), attachment.file_bytes, is_picture)
