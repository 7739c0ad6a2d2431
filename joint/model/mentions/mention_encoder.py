"""Reading spans as mentions: a vector, a head word, a kind and a type for each."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from joint.document import KINDS
from joint.inputs.batch import Inputs
from joint.inputs.spans import span_words
from joint.model.features import Layout, mlp
from joint.ragged import BUCKETS, Groups, Tensors, bucket, in_blocks, rank_in_group, take

_HEAD_KEY_SIZE = 32
_WORDS_AT_ONCE, _COST_OF_A_SPAN = 16_000, 8


@dataclass
class Mentions(Tensors):
    """The mentions of a batch, in text order: by first word, the longer first."""

    spans: Tensor  # [mentions, 2] first and last word
    document: Tensor  # [mentions]
    vectors: Tensor  # [mentions, size]
    scores: Tensor  # [mentions] logit of being a mention
    kinds: Tensor  # [mentions, kinds] logits
    types: Tensor  # [mentions, types] logits
    heads: Tensor  # [mentions] head word
    is_only_listed: Tensor  # [mentions] the KB proposed it, and it stays only if it links
    is_tentative: Tensor  # [mentions] a group or a speaker's label, which is shown only if it is in a chain
    is_group: Tensor  # [mentions] it coordinates other mentions

    def __len__(self) -> int:
        return len(self.spans)

    def classes(self) -> Tensor:
        """[mentions, kinds + types] probabilities, as features for the later heads."""
        return torch.cat([self.kinds.softmax(1), self.types.softmax(1)], 1).detach()


def class_layout(types: list[str]) -> Layout:
    """Return the names of the columns of `Mentions.classes`."""
    return {f"kind:{kind}": 1 for kind in KINDS} | {f"type:{type}": 1 for type in types}


class MentionEncoder(nn.Module):
    """Reads a span from its boundaries, the words beside them and its head word."""

    def __init__(self, word_size: int, size: int, types: list[str], dropout: float) -> None:
        super().__init__()
        self.types = len(types)
        self.parts = nn.Linear(word_size, 3 * size)
        self.neighbours = nn.Linear(word_size, 2 * size, bias=False)
        self.width = nn.Embedding(BUCKETS, size)
        nn.init.normal_(self.width.weight, std=0.1)
        self.head_keys = nn.Linear(word_size, 3 * _HEAD_KEY_SIZE)
        self.head_offset = nn.Parameter(torch.zeros(2, BUCKETS))
        self.mix = nn.Sequential(nn.GELU(), nn.Dropout(dropout), nn.Linear(size, size), nn.LayerNorm(size))
        self.classify = mlp(size, size, {"mention": 1} | class_layout(types), dropout)

    def forward(self, words: Tensor, spans: Tensor, inputs: Inputs) -> tuple[Mentions, Tensor]:
        """The mentions, and the log-probability that each of their `span_words` is the head."""
        costs = spans[:, 1] - spans[:, 0] + _COST_OF_A_SPAN
        parts = [self._read(words, spans[block], inputs) for block in in_blocks(costs, _WORDS_AT_ONCE)]
        mentions, head_attention = zip(*parts, strict=True)
        return Mentions.stacked(mentions), torch.cat(head_attention)

    def _read(self, words: Tensor, spans: Tensor, inputs: Inputs) -> tuple[Mentions, Tensor]:
        span, word = span_words(spans)
        by_span, widths = Groups(span, len(spans)), spans[:, 1] - spans[:, 0]
        # Only the words in a span are projected, so from here on they are numbered among themselves.
        inside, place = word.unique(return_inverse=True)
        first, last = torch.searchsorted(inside, spans.contiguous()).T
        own_words = take(words, inside)
        as_first, as_last, as_head = self.parts(own_words).chunk(3, 1)
        head_attention = by_span.log_softmax(self._head_scores(self.head_keys(own_words), first, last, span, place))

        head = by_span.sum(head_attention.exp()[:, None] * take(as_head, place))
        boundaries = take(as_first, first) + take(as_last, last) + self._beside(words, spans, inputs)
        vectors = self.mix(head + boundaries + self.width(bucket(widths))).float()

        scores, kinds, types = self.classify(vectors).float().split([1, len(KINDS), self.types], 1)
        heads, document = word[rank_in_group(head_attention, span) == 0], inputs.document[spans[:, 0]]
        never = torch.zeros_like(first, dtype=torch.bool)
        return Mentions(spans, document, vectors, scores[:, 0], kinds, types, heads, *[never] * 3), head_attention

    def _head_scores(self, head_keys: Tensor, first: Tensor, last: Tensor, span: Tensor, word: Tensor) -> Tensor:
        keys, from_first, from_last = head_keys.chunk(3, 1)
        queries = take(from_first, first) + take(from_last, last) + 1
        match = (take(keys, word) * take(queries, span)).sum(1) / _HEAD_KEY_SIZE**0.5
        after_first, before_last = self.head_offset
        return match + after_first[bucket(word - first[span])] + before_last[bucket(last[span] - word)]

    def _beside(self, words: Tensor, spans: Tensor, inputs: Inputs) -> Tensor:
        first, last = spans.T
        following = (last + 1) % len(inputs)  # past the batch's end is its first word, which continues nothing
        outside, (before, after) = torch.stack([(first - 1).clamp(min=0), following]).unique(return_inverse=True)
        as_before, as_after = self.neighbours(take(words, outside)).chunk(2, 1)
        continues = inputs.position[:, None] > 0  # a word has no neighbour in another document
        return take(as_before, before) * continues[first] + take(as_after, after) * continues[following]
