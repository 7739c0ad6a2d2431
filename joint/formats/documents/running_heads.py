"""What a PDF repeats in the margins of its pages. Left there, it would cut the sentence that runs over a page's end."""

import re
from collections import Counter
from typing import TYPE_CHECKING

from joint.lang import ENGLISH, en

if TYPE_CHECKING:
    from joint.formats.documents.pdf_pages import Line

_MARGIN = 0.12  # the share of a page's height, at its top and at its foot
_OUTER_LINES = 3
_ANY_HEIGHT = -1000
_NUMBER = re.compile(r"\b\d{1,3}\b")  # a longer one is a year or an id
_PAGE_NUMBER = re.compile(
    rf"(?i)[-–—\[( ]*(?:{en.PAGE_PATTERN})?(\d{{1,4}})(?: ?(?:{ENGLISH.of_word}|/) ?\d{{1,4}})?[-–—\]) ]*"
)

_Key = tuple[str, int, int | None]
"""A line's words, its height, and the page number in it less the page's place in the file."""


def without_running_heads(pages: list[list["Line"]]) -> list[list[str]]:
    """Return the text of each page's lines. Page numbers go, and each running head or foot is kept once.

    That is at the top of the first page if it stands there, and else after the last page's text.
    """
    outer = [{id(line): _keys(line, number) for line in _in_margins(lines)} for number, lines in enumerate(pages)]
    counts = Counter(key for page in outer for key in set().union(*page.values()))
    in_body = _heights_of_body(pages, outer, counts)
    texts, moved, seen = list[list[str]](), list[str](), set[_Key]()
    for number, lines in enumerate(pages):
        texts.append([])
        for line in lines:
            repeated = {key for key in outer[number].get(id(line), ()) if counts[key] > 1 and key[1] not in in_body}
            is_page_number = _PAGE_NUMBER.fullmatch(line.text)
            if not repeated or (number == 0 and line.depth < _MARGIN and not is_page_number):
                texts[-1].append(line.text)
            elif not (is_page_number or repeated & seen):
                moved.append(line.text)
            seen |= repeated
    return [*texts[:-1], texts[-1] + moved] if texts else []


def _heights_of_body(pages: list[list["Line"]], outer: list[dict[int, set[_Key]]], counts: Counter[_Key]) -> set[int]:
    """Return the heights at which most lines are not repeated. Two pages' text may start alike by chance."""
    balance = Counter[int]()
    for lines, keys in zip(pages, outer, strict=True):
        for line in (line for line in lines if id(line) in keys):
            balance[_height(line)] += 1 if any(counts[key] > 1 for key in keys[id(line)]) else -1
    return {height for height, lead in balance.items() if lead < 0}


def _height(line: "Line") -> int:
    return round(100 * line.depth)


def _in_margins(lines: list["Line"]) -> list["Line"]:
    by_depth = sorted(lines, key=lambda line: line.depth)
    heads = [line for line in by_depth[:_OUTER_LINES] if line.depth < _MARGIN]
    feet = [line for line in by_depth[-_OUTER_LINES:] if line.depth > 1 - _MARGIN]
    return heads + feet if len(heads + feet) < len(lines) else []  # else they are all that the page says


def _keys(line: "Line", page: int) -> set[_Key]:
    """Two lines are the same running head if they share a key."""
    text, height = line.text, _height(line)
    if alone := _PAGE_NUMBER.fullmatch(text):
        return {("", _ANY_HEIGHT, int(alone[1]) - page)}
    numbered = {(text[: n.start()] + text[n.end() :], height, int(n[0]) - page) for n in _NUMBER.finditer(text)}
    return {(text, height, None), *numbered}
