"""The network's output for a batch, parted into that of each document."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import torch
from torch import Tensor

from joint.inputs.batch import Inputs
from joint.model.coref.attribution import Speech
from joint.model.coref.confidence import Support
from joint.model.linking.confidence import LinkSupport, link_probabilities
from joint.model.mentions.mention_encoder import Mentions
from joint.model.network import Network, Output
from joint.model.retrieval.candidates import Links


@dataclass
class DocumentOutput:
    """One document's part of the network's output, with its words, mentions and chains numbered from 0."""

    mentions: Mentions
    chain: list[int]  # of each mention
    mention_links: Links | None = None
    chain_links: Links | None = None
    support: Support | None = None
    link_support: LinkSupport | None = None
    chain_scores: list[float] | None = None  # of each mention
    link_scores: list[float] | None = None  # of each mention, for its chain's likeliest entity
    speech: Speech | None = None


def by_document(
    output: Output, inputs: Inputs, word_bounds: list[int], links_all: Tensor, network: Network
) -> Iterator[DocumentOutput | None]:
    """None for a document with no mention."""
    mentions, linking = output.detection.mentions, output.linking
    chains = linking.chains.index.tolist() if linking else list(range(len(mentions)))
    if linking:
        mention_links = linking.mention_links.wanted(links_all[mentions.document])
        chain_links = linking.chain_links.wanted(links_all[linking.chains.max(mentions.document)])
        joins, cast, attribution = linking.joins, linking.cast, linking.attribution
        support = Support.of(joins, linking.chains, cast, mentions, inputs.passages)
        chain_logits = network.confidence(support.own_choice, support)
        chain_scores = chain_logits.sigmoid().tolist()
        link_support = LinkSupport.of(chain_logits, joins, cast, mentions, mention_links)
        belongs = network.link_confidence(chain_logits, link_support).sigmoid()
        link_scores = link_probabilities(belongs, linking.chains, cast, chain_links, mention_links).tolist()
        speech = attribution.speech(inputs.voices.quotations, linking.chains) if attribution else None

    bounds = torch.searchsorted(mentions.spans[:, 0].contiguous(), mentions.spans.new_tensor(word_bounds)).tolist()
    for (words_before, words_end), (first, end) in zip(pairwise(word_bounds), pairwise(bounds), strict=True):
        if first == end:
            yield None
            continue
        own, own_chains = mentions[first:end], chains[first:end]
        own = replace(own, spans=own.spans - words_before, heads=own.heads - words_before)
        first_chain, end_chain = min(own_chains), max(own_chains) + 1
        part = DocumentOutput(own, [chain - first_chain for chain in own_chains])
        if linking:
            part.mention_links = mention_links.of_clusters(slice(first, end))
            part.chain_links = chain_links.of_clusters(slice(first_chain, end_chain))
            part.support, part.chain_scores = support[first:end], chain_scores[first:end]
            part.link_support, part.link_scores = link_support[first:end], link_scores[first:end]
            part.speech = speech and speech.between(words_before, words_end, first_chain)
        yield part
