"""From the network's tensors to an annotated Document."""

import json
from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cached_property

import torch

from joint.document import KINDS, Candidate, Chain, Document, Layer, Mention, link_of
from joint.inference.anchors import KnownAs, find_anchor
from joint.kb.store import EntityStore
from joint.model.candidates import Links
from joint.model.inputs import Inputs
from joint.model.mentions import Mentions
from joint.model.network import Network
from joint.model.ops import rank_in_group, where_true

_RUNNERS_UP = 4
_WORTH_SHOWING = 0.001


@dataclass
class DocumentOutput:
    """One document's part of the network's output, with its words, mentions and chains numbered from 0."""

    mentions: Mentions
    chain: list[int]  # of each mention
    mention_links: Links | None
    chain_links: Links | None


@dataclass
class Prediction:
    """One pass of the network over a document. Every strategy decodes from it."""

    network: Network
    kb: EntityStore
    source: Document
    inputs: Inputs | None = None  # None if there is no word
    output: DocumentOutput | None = None  # None if there is no mention
    given: list[int] | None = None  # where each of the source's mentions is in the output, if they were kept
    components: list[Mention] = field(default_factory=list)
    _rows: dict[str, int] = field(default_factory=dict)  # of the entities decoded so far

    def joint(self) -> Document:
        """Every mention has its chain's link."""
        output, threshold = self.output, self.network.config.link_threshold
        chains = self._decide(output.chain_links, max(output.chain) + 1, threshold) if output else []
        return self._document([self._linked(at, m, chains[m.chain or 0]) for at, m in self._mentions], chains)

    def independent(self) -> Document:
        """Every mention has its own link. A chain shows that of its surest linked mention."""
        links = self._mention_links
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
        """Add to a strategy's output the anchors, each mention's own link, and the origins of each chain's."""
        if self.output is None or self.output.mention_links is None:
            return document
        links = [link for chain in document.chains for link in chain.options()]
        rows = {link.entity: self._rows[link.entity] for link in links if link.entity}
        own = self.output.mention_links.candidates
        is_shown = torch.isin(own.row, own.row.new_tensor(list(rows.values())))
        retrieved, finders = defaultdict(list), defaultdict(list)
        for at, row in zip(own.cluster[is_shown].tolist(), own.row[is_shown].tolist(), strict=True):
            retrieved[at].append(row)
        for number, ((at, _), mention) in enumerate(zip(self._mentions, document.mentions, strict=True)):
            own_link = self._mention_links[at]
            mention.alone = Candidate(**link_of(own_link)) if own_link.entity else None
            for row in retrieved[at]:
                finders[mention.chain, row].append(number)
        for chain in document.chains:
            for link in chain.options():
                link.found_by = finders[chain.id, rows.get(link.entity or "")]
            if chain.entity:
                chain.description = self.kb.column("description", [rows[chain.entity]])[0] or None
        self._add_anchors(document.mentions)
        return document

    def _add_anchors(self, mentions: list[Mention]) -> None:
        assert self.output and self.inputs
        found, offsets = self.output.mentions, self.inputs.offsets
        places = torch.column_stack([found.heads, found.spans, found.is_only_listed]).tolist()
        known: dict[str, KnownAs] = {}
        for (at, _), mention in zip(self._mentions, mentions, strict=True):
            head, first, last, is_only_listed = places[at]
            if mention.entity is None or (mention.kind == "pronoun" and not is_only_listed):
                continue
            if mention.entity not in known:
                entity = self.kb.entity(self._rows[mention.entity])
                known[mention.entity] = KnownAs.of(entity.name, entity.aliases, entity.alias_counts)
            is_name, is_person = mention.kind == "name", mention.type == "person"
            if is_only_listed:
                mention.anchor = mention.span
            elif words := find_anchor(head, first, last, is_name, is_person, known[mention.entity], self.inputs):
                mention.anchor = offsets[words[0]][0], offsets[words[1]][1]

    def _linked(self, at: int, mention: Mention, link: Chain) -> Mention:
        linked = Mention(**vars(mention) | link_of(link))
        if link.score is not None and self.given is None:  # the link of a span that we found is wrong if the span is
            linked.score = round(link.score * self._span_probabilities[at], 4)
        return linked

    @cached_property
    def _span_probabilities(self) -> list[float]:
        return self.output.mentions.scores.sigmoid().tolist() if self.output else []

    @cached_property
    def _mention_links(self) -> list[Chain]:
        output, threshold = self.output, self.network.config.mention_threshold
        return self._decide(output.mention_links, len(output.mentions), threshold) if output else []

    def _document(self, mentions: list[Mention], chains: list[Chain]) -> Document:
        parts, layers = [replace(part) for part in self.components], self.network.labels.layers()
        if self.given is not None and not self.network.detector.structure:
            parts, layers = self.source.components, layers | (self.source.layers & {Layer.STRUCTURE})
        return replace(self.source, mentions=mentions, chains=chains, components=parts, layers=layers)

    @cached_property
    def _mentions(self) -> list[tuple[int, Mention]]:
        """Each mention, as yet unlinked, with its place in the output."""
        if self.output is None or self.inputs is None:
            return []
        found, offsets, names = self.output.mentions, self.inputs.offsets, self.network.labels.types
        types = [names[index] for index in found.types.argmax(1).tolist()] if names else [None] * len(found)
        columns = found.spans.tolist(), self.output.chain, found.kinds.argmax(1).tolist(), found.heads.tolist()
        mentions = [
            Mention(offsets[first][0], offsets[last][1], "", type, chain, kind=KINDS[kind], head=offsets[head])
            for type, (first, last), chain, kind, head in zip(types, *columns, strict=True)
        ]
        if structure := self.network.detector.structure:
            for mention, pair in zip(mentions, structure.decode_types(found), strict=True):
                mention.type, mention.intended = pair
        if self.given is None:
            return list(enumerate(mentions))
        kept = []
        for at, given in zip(self.given, self.source.mentions, strict=True):
            labels = {name: getattr(given, name) or getattr(mentions[at], name) for name in ("type", "intended")}
            own = {name: getattr(given, name) for name in ("start", "end", "extra", "candidates")}
            kept.append((at, replace(mentions[at], **own, **labels)))
        return kept

    def _decide(self, links: Links | None, clusters: int, threshold: float) -> list[Chain]:
        """The link and the runners-up of each cluster."""
        if links is None or not self.network.labels.has_links:
            return [Chain(id) for id in range(clusters)]
        probabilities, cluster = links.scores.exp(), links.candidates.cluster
        shown = where_true((rank_in_group(probabilities, cluster) <= _RUNNERS_UP) & (probabilities >= _WORTH_SHOWING))
        best_first = shown[probabilities[shown].argsort(descending=True, stable=True)]
        rows = links.candidates.row[best_first].tolist()
        distinct = list(set(rows))
        columns = (self.kb.column(name, distinct) for name in ("id", "name", "url", "wikidata", "attributes"))
        entities = dict(zip(distinct, zip(*columns, strict=True), strict=True))
        options = defaultdict[int, list[Candidate]](list)
        for at, row, score in zip(cluster[best_first].tolist(), rows, probabilities[best_first].tolist(), strict=True):
            id, name, url, wikidata, attributes = entities[row]
            self._rows[id] = row
            columns_of_its_own = attributes and json.loads(attributes)
            options[at].append(
                Candidate(id, score, name=name, url=url, wikidata=wikidata, attributes=columns_of_its_own)
            )
        lead = self.network.config.link_lead if self.kb.link == "all" else 1  # an encyclopedia's counts break ties
        return [_chosen(id, options[id], nil, threshold, lead) for id, nil in enumerate(links.nil.exp().tolist())]


def _chosen(id: int, options: list[Candidate], nil: float, threshold: float, lead: float) -> Chain:
    """`options` come best first. A near tie is NIL, as between two people with one first name."""
    best, second, *_ = *(option.score for option in options), 0, 0
    for option in options:
        option.score = round(option.score, 4)
    if options and best >= threshold and best >= lead * second:
        return Chain(id, candidates=options[1:], **link_of(options[0]))
    return Chain(id, score=round(nil, 4), candidates=options[:_RUNNERS_UP])
