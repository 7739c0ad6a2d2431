"""Cutting a long training document into passages, which bounds the memory of a step."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from joint.document import Document, Mention, Span
from joint.formats.corpora.grid import Grid
from joint.text.segmentation import find_words


def passages(document: Document, size: int) -> Iterator[Document]:
    """Passages of about equal length, cut between sentences and never inside a mention."""
    if len(document.words or find_words(document.text)) <= size:
        yield document
        return
    grid = Grid(document, 1)
    even = len(grid.words) / math.ceil(len(grid.words) / size)
    firsts = {round(words[0] // even): words[0] for words, _ in reversed(grid.sentences)}
    cuts = [grid.words[first][0] for first in sorted(firsts.values())]
    yield from (_excerpt(document, start, end) for start, end in pairwise([0, *cuts[1:], len(document.text)]))


def _excerpt(document: Document, start: int, end: int) -> Document:
    def moved(span: Span) -> Span:
        return max(span[0], start) - start, min(span[1], end) - start

    def touches(span: Span) -> bool:
        return span[0] < end and start < span[1]

    def inside(mentions: list[Mention]) -> list[Mention]:
        return [
            replace(m, start=m.start - start, end=m.end - start, head=m.head and moved(m.head), anchor=None)
            for m in mentions
            if start <= m.start and m.end <= end
        ]

    kept = [index for index, span in enumerate(document.sentences or ()) if touches(span)]
    return replace(
        document,
        text=document.text[start:end],
        mentions=inside(document.mentions),
        components=inside(document.components),
        quotes=[quote.at(moved(quote.span)) for quote in document.quotes if touches(quote.span)],
        words=document.words and [moved(span) for span in document.words if touches(span)],
        sentences=document.sentences and [moved(document.sentences[index]) for index in kept],
        speakers=document.speakers and [document.speakers[index] for index in kept],
        rejected_spans=[moved(span) for span in document.rejected_spans if touches(span)],
        extra={},
    )
