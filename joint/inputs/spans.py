"""Spans of words, as [spans, 2] tensors of first and last word."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable

import torch
from torch import Tensor

from joint.document import Span
from joint.ragged import expand_ranges, pair_key, split_key

_LAST_WORD = 2**31


def in_words(spans: Iterable[Span], words: list[Span]) -> Tensor:
    """The words that each span of characters touches."""
    starts, ends = zip(*words, strict=True)
    bounds = [(bisect_right(ends, start), bisect_left(starts, end) - 1) for start, end in spans]
    return torch.tensor(bounds, dtype=torch.long).view(-1, 2)


def span_words(spans: Tensor) -> tuple[Tensor, Tensor]:
    """Every word of every span, as (span, word)."""
    first, last = spans.T
    return expand_ranges(first, last - first + 1)


def span_key(spans: Tensor) -> Tensor:
    """One integer for a span, which sorts in text order: by first word, and the longer first."""
    first, last = spans.T
    return pair_key(first, _LAST_WORD - last)


def in_text_order(spans: Tensor) -> Tensor:
    """The distinct spans, sorted."""
    return spans_of(span_key(spans).unique())


def spans_of(keys: Tensor) -> Tensor:
    first, from_the_end = split_key(keys)
    return torch.stack([first, _LAST_WORD - from_the_end], 1)


def well_nested(spans: Tensor, scores: Tensor) -> Tensor:
    """A mask of the spans that score above zero and cross no better span."""
    keep, nesting, bounds = [False] * len(spans), Nesting(), spans.tolist()
    for index in scores.argsort(descending=True)[: int((scores > 0).sum())].tolist():
        if nesting.admits(*bounds[index]):
            keep[index] = True
            nesting.add(*bounds[index])
    return spans.new_tensor(keep, dtype=torch.bool)


class Nesting:
    """Tells whether a span crosses any of those that were added."""

    def __init__(self, spans: Iterable[list[int]] = ()) -> None:
        self.longest_from: dict[int, int] = {}
        self.longest_to: dict[int, int] = {}
        for span in spans:
            self.add(*span)

    def admits(self, first: int, last: int) -> bool:
        return not any(
            self.longest_from.get(word + 1, last) > last or self.longest_to.get(word, first) < first
            for word in range(first, last)
        )

    def add(self, first: int, last: int) -> None:
        self.longest_from[first] = max(self.longest_from.get(first, last), last)
        self.longest_to[last] = min(self.longest_to.get(last, first), first)
