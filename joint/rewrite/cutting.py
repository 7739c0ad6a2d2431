"""Where to cut a document into chunks."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import pairwise

from joint.document import Part, Span
from joint.text.layout import Layout


def cut(layout: Layout, max_words: int) -> Iterator[Span]:
    """Together the chunks hold all the text but its menus, and the white space between them.

    None crosses a heading or the start of a message. Within those, whole turns are packed together. A turn that is too
    long is cut between its paragraphs, and a paragraph between its sentences.
    """
    text = layout.document.text
    paragraphs = [line.start for line in layout.lines if line.follows_blank]
    sentences = [start for start, _ in layout.sentences]
    levels = [_turn_starts(layout), paragraphs, sentences]
    bound = _bound_to_headings(layout)
    cuts = [sorted({_line_start(text, at) for at in level if at not in bound}) for level in levels]
    for section in _sections(layout, bound):
        for start, end in _packed(section, cuts, text, max_words):
            words = text[start:end]
            if words.strip():
                yield end - len(words.lstrip()), start + len(words.rstrip())


def _sections(layout: Layout, bound: set[int]) -> Iterator[Span]:
    text = layout.document.text
    menus = {
        start: end for (start, part), (end, _) in pairwise([*layout.parts, (len(text), None)]) if part == Part.MENU
    }
    headings = (heading.start for heading in layout.headings if heading.start not in bound)
    starts = [*headings, *(message.start for message in layout.messages if message.header), *menus]
    edges = sorted({0, len(text), *(_line_start(text, start) for start in starts), *menus.values()})
    for start, end in pairwise(edges):
        words = text[start:end]
        first_word = next((start + at for at, character in enumerate(words) if character.isalnum()), start)
        if layout.part_at(first_word) != Part.MENU:
            yield start, end


def _bound_to_headings(layout: Layout) -> set[int]:
    """Return the starts of what directly follows a heading, since a heading alone is no chunk."""
    lines, bound = layout.lines, set[int]()
    for heading, following in zip(layout.headings, [*layout.headings[1:], None], strict=False):
        if heading.start == heading.end:
            continue
        below = bisect_left(lines, heading.end, key=lambda line: line.start)
        while below < len(lines) and not any(map(str.isalnum, lines[below].text)):  # an underline
            bound.add(lines[below].start)
            below += 1
        if below == len(lines):
            continue
        if following is None or following.start >= lines[below].end:
            bound.add(lines[below].start)
        elif following.level > heading.level:
            bound |= {lines[below].start, following.start}
    return bound


def _turn_starts(layout: Layout) -> list[int]:
    turns = layout.conversation.turns
    changes = [turn.start for before, turn in pairwise(turns) if turn.speaker != before.speaker]
    return [
        *layout.label_ends,
        *(at for at in changes if layout.part_at(at) != Part.HEADER or layout.has_given_speakers),
    ]


def _line_start(text: str, offset: int) -> int:
    """Move back over a margin such as "> " or "## ", if only that is before it in its line."""
    start = offset
    while start and text[start - 1] in "#>-* \t":
        start -= 1
    return start if not start or text[start - 1] in "\r\n" else offset


def _packed(span: Span, cuts: list[list[int]], text: str, max_words: int) -> Iterator[Span]:
    """Cut at the first level of `cuts`, and at the next only within a piece that is too long."""
    if not cuts or len(text[slice(*span)].split(maxsplit=max_words)) <= max_words:
        yield span
        return
    inner = cuts[0][bisect_right(cuts[0], span[0]) : bisect_left(cuts[0], span[1])]
    first, words = span[0], 0
    for start, end in pairwise([span[0], *inner, span[1]]):
        length = len(text[start:end].split())
        if words + length > max_words:
            yield from [(first, start)] if first < start else ()
            first, words = start, 0
        if length > max_words:
            yield from _packed((start, end), cuts[1:], text, max_words)
            first, length = end, 0
        words += length
    if first < span[1]:
        yield first, span[1]
