"""From the network's tensors to an annotated Document."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cached_property

import torch
from torch import Tensor

from joint.document import KINDS, Candidate, Chain, Document, Layer, Mention, link_of
from joint.kb.store import KnowledgeBase
from joint.model.inputs import Inputs
from joint.model.mentions import Mentions
from joint.model.network import Network
from joint.model.ops import group_rank
from joint.model.scorer import Links

_RUNNERS_UP = 4
_WORTH_SHOWING = 0.001


@dataclass
class Findings:
    """What the network found in one document."""

    mentions: Mentions
    chain: Tensor  # [mentions]
    alone: Links
    together: Links


@dataclass
class Reading:
    """One pass of the network over a document. Every strategy decodes from it."""

    network: Network
    kb: KnowledgeBase
    source: Document
    inputs: Inputs
    findings: Findings | None = None  # None if there is no mention
    given: list[int] | None = None  # where each of the source's mentions is in the findings, if they were kept
    components: list[tuple[int, int, str]] = field(default_factory=list)  # first word, last word, type
    _rows: dict[str, int] = field(default_factory=dict)  # of the entities decoded so far

    def joint(self) -> Document:
        """Every mention has its chain's link."""
        chains = self._decide(self.findings.together, self.network.config.link_threshold) if self.findings else []
        return self._document([self._linked(at, m, chains[m.chain or 0]) for at, m in self._mentions], chains)

    def independent(self) -> Document:
        """Every mention has its own link. A chain shows that of its surest linked mention."""
        links = self._alone
        mentions, members = [], dict[int, list[Chain]]()
        for index, mention in self._mentions:
            assert mention.chain is not None
            mentions.append(self._linked(index, mention, links[index]))
            members.setdefault(mention.chain, []).append(links[index])
        chains = [
            replace(max(own, key=lambda link: (link.entity is not None, link.score or 0)), id=id)
            for id, own in sorted(members.items())
        ]
        return self._document(mentions, chains)

    def explained(self, document: Document) -> Document:
        """Add to a strategy's output what each mention says alone, and where each chain's entities came from."""
        if self.findings is None:
            return document
        links = [link for chain in document.chains for link in chain.options()]
        rows = {link.entity: self._rows[link.entity] for link in links if link.entity}
        own = self.findings.alone.candidates
        own = own.where(torch.isin(own.row, own.row.new_tensor(list(rows.values()))))
        retrieved, finders = defaultdict(list), defaultdict(list)
        for owner, row in zip(own.owner.tolist(), own.row.tolist(), strict=True):
            retrieved[owner].append(row)
        for number, ((at, _), mention) in enumerate(zip(self._mentions, document.mentions, strict=True)):
            mention.alone = Candidate(**link_of(self._alone[at])) if self._alone[at].entity else None
            for row in retrieved[at]:
                finders[mention.chain, row].append(number)
        for chain in document.chains:
            for link in chain.options():
                link.found_by = finders[chain.id, rows.get(link.entity or "")]
            if chain.entity:
                chain.description = self.kb.column("description", [rows[chain.entity]])[0] or None
        return document

    def _linked(self, at: int, mention: Mention, link: Chain) -> Mention:
        linked = Mention(**vars(mention) | link_of(link))
        if link.score is not None and self.given is None:  # the link of a span that we found is wrong if the span is
            linked.score = round(link.score * self._span_probabilities[at], 4)
        return linked

    @cached_property
    def _span_probabilities(self) -> list[float]:
        return self.findings.mentions.scores.sigmoid().tolist() if self.findings else []

    @cached_property
    def _alone(self) -> list[Chain]:
        return self._decide(self.findings.alone, self.network.config.mention_threshold) if self.findings else []

    def _document(self, mentions: list[Mention], chains: list[Chain]) -> Document:
        offsets, layers = self.inputs.offsets, self.network.labels.layers()
        parts = [Mention(offsets[first][0], offsets[last][1], type=type) for first, last, type in self.components]
        if self.given is not None and not self.network.structure:
            parts, layers = self.source.components, layers | (self.source.layers & {Layer.STRUCTURE})
        return replace(self.source, mentions=mentions, chains=chains, components=parts, layers=layers)

    @cached_property
    def _mentions(self) -> list[tuple[int, Mention]]:
        """Each mention, as yet unlinked, with its place in the findings."""
        if self.findings is None:
            return []
        found, offsets, names = self.findings.mentions, self.inputs.offsets, self.network.labels.types
        types = [names[index] for index in found.types.argmax(1).tolist()] if names else [None] * len(found)
        columns = found.spans, self.findings.chain, found.kinds.argmax(1), found.heads
        mentions = [
            Mention(offsets[first][0], offsets[last][1], "", type, chain, kind=KINDS[kind], head=offsets[head])
            for type, (first, last), chain, kind, head in zip(types, *(c.tolist() for c in columns), strict=True)
        ]
        if self.network.structure:
            for mention, pair in zip(mentions, self.network.structure.decode_types(found), strict=True):
                mention.type, mention.intended = pair
        if self.given is None:
            return list(enumerate(mentions))
        kept = []
        for at, given in zip(self.given, self.source.mentions, strict=True):
            labels = {name: getattr(given, name) or getattr(mentions[at], name) for name in ("type", "intended")}
            kept.append((at, replace(mentions[at], start=given.start, end=given.end, extra=given.extra, **labels)))
        return kept

    def _decide(self, links: Links, threshold: float) -> list[Chain]:
        if not self.network.labels.has_links:
            return [Chain(id) for id in range(len(links.nil))]
        probabilities, owner = links.scores.exp(), links.candidates.owner
        shown = (group_rank(probabilities, owner) <= _RUNNERS_UP) & (probabilities >= _WORTH_SHOWING)
        order = shown.nonzero()[:, 0][probabilities[shown].argsort(descending=True, stable=True)]
        rows = links.candidates.row[order].tolist()
        decisions = [Chain(id, score=round(nil, 4)) for id, nil in enumerate(links.nil.exp().tolist())]
        distinct = list(set(rows))
        columns = (self.kb.column(name, distinct) for name in ("id", "name", "url", "wikidata"))
        entities = dict(zip(distinct, zip(*columns, strict=True), strict=True))
        for at, row, score in zip(owner[order].tolist(), rows, probabilities[order].tolist(), strict=True):
            id, name, url, wikidata = entities[row]
            self._rows[id] = row
            candidate = Candidate(id, round(score, 4), name=name, url=url, wikidata=wikidata)
            if decisions[at].entity is None and score >= threshold:
                decisions[at] = Chain(at, **link_of(candidate))
            elif len(decisions[at].candidates) < _RUNNERS_UP:
                decisions[at].candidates.append(candidate)
        return decisions
