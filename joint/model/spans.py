"""Spans of words, as [spans, 2] tensors of first and last word."""

import torch
from torch import Tensor

from joint.model.ops import expand_ranges, pair_key, split_key

_LAST_WORD = 2**31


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
    keep = [False] * len(spans)
    longest_from: dict[int, int] = {}
    longest_to: dict[int, int] = {}
    bounds = spans.tolist()
    for index in scores.argsort(descending=True)[: int((scores > 0).sum())].tolist():
        first, last = bounds[index]
        crosses = any(
            longest_from.get(word + 1, last) > last or longest_to.get(word, first) < first
            for word in range(first, last)
        )
        if not crosses:
            keep[index] = True
            longest_from[first] = max(longest_from.get(first, last), last)
            longest_to[last] = min(longest_to.get(last, first), first)
    return spans.new_tensor(keep, dtype=torch.bool)
