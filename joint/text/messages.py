"""The parts of a mail thread that no "From:" marks: where a message starts, who signs it, and its disclaimer."""

import regex

from joint.document import Span
from joint.lang import en
from joint.text.line_labels import LineLabel
from joint.text.lines import Line

_WORD = r"\p{Lu}[\p{L}\p{M}'’.-]{0,30}"
_NAME = rf"{_WORD}(?: (?:{en.PARTICLE_PATTERN} )?{_WORD}){{0,3}}"
_WHEN = r"(?:\d{1,4}[-/.:]\d{1,2}(?:[-/.:]\d{1,4})?\s*(?i:[ap]m)?\s*(?:\p{Lu}{2,4}\b\s*)?){1,2}"
_ONLY_WHEN = regex.compile(_WHEN)
# As Lotus Notes writes it: "Ida Berg/Sales/Acme@Acme on 03/14/2001 09:41 AM".
_AUTHOR = regex.compile(
    rf"""(?:"?(?P<name>(?:{_WORD}, )?{_NAME})"?(?:\s?[/@][^<\n]{{1,80}}?)?(?:\s<[^<>\n]{{3,100}}>\S*)?"""
    r"""|<?(?P<name>\S{1,64}@[\w.-]{3,80})>?)"""
    rf"""(?P<when>\s+(?:{en.BEFORE_DATE_OF_REPLY.lower()})?{_WHEN})?"""
)
_SIGNATURE = regex.compile(rf"(?:[-–—~]{{1,2}} ?)?(?P<name>{_NAME})(?:\s?[,|(].{{0,60}})?")
_CLOSING = regex.compile(rf"(?i:{en.FAREWELL_PATTERN}|{en.THANKS_PATTERN})[,.!]?")
_SIGNED_CLOSING = regex.compile(
    rf"(?:(?i:{en.FAREWELL_PATTERN}),?\s|(?i:{en.THANKS_PATTERN}),?[ \t\r]*\n[\s>]*)(?P<name>{_NAME})(?<!\.)"
)
_LINES_ABOVE, _LONGEST_LINE = 4, 200


def starts_message(line: Line) -> bool:
    """Tell a line such as "-----Original Message-----" or "Forwarded by Ida Berg on 03/14/2001"."""
    return len(line.text) < _LONGEST_LINE and bool(en.MESSAGE_BREAK.match(line.text))


def authors_above_headers(lines: list[Line], labels: list[LineLabel | None]) -> dict[int, Span]:
    """Return the lines that name a message's author with no "From:", each with the span of the name.

    Such a line comes just before "To:", and has a date or an address. A name alone would be a signature.
    """
    authors = {}
    for to in (at for at, label in enumerate(labels) if label and label.header == "to"):
        has_date = False
        for at in range(to - 1, max(to - 1 - _LINES_ABOVE, -1), -1):
            text = lines[at].text
            if _ONLY_WHEN.fullmatch(text) or en.ABOUT_THE_SENDER.match(text):
                has_date = True
                continue
            author = len(text) < _LONGEST_LINE and _AUTHOR.fullmatch(text)
            if author and (has_date or author["when"] or "@" in text):
                authors[at] = author.span("name")
            break
    return authors


def signature(line: Line, previous: Line | None) -> Span | None:
    """Return the span of a name that follows a closing such as "Best wishes"."""
    if len(line.text) > _LONGEST_LINE:
        return None
    follows_closing = previous is not None and _CLOSING.fullmatch(previous.text)
    signed = _SIGNATURE.fullmatch(line.text) if follows_closing else _SIGNED_CLOSING.fullmatch(line.text)
    is_name = signed and signed["name"].split()[0].lower() not in en.OPENERS
    return signed.span("name") if signed and is_name else None


def is_disclaimer(line: Line) -> bool:
    return bool(en.DISCLAIMER.search(line.text))
