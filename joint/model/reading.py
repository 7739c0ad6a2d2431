"""Running the network over a batch of documents, and parting its results again."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

import torch
from torch import Tensor

from joint.analysis.alignment import align
from joint.document import Document, Layer, Mention
from joint.kb.store import KnowledgeBase
from joint.model.decoding import Findings, Reading
from joint.model.inputs import Inputs, join, prepare
from joint.model.kb_view import KBView
from joint.model.mentions import Mentions, span_key, well_nested
from joint.model.network import Network, Resolution
from joint.model.ops import find

_TRUST_IN_HINTS = 0.9


def read_document(
    network: Network, kb: KnowledgeBase, document: Document, keep_chains: bool = False, hints: Sequence[Mention] = ()
) -> Reading:
    return read_batch(network, kb, [document], keep_chains, hints)[0]


@torch.inference_mode()
def read_batch(
    network: Network, kb: KnowledgeBase, batch: list[Document], keep_chains: bool = False, hints: Sequence[Mention] = ()
) -> list[Reading]:
    """Run the network once. If the documents have a layer of mentions, they are kept; else it finds its own.

    Two options are for a batch of one: `keep_chains` keeps its chains too, and `hints` are another linker's
    links, which then guide the chains in place of the network's.
    """
    readings = [Reading(network, kb, d, prepare(d, network.encoder.tokenizer)) for d in batch]
    worded = [reading for reading in readings if len(reading.inputs)]
    if not worded:
        return readings
    inputs = join([reading.inputs for reading in worded]).to(network.device)
    words = network.encode(inputs)
    is_given = Layer.MENTIONS in batch[0].layers
    proposals = network.propose(words, inputs) if network.structure or not is_given else None
    if proposals is None or is_given:
        mentions = network.read_spans(words, inputs.spans, inputs)[0]
    else:
        mentions = proposals[well_nested(proposals.spans, proposals.scores)]
    if not len(mentions):
        return readings

    chain = _own_chains(batch[0], inputs, mentions) if keep_chains and is_given else None
    links = _hinted_links(hints, mentions, inputs) if hints else None
    resolution = network.resolve(words, mentions, inputs, KBView(kb, network.space), chain, hints=links)
    bounds = list(accumulate((len(reading.inputs) for reading in worded), initial=0))
    for reading, findings in zip(worded, _by_document(resolution, bounds), strict=True):
        reading.findings = findings
        if findings and is_given:
            reading.given = _places(reading.inputs.spans, findings.mentions).tolist()
    if network.structure and proposals is not None:
        for first, last, type in network.structure.decode_components(proposals, mentions):
            at = int(inputs.document[first])
            worded[at].components.append((first - bounds[at], last - bounds[at], type))
    return readings


def _by_document(resolution: Resolution, word_bounds: list[int]) -> Iterator[Findings | None]:
    mentions, chain = resolution.mentions, resolution.chain
    bounds = torch.searchsorted(mentions.spans[:, 0].contiguous(), chain.new_tensor(word_bounds)).tolist()
    chains = chain.tolist()
    for shift, (first, end) in zip(word_bounds, pairwise(bounds), strict=False):
        if first == end:
            yield None
            continue
        own, low, high = mentions[first:end], min(chains[first:end]), max(chains[first:end]) + 1
        own = replace(own, spans=own.spans - shift, heads=own.heads - shift)
        alone, together = resolution.alone.of_owners(first, end), resolution.together.of_owners(low, high)
        yield Findings(own, chain[first:end] - low, alone, together)


def _places(spans: Tensor, mentions: Mentions) -> Tensor:
    return find(span_key(spans).to(mentions.spans.device), span_key(mentions.spans))


def _hinted_links(hints: Sequence[Mention], mentions: Mentions, inputs: Inputs) -> tuple[Tensor, Tensor]:
    offsets, ours = inputs.offsets, []
    for index, ((first, last), head) in enumerate(zip(mentions.spans.tolist(), mentions.heads.tolist(), strict=True)):
        ours.append(Mention(offsets[first][0], offsets[last][1], chain=index, head=offsets[head]))
    stands_for = align((hint.span for hint in hints), ours, "head")
    numbers = {hint.entity: number for number, hint in enumerate(hints)}
    linked = {stands_for[hint.span].chain: numbers[hint.entity] for hint in hints if hint.span in stands_for}
    entities = mentions.heads.new_tensor([linked.get(index, -1) for index in range(len(ours))])
    return entities, _TRUST_IN_HINTS * (entities >= 0)


def _own_chains(document: Document, inputs: Inputs, mentions: Mentions) -> Tensor:
    number = {id(mention): index for index, cluster in enumerate(document.clusters()) for mention in cluster}
    chain = torch.zeros_like(mentions.heads)
    chain[_places(inputs.spans, mentions)] = chain.new_tensor([number[id(mention)] for mention in document.mentions])
    return chain.unique(return_inverse=True)[1]  # a span given twice may have emptied a chain
