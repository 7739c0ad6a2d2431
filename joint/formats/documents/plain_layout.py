"""Blocks, lists, tables and quotations, laid out as in plain-text mail. Pages and Office files share it."""

import re
from dataclasses import dataclass
from itertools import accumulate

from joint.document import Span, check_length

_DEEPEST_QUOTE = 20
_LAST_WORD = re.compile(r"[^\W\d]+$|\d$")
_LONGEST_SYMBOL = 2  # letters


def is_footnote_mark(before: str, raised: str) -> bool:
    """Tell whether raised text is no part of the word before it, as it is in "21st", "km2" and "Mme"."""
    if not (word := _LAST_WORD.search(before[-10:])) or not raised[:1].isalnum():
        return False
    return raised[0].isdigit() if word[0].isdigit() else len(word[0]) > _LONGEST_SYMBOL


@dataclass
class _Row:
    bars: int = -1  # those that are owed before its next words
    has_words: bool = False
    indent: tuple[int, int] | None = None  # which piece may show the empty cells at its start, and their number


class PlainLayout:
    """Spaces and line breaks are written only once words follow them."""

    def __init__(self) -> None:
        self.quote_depth = 0
        self._pieces: list[str] = []
        self._worded: list[int] = []  # the pieces that are words, and no margin or separator
        self._length = 0
        self._rows: list[_Row] = []
        self._breaks, self._has_space, self._has_bullet = 0, False, False

    @property
    def text(self) -> str:
        return "".join(self._pieces).strip()

    def mark(self) -> int:
        """Return the place that has been reached, for `spans`."""
        return len(self._worded)

    def spans(self, marks: list[tuple[int, int]]) -> list[Span]:
        """Return where the words between each two marks are in the text."""
        whole = "".join(self._pieces)
        starts = list(accumulate(map(len, self._pieces), initial=len(whole.lstrip()) - len(whole)))
        length, spans = len(whole.strip()), []
        for first, stop in marks:
            end = starts[self._worded[stop - 1] + 1] if stop else 0
            start = starts[self._worded[first]] if first < stop else end
            spans.append((min(max(start, 0), length), min(max(end, 0), length)))
        return spans

    def add_space(self) -> None:
        self._has_space = True

    def add_bullet(self) -> None:
        self._has_bullet = True

    def break_line(self) -> None:
        self._breaks = min(self._breaks + 1, 2)

    def end_block(self, breaks: int) -> None:
        self._breaks = max(self._breaks, breaks)

    def start_row(self) -> None:
        self._rows.append(_Row())

    def start_cell(self) -> None:
        if self._rows:
            self._rows[-1].bars += 1

    def end_row(self, breaks: int) -> None:
        self._rows.pop()
        self._breaks = breaks

    def start_superscript(self, text: str) -> None:
        self._has_space |= is_footnote_mark("".join(self._pieces[-6:]), text)

    def write(self, words: str) -> None:
        row = self._rows[-1] if self._rows else _Row()
        if row.has_words and row.bars > 0:
            self._separate_cells(row)
        elif self._breaks or not self._pieces:
            self._start_line()
        elif self._has_space:
            self._append(" ")
        if not row.has_words and row.bars > 0:
            row.indent = len(self._pieces), row.bars
            self._append("")
        self._worded.append(len(self._pieces))
        self._append(words)
        row.has_words, row.bars = True, 0
        self._breaks, self._has_space, self._has_bullet = 0, False, False

    def _separate_cells(self, row: _Row) -> None:
        """Empty cells at a row's start are shown only now: with a single full cell, a table is there for looks."""
        if row.indent:
            piece, bars = row.indent
            self._pieces[piece], row.indent = "| " * bars, None
        self._append(" " + "| " * row.bars)

    def _start_line(self) -> None:
        margin = "> " * min(self.quote_depth, _DEEPEST_QUOTE)
        self._append("\n" * self._breaks + margin + "- " * self._has_bullet)

    def _append(self, piece: str) -> None:
        self._pieces.append(piece)
        self._length += len(piece)
        check_length(self._length)
