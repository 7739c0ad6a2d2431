"""The gold labels of a batch, as tensors."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields

import torch
from torch import Tensor

from joint.document import KINDS, Document, Layer, Span, chain_numbers, is_scored
from joint.inputs.batch import Inputs
from joint.inputs.spans import span_key, spans_of
from joint.lang import language_of
from joint.lang.pronouns import Pronoun
from joint.model.labels import Labels
from joint.model.mentions.mention_encoder import Mentions
from joint.ragged import Tensors, find, look_up, pair_key, rank_in_group

NONE = -1  # as NIL is, among rows
NO_SPEECH, NO_SPEAKER = -2, -3  # of a quotation
RowOf = Callable[[str | None], int]


@dataclass
class MentionTargets(Tensors):
    """The labels of some spans; NONE where a span is no mention or lacks the label."""

    chain: Tensor  # numbered through the batch
    referent: Tensor  # a number for its entity's id, whether or not the KB has it
    row: Tensor
    is_scored: Tensor
    is_settled_later: Tensor  # only its chain tells its link
    is_doubtful: Tensor  # a teacher was unsure of its chain
    type: Tensor
    kind: Tensor
    head: Tensor
    intended: Tensor  # 0 for no metonymy, else 1 + the type

    @property
    def is_mention(self) -> Tensor:
        return self.chain != NONE


@dataclass
class Reading:
    """How a step reads one document."""

    teaches_mentions: bool  # it marks all that the network should find
    is_aligned: bool  # its spans are anchors; they are not given, and lend their links to the mentions that are found
    links_all: bool
    has_partial_chains: bool = False  # the mentions that it leaves unmarked are found, and stand among its own
    teaches_strangers: bool = False  # an unmarked span is one of the document's own entities, or none

    @property
    def finds_mentions(self) -> bool:
        return self.teaches_mentions or self.is_aligned or self.has_partial_chains


@dataclass
class Targets(Tensors):
    layers: frozenset[Layer]  # that any document has
    has_chains: Tensor  # [documents]
    has_links: Tensor  # [documents]
    has_structure: Tensor  # [documents]
    is_partial: Tensor  # [documents]
    teaches_mentions: Tensor  # [documents] and the next three, as in Reading
    is_aligned: Tensor
    links_all: Tensor
    teaches_strangers: Tensor
    entity_keys: Tensor  # sorted pair keys of (document, row)
    mention_keys: Tensor  # [mentions] sorted span keys
    mentions: MentionTargets  # [1 + mentions], the first for any span that is none of them
    component_keys: Tensor  # [components] sorted span keys
    component_types: Tensor  # [components] 1 + the type
    quote_speakers: Tensor  # [quotations] a chain, NO_SPEECH, NO_SPEAKER, or NONE if it is not annotated

    def of_spans(self, spans: Tensor) -> MentionTargets:
        return self.mentions[1 + find(span_key(spans), self.mention_keys)]

    def of_mentions(self, mentions: Mentions) -> MentionTargets:
        """An anchor is the name in a noun phrase, so it goes to the least mention that holds it and is headed in it."""
        exact = find(span_key(mentions.spans), self.mention_keys)
        if not len(self.mention_keys):
            return self.mentions[1 + exact]
        anchors = spans_of(self.mention_keys)
        anchor = (torch.searchsorted(anchors[:, 0].contiguous(), mentions.heads, right=True) - 1).clamp(min=0)
        (start, end), (first, last) = anchors[anchor].T, mentions.spans.T
        fits = (first <= start) & (start <= mentions.heads) & (mentions.heads <= end) & (end <= last)
        anchor = anchor.masked_fill(~fits, NONE)
        by_head = anchor.masked_fill(rank_in_group(first - last, anchor) > 0, NONE)
        return self.mentions[1 + torch.where(self.is_aligned[mentions.document], by_head, exact)]

    def components_of(self, spans: Tensor) -> Tensor:
        """0 where a span is no component."""
        return look_up(span_key(spans), self.component_keys, self.component_types, 0)

    @classmethod
    def of(
        cls,
        documents: list[Document],
        readings: list[Reading],
        inputs: Inputs,
        labels: Labels,
        row_of: RowOf,
    ) -> "Targets":
        rows: list[tuple[int, ...]] = []
        first_word, speakers = 0, list[int]()
        for document, length in zip(documents, inputs.lengths.tolist(), strict=True):
            words = range(first_word, first_word + length)
            marks = [(first, last) for first, last in inputs.voices.quotations.tolist() if first in words]
            quotations = [(inputs.offsets[first][0], inputs.offsets[last][1]) for first, last in marks]
            speakers += _quote_speakers(document, quotations, len(rows))
            rows += _mention_rows(document, inputs.offsets, words, len(rows), labels, row_of)
            first_word += length
        mention_keys, order = span_key(inputs.given_spans).sort()
        no_mention = torch.full([1, len(fields(MentionTargets))], NONE)
        table = torch.tensor(rows, dtype=torch.long).view(-1, no_mention.shape[1])
        mentions = MentionTargets(*torch.cat([no_mention, table[order]]).T)

        types = [1 + _number(part.type, labels.components) for document in documents for part in document.components]
        component_keys, order = span_key(inputs.given_components).sort()

        def has(layer: Layer) -> Tensor:
            return torch.tensor([layer in document.layers for document in documents])

        return cls(
            layers=frozenset(layer for document in documents for layer in document.layers),
            has_chains=has(Layer.CHAINS),
            has_links=has(Layer.LINKS),
            has_structure=has(Layer.STRUCTURE),
            is_partial=has(Layer.PARTIAL),
            teaches_mentions=torch.tensor([reading.teaches_mentions for reading in readings]),
            is_aligned=torch.tensor([reading.is_aligned for reading in readings]),
            links_all=torch.tensor([reading.links_all for reading in readings]),
            teaches_strangers=torch.tensor([reading.teaches_strangers for reading in readings]),
            entity_keys=_entity_keys(documents, row_of),
            mention_keys=mention_keys,
            mentions=mentions,
            component_keys=component_keys,
            component_types=torch.tensor(types, dtype=torch.long)[order],
            quote_speakers=torch.tensor(speakers, dtype=torch.long),
        )


def _entity_keys(documents: list[Document], row_of: RowOf) -> Tensor:
    ids = {(number, mention.entity) for number, own in enumerate(documents) for mention in own.mentions}
    ids |= {(number, chain.entity) for number, own in enumerate(documents) for chain in own.chains}
    pairs = torch.tensor([(number, row_of(id)) for number, id in ids], dtype=torch.long).view(-1, 2)
    return pair_key(*pairs[pairs[:, 1] != NONE].T).unique()


def _quote_speakers(document: Document, quotations: list[Span], first_chain: int) -> Iterator[int]:
    """Where no quote is marked, the chain of an "I" still tells who speaks."""
    numbered = list(zip(document.mentions, chain_numbers(document), strict=True)) if quotations else []
    chains = {mention.chain: first_chain + number for mention, number in numbered}
    chains.pop(None, None)
    pronouns = language_of(document.language).pronouns
    first_persons = [m for m in document.mentions if pronouns.get(m.text.lower()) == Pronoun.I]
    for start, end in quotations:
        if Layer.QUOTES not in document.layers:
            yield next((chains.get(m.chain, NONE) for m in first_persons if start <= m.start < end), NONE)
        else:
            overlapping = (quote for quote in document.quotes if quote.start < end and start < quote.end)
            yield next((chains.get(quote.speaker, NO_SPEAKER) for quote in overlapping), NO_SPEECH)


def _mention_rows(
    document: Document, offsets: list[Span], words: range, first_chain: int, labels: Labels, row_of: RowOf
) -> list[tuple[int, ...]]:
    """In the order of MentionTargets' fields. `words` are the document's, among `offsets`."""

    def word_at(offset: int) -> int:
        after = bisect_right(offsets, offset, words.start, words.stop, key=lambda span: span[0])
        return max(after - 1, words.start)

    referents = {mention.entity: number for number, mention in enumerate(document.mentions) if mention.entity}
    usual_kind = "name" if Layer.NAMES_ONLY in document.layers else None
    return [
        (
            first_chain + chain,
            referents[mention.entity] if mention.entity else NONE,
            row_of(mention.entity),
            is_scored(mention, document),
            mention.extra.get("settled_later") is True,
            mention.extra.get("doubtful") is True,
            _number(mention.type, labels.types),
            _number(mention.kind or usual_kind, KINDS),
            word_at(mention.head[0]) if mention.head else NONE,
            1 + _number(mention.intended, labels.types),
        )
        for mention, chain in zip(document.mentions, chain_numbers(document), strict=True)
    ]


def _number(label: str | None, among: Sequence[str]) -> int:
    return among.index(label) if label in among else NONE
