"""Scoring every span by the product of a start vector and an end vector, which costs almost nothing."""

from dataclasses import dataclass, replace
from itertools import pairwise

import torch
from torch import Tensor, nn

from joint.inputs.batch import Inputs
from joint.model.features import mlp
from joint.ragged import BUCKETS, Tensors, bucket, expand_ranges, in_blocks

_CPU_BLOCK, _GPU_BLOCK = 128, 2048
_BOUNDARY_SIZE = 128
_SPANS_AT_ONCE, _COST_OF_A_WORD = 250_000, 50


@dataclass
class Proposals(Tensors):
    spans: Tensor  # [spans, 2]
    scores: Tensor  # [spans] logits


class SpanProposer(nn.Module):
    def __init__(self, word_size: int, size: int, dropout: float, overrun: int) -> None:
        super().__init__()
        self.overrun = overrun  # how many sentence ends a span may cross
        self.start = mlp(word_size, size, 1 + _BOUNDARY_SIZE, dropout)
        self.end = mlp(word_size, size, 1 + _BOUNDARY_SIZE, dropout)
        self.width = nn.Parameter(-2 - 0.3 * torch.arange(float(BUCKETS)))  # most spans are no mentions

    def forward(self, words: Tensor, inputs: Inputs, floor: float) -> Proposals:
        """All spans within a sentence. Only training needs those that score no more than `floor`."""
        sentence_end = torch.searchsorted(inputs.sentence, inputs.sentence + self.overrun, right=True)
        widths = sentence_end - torch.arange(len(words), device=words.device)  # of the widest span from each word
        parts = []
        for block in in_blocks(widths + _COST_OF_A_WORD, _SPANS_AT_ONCE):
            reach = slice(block.start, int(sentence_end[block.stop - 1]) if block.stop < len(words) else None)
            part = self._score(words[reach], inputs.position[reach], widths[block])
            part = part if torch.is_grad_enabled() else part[part.scores > floor]
            parts.append(replace(part, spans=part.spans + block.start))
        return Proposals.stacked(parts)

    def _score(self, words: Tensor, positions: Tensor, widths: Tensor) -> Proposals:
        start_score, start_vectors = self.start(words).float().split([1, _BOUNDARY_SIZE], 1)
        end_score, end_vectors = self.end(words).float().split([1, _BOUNDARY_SIZE], 1)
        start_vectors, end_vectors = _rotate(torch.stack([start_vectors, end_vectors]), positions)

        first, last = expand_ranges(torch.arange(len(widths), device=words.device), widths)
        match = _products(start_vectors[: len(widths)], end_vectors, first, last) / _BOUNDARY_SIZE**0.5
        scores = match + start_score[first, 0] + end_score[last, 0] + self.width[bucket(last - first)]
        return Proposals(torch.stack([first, last], 1), scores)


def _products(starts: Tensor, ends: Tensor, first: Tensor, last: Tensor) -> Tensor:
    """`starts[first] · ends[last]`. The spans fill only a band of the word-by-word matrix, so it goes in blocks."""
    size = _GPU_BLOCK if starts.is_cuda else _CPU_BLOCK
    block_starts = torch.arange(0, len(starts) + size, size, device=starts.device)
    bounds = torch.searchsorted(first, block_starts)
    reaches = last[bounds[1:] - 1].tolist()
    products = []
    for number, (low, high) in enumerate(pairwise(bounds.tolist())):
        corner = number * size
        block = starts[corner : corner + size] @ ends[corner : reaches[number] + 1].T
        products.append(block[first[low:high] - corner, last[low:high] - corner].float())
    return torch.cat(products)


def _rotate(vectors: Tensor, positions: Tensor) -> Tensor:
    """Rotary positions: the product of two rotated vectors depends on how far apart they are."""
    x, y = vectors.chunk(2, -1)
    angles = positions[:, None] * 1000 ** -torch.linspace(0, 1, x.shape[-1], device=vectors.device)
    cos, sin = angles.cos(), angles.sin()
    return torch.cat([x * cos - y * sin, x * sin + y * cos], -1)
