"""From lines to cells. A stray double quote must cost no row in silence, and as few as can be."""

import csv
import re
import warnings
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Literal

from joint.errors import JointError, OnError

_OPENS = "a double quote opens a cell"
_ADVICE = 'put that cell in double quotes, with "" for its own'


class _Lines:
    """An iterator over lines that remembers those of the current record."""

    def __init__(self, lines: Iterable[str], skipped: int) -> None:
        self.unread, self.returned = iter(lines), deque[str]()
        self.taken, self.number = list[str](), skipped

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        self.taken.append(self.returned.popleft() if self.returned else next(self.unread))
        self.number += 1
        return self.taken[-1]

    def return_all_but_the_first(self) -> None:
        self.returned.extendleft(reversed(self.taken[1:]))
        self.number -= len(self.taken) - 1


def read_records(
    source: Iterable[str], separator: str, name: str, skipped: int, on_error: OnError
) -> Iterator[tuple[str, list[str]]]:
    """Each with its place, the header first. `skipped` lines came before the source."""
    lines, width = _Lines(source, skipped), 0
    reader, taken = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=True), lines.taken
    while True:
        place = f"{name}:{lines.number + 1}"
        taken.clear()
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            if len(taken) > 1 and not _are_rows(taken, width, separator):  # then the next row may start anywhere
                raise JointError(f"{place}: {_OPENS} and does not close it") from None
            if len(taken) > 1 or separator != "\t":
                on_error(JointError(f"{place}: {_OPENS} and does not close it at the cell's end"))
                lines.return_all_but_the_first()
                continue
            cells = taken[0].rstrip("\r\n").split("\t")  # many TSV files quote nothing: "Weird Al" Yankovic
        if len(taken) > 1 and (are_rows := _are_rows(taken, len(cells), separator)):
            fault = f"{_OPENS} that swallows the next rows, up to line {lines.number}"
            if are_rows == "surely":
                on_error(JointError(f"{place}: {fault}; {_ADVICE}. If they are one cell, use Excel or JSON Lines"))
                continue
            warnings.warn(f"{place}: perhaps {fault}; if so, {_ADVICE}", stacklevel=1)
        width = width or len(cells)
        yield place, cells


def _are_rows(lines: list[str], width: int, separator: str) -> Literal["surely", "perhaps"] | None:
    """Whether the lines of one record are rows. Text has commas too, so it takes a column that looks like ids."""
    rows = [line.strip("\r\n").split(separator) for line in lines if line.strip(f" \r\n{separator}")]
    if len(rows) < 2 or not 1 < width <= min(map(len, rows)):
        return None
    if separator == "\t":
        return "surely"
    starts_with_text = len(next(csv.reader(lines[:1], delimiter=separator, skipinitialspace=True))) == 1
    ids = [row[-1 if starts_with_text else 0].strip() for row in rows]
    if _count_up(ids):
        return "surely"
    has_digits = [any(map(str.isdigit, id)) for id in ids]
    are_codes = len(set(map(len, ids))) == 1 or len(set(has_digits)) == 1
    are_alike = not any(has_digits) or (are_codes and len({" " in id for id in ids}) == 1)
    are_sentences = any(row[-1 if starts_with_text else 1].startswith(" ") for row in rows[1:])  # as in "Thanks, Al"
    return "perhaps" if are_alike and not are_sentences else None


def _count_up(ids: list[str]) -> bool:
    """Tell whether the values count up, as T-9 and T-10 do."""
    parts = [match.groups() for id in ids if (match := re.fullmatch(r"(\D*)(\d{1,18})", id))]
    steps = {
        (stem == next_stem, int(following) - int(number)) for (stem, number), (next_stem, following) in pairwise(parts)
    }
    return len(parts) == len(ids) and steps == {(True, 1)}
