"""Changing a text, and following its offsets through the change."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import NamedTuple

from joint.document import Document, Mention, Span
from joint.errors import JointError, check_type


class Edit(NamedTuple):
    start: int
    end: int
    text: str


class Revision:
    """A text after some edits. Of two that overlap, the later is left out."""

    def __init__(self, original: str, edits: Iterable[Edit]) -> None:
        self.old_spans: list[Span] = []
        self.new_spans: list[Span] = []
        pieces, done, growth = list[str](), 0, 0
        for start, end, text in sorted(edits):
            if start >= done:
                pieces += original[done:start], text
                self.old_spans.append((start, end))
                self.new_spans.append((start + growth, start + growth + len(text)))
                done, growth = end, growth + len(text) - (end - start)
        self.text, self._old_length = "".join(pieces) + original[done:], len(original)

    def to_new(self, span: Span) -> Span:
        """What is put in at its edge stays outside it. If it holds a part of an edit, it gets the whole."""
        return _moved(_checked(span, self._old_length), self.old_spans, self.new_spans)

    def to_old(self, span: Span) -> Span:
        """Map a span back to the old text. The result is empty if all of the span was inserted."""
        return _moved(_checked(span, len(self.text)), self.new_spans, self.old_spans)


def _checked(span: Span, length: int) -> Span:
    check_type(span, Collection, "a span", "a pair of offsets")
    start, end = span
    if not 0 <= start <= end <= length:
        raise JointError(f"({start}, {end}) is no span of a text of {length} characters")
    return start, end


def _moved(span: Span, sources: list[Span], targets: list[Span]) -> Span:
    start, end = span
    before = bisect_right(sources, start, key=lambda source: source[1])  # so many edits end by the start
    begun = bisect_left(sources, end, key=lambda source: source[0])  # and so many begin before the end
    if before < len(sources) and sources[before][0] < start:
        start = targets[before][0]
    elif before:
        start += targets[before - 1][1] - sources[before - 1][1]
    if begun:
        end = targets[begun - 1][1] + max(end - sources[begun - 1][1], 0)
    return start, max(start, end)


def revised(document: Document, revision: Revision) -> Document:
    """The document with the new text, and with all its spans moved."""

    def moved(mention: Mention) -> Mention:
        start, end = revision.to_new(mention.span)
        head = mention.head and revision.to_new(mention.head)
        return replace(mention, start=start, end=end, text="", head=head, anchor=None)

    return replace(
        document,
        text=revision.text,
        mentions=list(map(moved, document.mentions)),
        components=list(map(moved, document.components)),
        quotes=[quote.at(revision.to_new(quote.span)) for quote in document.quotes],
        rejected_spans=list(map(revision.to_new, document.rejected_spans)),
        words=document.words and list(map(revision.to_new, document.words)),
        sentences=document.sentences and list(map(revision.to_new, document.sentences)),
    )
