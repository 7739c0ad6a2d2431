"""Lines as their writer meant them. A break that only wraps prose ends no line."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

import regex

from joint.document import Span
from joint.text.line_labels import find_label

_MARGIN = regex.compile(r"[>\s]*")
_ITEM = regex.compile(r"(?:[-*+•◦▪‣]|\(?\d{1,2}[.)]|\(?[a-z]\))\s")
_STANDS_ALONE = regex.compile(r"#{1,6}\s|\||[-=_*~]{2,}$|[-=]{3}|.*\S(?:\t| \| )")  # a heading, a row or a rule
_UNFINISHED = regex.compile(
    r"\p{L}[-‐\u00ad]$|\s(?:of|the|an?|and|or|by|from|with|Mrs?\.?|Ms\.?|Dr\.?)$", regex.REVERSE
)
_LOWER_CASE_WORD = regex.compile(r"(?<!\S)(?!(?:of|the|and|for|in|at|to|on|an?)\b)\p{Ll}")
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


def find_lines(text: str) -> list[Line]:
    """Those that are not blank."""
    lines = []
    for block in _blocks(text):
        firsts = [0, *(at for at, wraps in enumerate(_wrapping(block), 1) if not wraps)]
        for first, stop in zip(firsts, [*firsts[1:], len(block)], strict=True):
            row = block[first]
            lines.append(Line(row.start, text[row.start : block[stop - 1].end], row.depth, row.follows_blank))
    return lines


def first_words(lines: list[Line], words: list[Span]) -> set[int]:
    """The index of each line's."""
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


def _wrapping(block: list[Line]) -> list[bool]:
    """Whether each row but the last runs on into the next."""
    if len(block) == 1:
        return []
    rows = [row.text for row in block]
    widths = [len(row) * (" " in row) for row in rows]  # a long address says nothing of the width
    pairs = []
    for at, (row, following) in enumerate(pairwise(rows)):
        width = max(widths[max(at - _NEIGHBOURS, 0) : at + _NEIGHBOURS + 1])
        is_full = " " in row and _FULL * width < len(row) + 1 + len(following.split(maxsplit=1)[0])
        pairs.append((row, following, is_full and width <= _WIDEST))
    is_prose = any(is_full and following[0].islower() and not row.islower() for row, following, is_full in pairs)
    is_labelled = any(map(find_label, rows[:2]))
    return [_runs_on(*pair, is_prose, is_labelled) for pair in pairs]


def _runs_on(row: str, following: str, is_full: bool, is_prose: bool, is_labelled: bool) -> bool:
    """The last two are about their block."""
    if _ITEM.match(following) or _STANDS_ALONE.match(following) or _STANDS_ALONE.match(row):
        return False
    if find_label(following) and (is_labelled or not is_full or row[-1] in ".!?"):
        return False
    if (label := find_label(row)) and (label.fills_line or label.header):
        return False
    if _UNFINISHED.search(row):
        return True
    if following[0].islower():
        return is_full or (row.count(" ") > 1 and not row.islower() and row[-1] not in ".!?:")
    is_by_title = _is_like_a_title(row) or _is_like_a_title(following)
    is_shouted = row.isupper() and following.isupper()
    return is_full and (is_prose or (row.count(" ") > 2 and (is_shouted or not is_by_title)))


def _is_like_a_title(row: str) -> bool:
    """As a heading is, or a name in a signature."""
    return row[-1].isalnum() and not _LOWER_CASE_WORD.search(row)
