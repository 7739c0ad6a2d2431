"""The gold labels of a batch, as tensors."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from joint.document import KINDS, Document, Layer, Span, chain_numbers
from joint.kb.store import EntityStore
from joint.model.inputs import Inputs
from joint.model.labels import Labels
from joint.model.ops import Tensors, find, look_up
from joint.model.spans import span_key

NONE = -1  # as NIL is, among rows


@dataclass
class MentionTargets(Tensors):
    """The labels of some spans; NONE where a span is no mention or lacks the label."""

    chain: Tensor  # numbered through the batch
    row: Tensor
    type: Tensor
    kind: Tensor
    head: Tensor
    intended: Tensor  # 0 for no metonymy, else 1 + the type

    @property
    def is_mention(self) -> Tensor:
        return self.chain != NONE


@dataclass
class Targets(Tensors):
    layers: frozenset[Layer]  # that any document has
    has_chains: Tensor  # [documents]
    has_links: Tensor  # [documents]
    has_structure: Tensor  # [documents]
    mention_keys: Tensor  # [mentions] sorted span keys
    mentions: MentionTargets  # [mentions + 1], the last for any span that is none of them
    component_keys: Tensor  # [components] sorted span keys
    component_types: Tensor  # [components] 1 + the type

    def of_spans(self, spans: Tensor) -> MentionTargets:
        return self.mentions[find(span_key(spans), self.mention_keys)]

    def components_of(self, spans: Tensor) -> Tensor:
        """0 where a span is no component."""
        return look_up(span_key(spans), self.component_keys, self.component_types, 0)

    @classmethod
    def of(cls, documents: list[Document], inputs: Inputs, labels: Labels, kb: EntityStore) -> "Targets":
        rows: list[tuple[int, ...]] = []
        first_word = 0
        for document, length in zip(documents, inputs.lengths.tolist(), strict=True):
            words = range(first_word, first_word + length)
            rows += _mention_rows(document, inputs.offsets, words, len(rows), labels, kb)
            first_word += length
        mention_keys, order = span_key(inputs.given_spans).sort()
        no_mention = torch.full([1, 6], NONE)
        table = torch.cat([torch.tensor(rows, dtype=torch.long).view(-1, 6)[order], no_mention])

        types = [1 + _number(part.type, labels.components) for document in documents for part in document.components]
        component_keys, order = span_key(inputs.given_components).sort()

        def has(layer: Layer) -> Tensor:
            return torch.tensor([layer in document.layers for document in documents])

        return cls(
            layers=frozenset(layer for document in documents for layer in document.layers),
            has_chains=has(Layer.CHAINS),
            has_links=has(Layer.LINKS),
            has_structure=has(Layer.STRUCTURE),
            mention_keys=mention_keys,
            mentions=MentionTargets(*table.T),
            component_keys=component_keys,
            component_types=torch.tensor(types, dtype=torch.long)[order],
        )


def _mention_rows(
    document: Document, offsets: list[Span], words: range, first_chain: int, labels: Labels, kb: EntityStore
) -> list[tuple[int, ...]]:
    """In the order of MentionTargets' fields. `words` are the document's, among `offsets`."""

    def word_at(offset: int) -> int:
        after = bisect_right(offsets, offset, words.start, words.stop, key=lambda span: span[0])
        return max(after - 1, words.start)

    usual_kind = "name" if Layer.NAMES_ONLY in document.layers else None
    return [
        (
            first_chain + chain,
            kb.row(mention.entity),
            _number(mention.type, labels.types),
            _number(mention.kind or usual_kind, KINDS),
            word_at(mention.head[0]) if mention.head else NONE,
            1 + _number(mention.intended, labels.types),
        )
        for mention, chain in zip(document.mentions, chain_numbers(document), strict=True)
    ]


def _number(label: str | None, among: Sequence[str]) -> int:
    return among.index(label) if label in among else NONE
