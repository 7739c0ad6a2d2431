"""From the network's tensors to an annotated Document."""

from dataclasses import dataclass, replace

import torch
from torch import Tensor

from joint.document import KINDS, Candidate, Chain, Document, Layer, Mention
from joint.kb.store import KnowledgeBase
from joint.model.inputs import Inputs, prepare
from joint.model.kb_view import KBView
from joint.model.mentions import span_key
from joint.model.network import Network, Resolution
from joint.model.ops import find, group_rank
from joint.model.scorer import Links

_RUNNERS_UP = 4
_WORTH_SHOWING = 0.001
_PREDICTED = frozenset({Layer.MENTIONS, Layer.SINGLETONS, Layer.CHAINS, Layer.LINKS})


@dataclass
class Reading:
    """One pass of the network over a document. Every strategy decodes from it."""

    network: Network
    kb: KnowledgeBase
    source: Document
    inputs: Inputs
    resolution: Resolution | None  # None if there is no mention
    given: list[int] | None  # where each of the source's mentions is in the resolution, if they were kept

    def joint(self) -> Document:
        """Every mention has its chain's link."""
        chains = self._decide(self.resolution.together) if self.resolution else []
        mentions = [mention for _, mention in self._mentions()]
        for mention in mentions:
            assert mention.chain is not None
            mention.entity, mention.score = chains[mention.chain].entity, chains[mention.chain].score
        return self._document(mentions, chains)

    def independent(self) -> Document:
        """Every mention has its own link. A chain shows that of its surest linked mention."""
        links = self._decide(self.resolution.alone) if self.resolution else []
        mentions, members = [], dict[int, list[Chain]]()
        for index, mention in self._mentions():
            assert mention.chain is not None
            mentions.append(replace(mention, entity=links[index].entity, score=links[index].score))
            members.setdefault(mention.chain, []).append(links[index])
        chains = [
            replace(max(own, key=lambda link: (link.entity is not None, link.score or 0)), id=id)
            for id, own in sorted(members.items())
        ]
        return self._document(mentions, chains)

    def _document(self, mentions: list[Mention], chains: list[Chain]) -> Document:
        layers = _PREDICTED | ({Layer.TYPES} if self.network.types else set())
        return replace(self.source, mentions=mentions, chains=chains, layers=layers)

    def _mentions(self) -> list[tuple[int, Mention]]:
        """Each mention, as yet unlinked, with its place in the resolution."""
        if self.resolution is None:
            return []
        found, offsets, names = self.resolution.mentions, self.inputs.offsets, self.network.types
        types = [names[index] for index in found.types.argmax(1).tolist()] if names else [None] * len(found)
        columns = found.spans, self.resolution.chain, found.kinds.argmax(1), found.heads
        mentions = [
            Mention(offsets[first][0], offsets[last][1], "", type, chain, kind=KINDS[kind], head=offsets[head])
            for type, (first, last), chain, kind, head in zip(types, *(c.tolist() for c in columns), strict=True)
        ]
        if self.given is None:
            return list(enumerate(mentions))
        return [
            (
                at,
                replace(mentions[at], start=m.start, end=m.end, type=m.type or mentions[at].type, extra=m.extra),
            )
            for at, m in zip(self.given, self.source.mentions, strict=True)
        ]

    def _decide(self, links: Links) -> list[Chain]:
        probabilities, owner = links.scores.exp(), links.candidates.owner
        shown = (group_rank(probabilities, owner) <= _RUNNERS_UP) & (probabilities >= _WORTH_SHOWING)
        order = shown.nonzero()[:, 0][probabilities[shown].argsort(descending=True, stable=True)]
        rows = links.candidates.row[order].tolist()
        decisions = [Chain(id, score=round(nil, 4)) for id, nil in enumerate(links.nil.exp().tolist())]
        ids, names = self.kb.column("id", rows), self.kb.column("name", rows)
        for at, id, name, score in zip(owner[order].tolist(), ids, names, probabilities[order].tolist(), strict=True):
            decision = decisions[at]
            if decision.entity is None and score >= self.network.config.link_threshold:
                decision.entity, decision.name, decision.score = id, name, round(score, 4)
            elif len(decision.candidates) < _RUNNERS_UP:
                decision.candidates.append(Candidate(id, round(score, 4), name))
        return decisions


@torch.no_grad()
def read_document(network: Network, kb: KnowledgeBase, document: Document, keep_chains: bool = False) -> Reading:
    """Run the network. If the document has a layer of mentions, they are kept; else it finds its own."""
    inputs = prepare(document, network.encoder.tokenizer, network.device)
    reading = Reading(network, kb, document, inputs, resolution=None, given=None)
    if not len(inputs):
        return reading
    words = network.encode(inputs)
    chain = None
    if Layer.MENTIONS in document.layers:
        mentions = network.given_mentions(words, inputs)
        reading.given = find(span_key(inputs.spans), span_key(mentions.spans)).tolist()
        if keep_chains:
            chain = _own_chains(document, reading.given, mentions.heads)
    else:
        mentions = network.find_mentions(words, inputs)
    if len(mentions):
        reading.resolution = network.resolve(words, mentions, inputs, KBView(kb, network.space), chain)
    return reading


def _own_chains(document: Document, places: list[int], like: Tensor) -> Tensor:
    number = {id(mention): index for index, cluster in enumerate(document.clusters()) for mention in cluster}
    chain = torch.zeros_like(like)
    chain[places] = like.new_tensor([number[id(mention)] for mention in document.mentions])
    return chain.unique(return_inverse=True)[1]  # a span given twice may have emptied a chain
