"""The mention head: nested spans of any width within a sentence, with their heads, kinds and types."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from joint.document import KINDS
from joint.model.inputs import Inputs
from joint.model.ops import bucket, expand_ranges, group_log_softmax, group_rank, group_sum, mlp

_BLOCK = 128
_BOUNDARY_SIZE = 128


@dataclass
class Mentions:
    """Spans in text order: by first word, the longer first."""

    spans: Tensor  # [mentions, 2] first and last word
    vectors: Tensor  # [mentions, size]
    scores: Tensor  # [mentions] logit of being a mention
    kinds: Tensor  # [mentions, kinds] logits
    types: Tensor  # [mentions, types] logits
    heads: Tensor  # [mentions] head word

    def __len__(self) -> int:
        return len(self.spans)

    def __getitem__(self, index: Tensor | slice) -> "Mentions":
        return Mentions(*(values[index] for values in vars(self).values()))

    def classes(self) -> Tensor:
        """[mentions, kinds + types] probabilities, as features for the later heads."""
        return torch.cat([self.kinds.softmax(1), self.types.softmax(1)], 1).detach()


def span_words(spans: Tensor) -> tuple[Tensor, Tensor]:
    """Every word of every span, as (span, word)."""
    return expand_ranges(spans[:, 0], spans[:, 1] - spans[:, 0] + 1)


def span_key(spans: Tensor) -> Tensor:
    """One integer for a span, which sorts in text order."""
    return (spans[:, 0] << 32) - spans[:, 1]


def in_text_order(spans: Tensor) -> Tensor:
    """The distinct spans, sorted."""
    keys = span_key(spans).unique()
    last = -keys & 0xFFFFFFFF
    return torch.stack([(keys + last) >> 32, last], 1)


class SpanProposer(nn.Module):
    """Scores every span by the product of a start vector and an end vector, which costs almost nothing."""

    def __init__(self, word_size: int, size: int, dropout: float, overrun: int) -> None:
        super().__init__()
        self.overrun = overrun  # how many sentence ends a span may cross
        self.start = mlp(word_size, size, _BOUNDARY_SIZE + 1, dropout)
        self.end = mlp(word_size, size, _BOUNDARY_SIZE + 1, dropout)
        self.width = nn.Parameter(-2 - 0.3 * torch.arange(16.0))  # most spans are no mentions

    def forward(self, words: Tensor, inputs: Inputs) -> tuple[Tensor, Tensor]:
        """All spans within a sentence [spans, 2], and their logits."""
        starts, ends = self.start(words).float(), self.end(words).float()
        start_vectors, end_vectors = _rotate(torch.stack([starts[:, 1:], ends[:, 1:]]), inputs.positions())
        sentence_end = torch.searchsorted(inputs.sentence, inputs.sentence + self.overrun, right=True)
        spans, products = [], []
        for low in range(0, len(words), _BLOCK):  # only a band of the word-by-word matrix is needed
            limits = sentence_end[low : low + _BLOCK]
            first = torch.arange(low, low + len(limits), device=words.device)
            row, last = expand_ranges(first, limits - first)
            block = start_vectors[low : low + _BLOCK] @ end_vectors[low : int(limits[-1])].T
            spans.append(torch.stack([first[row], last], 1))
            products.append(block[row, last - low].float())
        first, last = torch.cat(spans).T
        scores = torch.cat(products) / _BOUNDARY_SIZE**0.5 + starts[first, 0] + ends[last, 0]
        return torch.cat(spans), scores + self.width[bucket(last - first)]


def _rotate(vectors: Tensor, positions: Tensor) -> Tensor:
    """Rotary positions: the product of two rotated vectors depends on how far apart they are."""
    x, y = vectors.chunk(2, -1)
    angles = positions[:, None] * 1000 ** -torch.linspace(0, 1, x.shape[-1], device=vectors.device)
    cos, sin = angles.cos(), angles.sin()
    return torch.cat([x * cos - y * sin, x * sin + y * cos], -1)


class MentionEncoder(nn.Module):
    """Reads a proposed span from its boundaries, the words beside them and its head word."""

    def __init__(self, word_size: int, size: int, types: int, dropout: float) -> None:
        super().__init__()
        self.parts = nn.Linear(word_size, 3 * size)
        self.neighbours = nn.Linear(word_size, 2 * size, bias=False)
        self.width = nn.Embedding(16, size)
        nn.init.normal_(self.width.weight, std=0.1)
        self.head_keys = nn.Linear(word_size, 3 * 32)
        self.head_offset = nn.Parameter(torch.zeros(2, 16))
        self.mix = nn.Sequential(nn.GELU(), nn.Dropout(dropout), nn.Linear(size, size), nn.LayerNorm(size))
        self.classify = mlp(size, size, 1 + len(KINDS) + types, dropout)

    def forward(self, words: Tensor, spans: Tensor, inputs: Inputs) -> tuple[Mentions, Tensor]:
        """The mentions, and the log-probability that each of their `span_words` is the head."""
        first, last = spans.T
        span, word = span_words(spans)
        key, from_first, from_last = self.head_keys(words).chunk(3, 1)
        head_scores = (key[word] * (from_first[first] + from_last[last] + 1)[span]).sum(1) / 32**0.5
        head_scores = head_scores + self.head_offset[0, bucket(word - first[span])]
        head_scores = head_scores + self.head_offset[1, bucket(last[span] - word)]
        attention = group_log_softmax(head_scores, span, len(spans))

        as_first, as_last, as_head = self.parts(words).chunk(3, 1)
        as_before, as_after = self.neighbours(words).chunk(2, 1)
        follows = inputs.positions()[:, None] > 0  # a word has no neighbour in another document
        following = (last + 1) % len(words)
        beside = as_before[first - 1] * follows[first] + as_after[following] * follows[following]
        head = group_sum(attention.exp()[:, None] * as_head[word], span, len(spans))
        boundaries = as_first[first] + as_last[last] + beside
        vectors = self.mix(head + boundaries + self.width(bucket(last - first))).float()
        logits = self.classify(vectors).float()
        heads = word[group_rank(attention, span) == 0]
        kinds, types = logits[:, 1 : 1 + len(KINDS)], logits[:, 1 + len(KINDS) :]
        return Mentions(spans, vectors, logits[:, 0], kinds, types, heads), attention


def well_nested(spans: Tensor, scores: Tensor) -> Tensor:
    """A mask of the spans that score above zero and cross no better span."""
    keep = [False] * len(spans)
    longest_from: dict[int, int] = {}
    longest_to: dict[int, int] = {}
    bounds = spans.tolist()
    for index in scores.argsort(descending=True)[: int((scores > 0).sum())].tolist():
        first, last = bounds[index]
        if not any(
            longest_from.get(word + 1, last) > last or longest_to.get(word, first) < first
            for word in range(first, last)
        ):
            keep[index] = True
            longest_from[first] = max(longest_from.get(first, last), last)
            longest_to[last] = min(longest_to.get(last, first), first)
    return torch.tensor(keep, dtype=torch.bool, device=spans.device)
