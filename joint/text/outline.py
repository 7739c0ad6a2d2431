"""A document's headings and menus. A reader states them where the file marks them, and else headings are guessed."""

from typing import Any, NamedTuple

import regex

from joint.document import Document, Span
from joint.lang import Language
from joint.text.line_labels import find_label
from joint.text.lines import Line

HEADINGS, MENUS = "headings", "menus"
"""The fields of a document that hold them."""

_NUMBERED = regex.compile(
    r"(?:\p{Lu}\p{L}+ )?(?P<number>\d{1,2}(?:\.\d{1,2})*|[IVX]{1,5})(?:[.):]| [-–—]|(?<=\.\d+)) \p{Lu}"
)
_HASHES, _RULE = regex.compile(r"#{1,6} "), regex.compile(r"[-=]{3,}")
_LONGEST = 14  # words


class Heading(NamedTuple):
    start: int
    end: int
    level: int  # from 1


def as_fields(headings: list[Heading], menus: list[Span] | None = None) -> dict[str, Any]:
    """Return them for a document's `extra`."""
    fields = {HEADINGS: [heading._asdict() for heading in headings], MENUS: list(map(list, menus or ()))}
    return {name: value for name, value in fields.items() if value}


def stated_headings(document: Document) -> list[Heading] | None:
    """None if it has no such field, or one of the user's own by that name."""
    records = document.extra.get(HEADINGS)
    if not (isinstance(records, list) and all(isinstance(record, dict) for record in records)):
        return None
    rows = [[record.get(name) for name in Heading._fields] for record in records]
    return sorted(Heading(*row) for row in rows) if _are_numbers(rows, 3) else None  # type: ignore[arg-type]


def stated_menus(document: Document) -> list[Span]:
    rows = document.extra.get(MENUS)
    return sorted((start, end) for start, end in rows or ()) if _are_numbers(rows, 2) else []


def _are_numbers(rows: Any, width: int) -> bool:
    return isinstance(rows, list) and all(
        isinstance(row, list) and list(map(type, row)) == [int] * width for row in rows
    )


def guess_headings(lines: list[Line], language: Language) -> list[Heading]:
    """A heading is a short line that is set off by its marks, its number or its capitals, and has prose below it."""
    headings: list[Heading] = []
    heads_prose = False
    for at in reversed(range(len(lines) - 1)):
        line, below = lines[at], lines[at + 1]
        starts_block = line.follows_blank or not _is_short(lines[at - 1].text) or bool(_NUMBERED.match(line.text))
        heads_prose = heads_prose or not _is_short(below.text) or bool(_RULE.fullmatch(below.text))
        if hashes := _HASHES.match(line.text):
            headings.append(Heading(line.start + hashes.end(), line.end, hashes.end() - 1))
        elif starts_block and heads_prose and not _is_item(lines, at) and (level := _level(line, below, language)):
            headings.append(Heading(line.start, line.end, level))
        else:
            heads_prose = False
    return headings[::-1]


def _is_short(line: str) -> bool:
    """Tell a line that is no sentence."""
    return len(line.split()) <= _LONGEST and line.rstrip("\"'”’» )]*_")[-1:] not in tuple(".,;?!…—")


def _is_item(lines: list[Line], at: int) -> bool:
    """The last item of a numbered list has prose below it too."""
    above, own = (_NUMBERED.match(line.text) for line in (lines[at - 1], lines[at]))
    return bool(at and above and own and _is_short(lines[at - 1].text) and above["number"] + "." not in own["number"])


def _level(line: Line, below: Line, language: Language) -> int:
    """Return 0 if it is no heading."""
    text = line.text.removesuffix(".") if line.text.isupper() else line.text
    if not _is_short(text) or line.depth or "|" in text or not any(map(str.isalpha, text)):
        return 0
    if numbered := _NUMBERED.match(text):
        return 2 + numbered["number"].count(".")
    if find_label(text) or not text[0].isupper() or text.endswith(":"):
        return 0
    if text.isupper() or (_RULE.fullmatch(below.text) and not below.follows_blank):
        return 1
    small = regex.compile(language.small_in_titles_pattern)
    is_title = all(not word[0].islower() or small.fullmatch(word) for word in text.split())
    return 3 if is_title or (line.follows_blank and below.follows_blank) else 0
