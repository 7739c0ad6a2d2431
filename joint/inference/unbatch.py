"""The network's output for a batch, split into that of each document."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise

import torch
from torch import Tensor

from joint.inputs.batch import Inputs
from joint.model.coref.memory import NO_ITEM
from joint.model.mentions.groups import Words
from joint.model.mentions.mention_encoder import Mentions
from joint.model.outputs import Confidence, Coreference, Output
from joint.model.retrieval.candidates import Links
from joint.ragged import Tensors


@dataclass
class Quotes(Tensors):
    spans: Tensor  # [quotes, 2]
    chain: Tensor  # [quotes] the speaker's; below 0 if no mention stands for them
    probability: Tensor  # [quotes] of that answer

    @classmethod
    def of(cls, coreference: Coreference, inputs: Inputs) -> "Quotes":
        speech = coreference.joins.speech
        chain = coreference.chains.index[speech.speaker].masked_fill(speech.speaker == NO_ITEM, -1)
        return cls(inputs.voices.quotations[speech.quotation], chain, speech.probability)

    def between(self, first_word: int, end: int, first_chain: int) -> "Quotes":
        """Return one document's quotes, with its words and chains numbered from 0."""
        own = self[(first_word <= self.spans[:, 0]) & (self.spans[:, 0] < end)]
        return Quotes(own.spans - first_word, own.chain - first_chain, own.probability)


@dataclass
class DocumentOutput:
    """One document's part of the network's output, with its words, mentions and chains numbered from 0."""

    mentions: Mentions
    chain: list[int]  # of each mention
    mention_links: Links | None = None
    chain_links: Links | None = None
    confidence: Confidence | None = None
    quotes: Quotes | None = None
    groups: dict[Words, list[Words]] = field(default_factory=dict)


def by_document(
    output: Output, inputs: Inputs, word_bounds: list[int], links_all: Tensor
) -> Iterator[DocumentOutput | None]:
    """Yield each document's part, or None for a document with no mention."""
    mentions, linking = output.detection.mentions, output.linking
    chains = linking.coreference.chains.index.tolist() if linking else list(range(len(mentions)))
    groups = _groups_by_document(output.detection.groups, word_bounds)
    if linking:
        mention_links, chain_links = linking.wanted(mentions, links_all)
        quotes = Quotes.of(linking.coreference, inputs)

    bounds = torch.searchsorted(mentions.spans[:, 0].contiguous(), mentions.spans.new_tensor(word_bounds)).tolist()
    for (words_before, words_end), (first, end) in zip(pairwise(word_bounds), pairwise(bounds), strict=True):
        if first == end:
            yield None
            continue
        own, own_chains = mentions[first:end], chains[first:end]
        own = replace(own, spans=own.spans - words_before, heads=own.heads - words_before)
        first_chain, end_chain = min(own_chains), max(own_chains) + 1
        part = DocumentOutput(own, [chain - first_chain for chain in own_chains], groups=groups[words_before])
        if linking:
            part.mention_links = mention_links.of_clusters(slice(first, end))
            part.chain_links = chain_links.of_clusters(slice(first_chain, end_chain))
            part.confidence = output.confidence and output.confidence[first:end]
            part.quotes = quotes.between(words_before, words_end, first_chain)
        yield part


def _groups_by_document(
    groups: dict[Words, list[Words]], word_bounds: list[int]
) -> dict[int, dict[Words, list[Words]]]:
    """Return each document's, by its first word."""
    by_start: dict[int, dict[Words, list[Words]]] = {start: {} for start in word_bounds}
    for group, members in groups.items():
        start = word_bounds[bisect_right(word_bounds, group[0]) - 1]
        own, *own_members = ((first - start, last - start) for first, last in (group, *members))
        by_start[start][own] = own_members
    return by_start
