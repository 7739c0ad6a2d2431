"""The parts of a MIME message, decoded. The standard library parses; this adds what mail programs do beyond it."""

import email.policy
import re
from email.message import EmailMessage
from typing import Any

from joint.formats.documents import html
from joint.formats.documents.charsets import codec_of, decode_page

ENCODED_MESSAGE = "application/x-encoded-message"
_UP_TO_HEADERS = re.compile(rb"\A(?:\xef\xbb\xbf)?\s*(?:\d+\s*\n)?")  # Apple Mail counts the bytes there
_ENCODED_WORDS_CHARSET = re.compile(r"(?i)(?<==\?)[\w-]{1,40}(?=\?[bq]\?)")
_PADDED_SOFT_BREAK = re.compile(r"=[ \t]+(?=\r?\n)")
_FLOWED_LINE = re.compile(r"(>*) ?(.*)")
_SIGNATURE_MARK = "-- "


class _Message(EmailMessage):
    def get_content_type(self) -> str:
        """The parser would look for a forwarded message's headers in its base64."""
        type = super().get_content_type()
        is_encoded = type == "message/rfc822" and self._encoding in ("base64", "quoted-printable")
        return ENCODED_MESSAGE if is_encoded else type

    def set_payload(self, payload: Any, charset: Any = None) -> None:
        """RFC 2045 lets a relay pad the lines of quoted-printable, which the library's decoder does not expect."""
        is_padded = isinstance(payload, str) and self._encoding == "quoted-printable"
        super().set_payload(_PADDED_SOFT_BREAK.sub("=", payload) if is_padded else payload, charset)

    @property
    def _encoding(self) -> str:
        return str(self.get("Content-Transfer-Encoding", "")).lower()


class _Policy(email.policy.EmailPolicy):
    def header_fetch_parse(self, name: str, value: Any) -> Any:
        if not hasattr(value, "name"):  # else it has been parsed
            value = _ENCODED_WORDS_CHARSET.sub(lambda label: codec_of(label[0]), value.strip())
        return super().header_fetch_parse(name, value)


def parse(content: bytes) -> Any:
    content = content if b"\n" in content else content.replace(b"\r", b"\n")  # as old Macs end lines
    return email.message_from_bytes(_UP_TO_HEADERS.sub(b"", content), policy=_Policy(message_factory=_Message))


def text_of(part: Any) -> str:
    """Return the words of a part in plain text or in HTML."""
    content, charset = part.get_payload(decode=True), part.get_content_charset()
    text = content.decode(codec_of(charset), "replace").replace("\r\n", "\n")
    if part.get_content_type() == "text/html":
        return html.text_of(text if charset else decode_page(content))
    if str(part.get_param("format")).lower() == "flowed":
        text = _unflowed(text, deletes_space=str(part.get_param("delsp")).lower() == "yes")
    return text.rstrip().lstrip("\n")


def _unflowed(text: str, deletes_space: bool) -> str:
    """RFC 3676: a line that ends in a space runs on into the next one that is quoted as deeply."""
    pieces, running_marks = list[str](), None
    for match in filter(None, map(_FLOWED_LINE.match, text.split("\n"))):
        marks, words = match.groups()
        if marks != running_marks or words == _SIGNATURE_MARK:
            pieces.append(f"\n{marks} " if marks else "\n")
        runs_on = words.endswith(" ") and words != _SIGNATURE_MARK
        pieces.append(words[:-1] if runs_on and deletes_space else words)
        running_marks = marks if runs_on else None
    return "".join(pieces)
