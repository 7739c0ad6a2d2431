"""Lines as their writer meant them. A break that only wraps prose ends no line."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import groupby, pairwise

import regex

from joint.document import Span
from joint.lang import ENGLISH, LANGUAGES, Language, in_any_language
from joint.text.line_labels import LineLabel, find_label, is_stamp

_MARGIN = regex.compile(r"[>\s\p{Cf}]*")
_ITEM = regex.compile(r"(?:[-*+•◦▪‣]|\(?\d{1,2}[.)]|\(?[a-z]\))\s")
_STANDS_ALONE = regex.compile(r"#{1,6}\s|\||[-=_*~]{2,}$|[-=]{3}|.*\S(?:\t| \| )")  # a heading, a row or a rule
_WROTE = regex.compile(rf"(?:{in_any_language('wrote_pattern')}):")
_ENDS_IN_WROTE = regex.compile(rf"{_WROTE.pattern}$", regex.REVERSE)
_BEFORE_DATES_OF_REPLIES = tuple(f"{language.before_date_of_reply} " for language in LANGUAGES)
_FULL, _WIDEST = 0.8, 200  # the share of the width that a wrapped line fills, and the widest wrapping
_NEIGHBOURS = 2  # lines on either side, which tell the width


@dataclass
class Line:
    start: int
    text: str  # with no margin, and with the breaks that wrap it
    depth: int  # the ">" signs of a quoted reply
    follows_blank: bool

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def find_lines(text: str, language: Language = ENGLISH) -> list[Line]:
    """Return the lines that are not blank."""
    lines = []
    for block in _blocks(text):
        firsts = [0, *(at for at, wraps in enumerate(_wrapping(block, language), 1) if not wraps)]
        for first, stop in zip(firsts, [*firsts[1:], len(block)], strict=True):
            row = block[first]
            lines.append(Line(row.start, text[row.start : block[stop - 1].end], row.depth, row.follows_blank))
    return lines


def first_words(lines: list[Line], words: list[Span]) -> set[int]:
    """Return the index of each line's first word."""
    return {bisect_left(words, (line.start, 0)) for line in lines}


def _blocks(text: str) -> Iterator[list[Line]]:
    """The rows between blank ones, at one depth of quoting."""
    rows, start, follows_blank = list[tuple[int, Line]](), 0, True
    paragraph = 0
    for row in text.splitlines(keepends=True):
        margin = _MARGIN.match(row)[0]  # type: ignore[index]
        if content := row[len(margin) :].rstrip():
            rows.append((paragraph, Line(start + len(margin), content, margin.count(">"), follows_blank)))
        follows_blank = not content or row.endswith("\u2029")
        start, paragraph = start + len(row), paragraph + follows_blank
    for _, block in groupby(rows, key=lambda pair: (pair[0], pair[1].depth)):
        yield [row for _, row in block]


def _wrapping(block: list[Line], language: Language) -> list[bool]:
    """Whether each row but the last runs on into the next."""
    if len(block) == 1:
        return []
    rows = [row.text for row in block]
    widths = [len(row) * (" " in row) for row in rows]  # a long address says nothing of the width
    labels, breaks = list(map(find_label, rows, [*rows[1:], ""])), []
    for at, (row, following) in enumerate(pairwise(rows)):
        width = max(widths[max(at - _NEIGHBOURS, 0) : at + _NEIGHBOURS + 1])
        would_not_fit = _FULL * width < len(row) + 1 + len(following.split(maxsplit=1)[0])
        is_full = " " in row and would_not_fit and width <= _WIDEST
        breaks.append(_Break(row, following, labels[at], labels[at + 1], is_full, _Patterns.of(language)))
    in_prose = any(each.is_full and each.following[0].islower() and not each.row.islower() for each in breaks)
    in_chat = labels[0] is not None or sum(label is not None for label in labels) > 1
    return [not each.is_marked(in_chat) and each.seems_wrapped(in_prose) for each in breaks]


@dataclass
class _Patterns:
    unfinished: regex.Pattern[str]
    lower_case_word: regex.Pattern[str]
    turn_of_dialogue: regex.Pattern[str]

    @staticmethod
    @cache
    def of(language: Language) -> "_Patterns":
        return _Patterns(
            regex.compile(rf"\p{{L}}[-‐\u00ad]$|\s(?:{language.unfinished_pattern})$", regex.REVERSE),
            regex.compile(rf"(?<!\S)(?!(?:{language.small_in_titles_pattern})\b)\p{{Ll}}"),
            regex.compile(rf"{language.speech_dash_pattern}\s?\p{{Lu}}"),
        )


def breaks_thread(row: str) -> bool:
    """Tell a row such as "-----Original Message-----" or "Forwarded by Ida Berg on 03/14/2001"."""
    return any(language.message_break.match(row) for language in LANGUAGES)


@dataclass
class _Break:
    row: str
    following: str
    label: LineLabel | None
    following_label: LineLabel | None
    is_full: bool  # the next word would not have fitted in the row
    patterns: _Patterns

    def is_marked(self, in_chat: bool) -> bool:
        """Tell whether a bullet, a heading, a table, a time or a label marks the break as meant."""
        if _WROTE.match(self.following):
            return False
        if _ENDS_IN_WROTE.match(self.row) or self.patterns.turn_of_dialogue.match(self.following):
            return True
        if _ITEM.match(self.following) or is_stamp(self.following) or is_stamp(self.row):
            return True
        if breaks_thread(self.following) or breaks_thread(self.row):
            return True
        if _STANDS_ALONE.match(self.following) or _STANDS_ALONE.match(self.row):
            return True
        if (label := self.following_label) and (
            label.has_stamp or in_chat or not self.is_full or self.row[-1] in ".!?"
        ):
            return True
        return self.label is not None and bool(self.label.fills_line or self.label.header)

    def seems_wrapped(self, in_prose: bool) -> bool:
        row, following, words = self.row, self.following, len(self.row.split())
        introduces_reply = row.startswith(_BEFORE_DATES_OF_REPLIES) and _ENDS_IN_WROTE.match(following)
        if self.patterns.unfinished.search(row) or introduces_reply:
            return True
        if following[0].islower():  # which says little in a text with no capitals
            return self.is_full or (words >= 3 and not row.islower() and row[-1] not in ".!?:")
        has_title = any(map(self._is_like_a_title, (row, following))) and not (row + following).isupper()
        return self.is_full and (in_prose or (words >= 4 and not has_title))

    def _is_like_a_title(self, row: str) -> bool:
        """Tell whether a row is capitalised as a heading is, or a name in a signature."""
        return row[-1].isalnum() and not self.patterns.lower_case_word.search(row)
