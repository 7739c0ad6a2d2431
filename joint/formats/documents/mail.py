"""An e-mail, whichever file it came from. Its people and subject stand above its body, where the model looks for who
"I" and "you" are."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from joint.document import Document
from joint.errors import located
from joint.formats.documents.charsets import warn_of_bad_bytes
from joint.lang import in_any_language

PEOPLE = ("From", "To", "Cc", "Bcc")
MESSAGE_ID, ATTACHED_TO = "message_id", "attached_to"
"""Fields of a document: a mail's own id, and in an attachment the document id of its mail."""

_ID = re.compile(r"<([^<>\s]+)>")
_ANSWER_PREFIXES = re.compile(rf"(?i)^(?:(?:{in_any_language('reply_prefix_pattern')})\s?:\s*)+")


@dataclass
class Header:
    people: dict[str, list[str]]  # by the names in PEOPLE, each as "Ida Berg <ida@example.com>"
    subject: str
    date: datetime | None = None
    message_id: str = ""
    references: str = ""  # the ids of the messages that it answers, the oldest first

    def above(self, body: str) -> str:
        values = {name: "; ".join(self.people[name]) for name in PEOPLE} | {"Subject": self.subject}
        lines = [f"{name}: {' '.join(value.split())}" for name, value in values.items() if value]
        return "\n\n".join(filter(None, ["\n".join(lines), body]))

    def fields(self) -> dict[str, Any]:
        own_id = _ID.search(self.message_id)
        fields = {
            "date": self.date and self.date.isoformat(),
            "sender": "; ".join(self.people["From"]),
            "recipients": [person for name in PEOPLE[1:] for person in self.people[name]],
            "thread": self._thread(),
            MESSAGE_ID: own_id and own_id[1],
        }
        return {name: value for name, value in fields.items() if value}

    def _thread(self) -> str:
        """Return the id of its first message or, where the header does not tell that, the subject."""
        subject = " ".join(self.subject.split())
        topic = _ANSWER_PREFIXES.sub("", subject)
        first = _ID.search(self.references) or (topic == subject and _ID.search(self.message_id))
        return first[1] if first else topic


@dataclass
class Attachment:
    name: str
    content: bytes | None  # None if the file holds it in a form that is not read
    is_picture: bool = False  # one within the text, which is mostly a logo


@dataclass
class Mail:
    document: Document
    place: str  # for messages
    attachments: list[Attachment] = field(default_factory=list)

    @classmethod
    def of(cls, header: Header, body: str, attachments: list[Attachment], id: str, place: str) -> "Mail":
        with located(place):
            document = Document(header.above(body), id, extra=header.fields())
        if attachments:
            document.extra["attachments"] = [each.name for each in sorted(attachments, key=lambda a: a.is_picture)]
        warn_of_bad_bytes(document.text, place)
        return cls(document, place, attachments)
