"""Reading spans as mentions: a vector, a head word, a kind and a type for each."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from joint.document import KINDS
from joint.model.features import Layout, mlp
from joint.model.inputs import Inputs
from joint.model.ops import BUCKETS, Groups, Tensors, bucket, rank_in_group
from joint.model.spans import span_words

_HEAD_KEY_SIZE = 32


@dataclass
class Mentions(Tensors):
    """In text order: by first word, the longer first."""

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


@dataclass
class WordRoles:
    """[words, ...] what each word brings to a span, by its place in it."""

    first: Tensor
    last: Tensor
    head: Tensor
    before: Tensor
    after: Tensor
    head_keys: Tensor


def class_layout(types: list[str]) -> Layout:
    """That of `Mentions.classes`."""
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

    def roles(self, words: Tensor) -> WordRoles:
        (first, last, head), (before, after) = self.parts(words).chunk(3, 1), self.neighbours(words).chunk(2, 1)
        return WordRoles(first, last, head, before, after, self.head_keys(words))

    def forward(self, words: WordRoles, spans: Tensor, inputs: Inputs) -> tuple[Mentions, Tensor]:
        """The mentions, and the log-probability that each of their `span_words` is the head."""
        first, last = spans.T
        span, word = span_words(spans)
        by_span = Groups(span, len(spans))
        head_attention = by_span.log_softmax(self._head_scores(words, spans, span, word))

        head = by_span.sum(head_attention.exp()[:, None] * words.head[word])
        boundaries = words.first[first] + words.last[last] + self._beside(words, spans, inputs)
        vectors = self.mix(head + boundaries + self.width(bucket(last - first))).float()

        scores, kinds, types = self.classify(vectors).float().split([1, len(KINDS), self.types], 1)
        heads = word[rank_in_group(head_attention, span) == 0]
        never = torch.zeros_like(first, dtype=torch.bool)
        mentions = Mentions(spans, inputs.document[first], vectors, scores[:, 0], kinds, types, heads, *[never] * 3)
        return mentions, head_attention

    def _head_scores(self, words: WordRoles, spans: Tensor, span: Tensor, word: Tensor) -> Tensor:
        first, last = spans.T
        keys, from_first, from_last = words.head_keys.chunk(3, 1)
        queries = from_first[first] + from_last[last] + 1
        match = (keys[word] * queries[span]).sum(1) / _HEAD_KEY_SIZE**0.5
        after_first, before_last = self.head_offset
        return match + after_first[bucket(word - first[span])] + before_last[bucket(last[span] - word)]

    def _beside(self, words: WordRoles, spans: Tensor, inputs: Inputs) -> Tensor:
        first, last = spans.T
        continues = inputs.position[:, None] > 0  # a word has no neighbour in another document
        following = (last + 1) % len(inputs)  # past the batch's end is its first word, which continues nothing
        return words.before[first - 1] * continues[first] + words.after[following] * continues[following]
