"""The label at the start of a line: a speaker's name, perhaps with a time, or the name of a field."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import regex

from joint.document import Span
from joint.lang import LANGUAGES, en, in_any_language

if TYPE_CHECKING:
    from joint.text.lines import Line

_HEADERS = {written: header for language in LANGUAGES for written, header in language.headers.items()}
_SENDER_FIELDS = {field for language in LANGUAGES for field in language.sender_fields}
_FIELDS = {field for language in LANGUAGES for field in language.fields}

_DAY, _AT = in_any_language("relative_day_pattern"), in_any_language("before_time")
_COLON = r"(?P<space>[\ \u00a0\u202f])?:"
_TIME = r"\d{1,2}[:.]\d\d(?::\d\d)?(?:[.,]\d{1,3})?(?:\s?(?i:[ap]\.?m\.?))?"
_DATE = rf"(?:\d{{1,4}}[-/.]\d{{1,2}}[-/.]\d{{1,4}}|(?i:{_DAY}))(?:,|\ (?:{_AT}))?[\ T]"
_STAMP = rf"(?P<stamp>[\[(]?(?:{_DATE})?{_TIME}[\])]?)"
_CAPITALISED = r"\p{Lu}[\w.'’-]{0,30}"
_NAME = rf"""(?P<name>
      {_CAPITALISED} (?:,?\ (?:{_CAPITALISED}|\d{{1,3}}|de|van|von|da|al|bin)){{0,4}}
    | \p{{Ll}}{{2,15}}\ \d{{1,2}}                       # speaker 1
    | \p{{L}}[\w.-]{{0,30}}                             # a handle
)"""
_LABEL = regex.compile(
    rf"""
    # 09:41 From Ida to Everyone:
      {_STAMP}\s{{1,4}} {en.CHAT_SENDER}\s{{1,2}} (?P<name>[^:\n]{{1,40}}?)
      (?:\s{{1,2}}{en.CHAT_RECIPIENT}\s[^:\n]{{1,60}}|\s)? :(?:\s|$)
    # [09:41] <ida>
    | (?:{_STAMP}\s{{1,4}})? <[@+\ ]?{_NAME}>\s
    # 09:41 - ida berg:
    | {_STAMP}\s{{1,4}} (?:-\ )?(?:~\s?)? (?P<name>[^:\s]{{1,30}}(?:\ [^:\s]{{1,30}}){{0,3}}) {_COLON}(?:\s|$)
    # Ida:  **Ida:**  Ida (09:41):
    | \*{{0,2}}@?{_NAME}\*{{0,2}} (?:\s{{1,4}}{_STAMP}|\ \([^()\n]{{1,40}}\))? {_COLON}\*{{0,2}}(?:\s|$)
    # Ida  9:41 AM
    | \*{{0,2}}{_NAME}\*{{0,2}} (?:\s{{2,4}}|\t|\ [-—·]\ |,\ |\ (?=[\[(])|\ (?=.*[AP]M$)) {_STAMP}$
    # [9:41 AM] Ida
    | (?=\[){_STAMP}\ (?=\p{{Lu}}){_NAME}$
    | (?P<name>{en.QUESTION}|{en.ANSWER})\.\s
    """,
    regex.VERBOSE,
)
_ONLY_A_STAMP = regex.compile(_STAMP)
_CONTACT = regex.compile(r"\s*(?:[+(]*\d[\d ()./-]{6,24}|\S{1,64}@[\w.-]{3,80}|(?:https?://|www\.)\S{3,200})")
_JOINS_NAMES = f"{in_any_language('and_word')}|{in_any_language('of_word')}|&"
_NAMES_ONLY = regex.compile(rf"\s*\p{{Lu}}\w+(?:,? (?:\p{{Lu}}[\w'’-]*|{_JOINS_NAMES}))*$")


@dataclass
class LineLabel:
    name: str
    span: Span  # of the name, in the line
    end: int
    has_stamp: bool
    fills_line: bool
    heads_name: bool  # only capitalised words follow it, as in a form
    heads_contact: bool  # only a telephone number or an address does, as in a signature
    has_spaced_colon: bool

    @property
    def header(self) -> str | None:
        """Which of a message's it is. A ticket's reporter is its `from`."""
        name = self.name.lower()
        if name in _SENDER_FIELDS and self.heads_name:
            return "from"
        return _HEADERS.get(name) or (_HEADERS.get(f"{name} :") if self.has_spaced_colon else None)

    @property
    def may_be_speaker(self) -> bool:
        words = self.name.lower().split() or [""]
        return not (self.header or self.heads_contact or words[0] in _FIELDS or words[-1] in _FIELDS)


def find_label(line: str, following: str = "") -> LineLabel | None:
    """The `following` line may hold its time."""
    if is_stamp(following):
        line = f"{line}  {following}"
    if not (match := _LABEL.match(line)):
        return None
    end, has_stamp = match.end(), bool(match["stamp"])
    heads_name = not has_stamp and bool(_NAMES_ONLY.match(line, end))
    heads_contact = not has_stamp and bool(_CONTACT.fullmatch(line, end))
    name, span, has_spaced_colon = match["name"], match.span("name"), bool(match["space"])
    return LineLabel(name, span, end, has_stamp, end == len(line), heads_name, heads_contact, has_spaced_colon)


def find_labels(lines: Sequence["Line"]) -> list[LineLabel | None]:
    following = [*lines[1:], *lines[-1:]]
    return [find_label(line.text, after.text) for line, after in zip(lines, following, strict=True)]


def is_field_name(word: str) -> bool:
    return any(word.lower() in names for names in (_HEADERS, _SENDER_FIELDS, _FIELDS))


def is_stamp(line: str) -> bool:
    return bool(_ONLY_A_STAMP.fullmatch(line))
