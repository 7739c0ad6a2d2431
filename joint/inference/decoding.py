"""From the network's tensors to an annotated Document."""

import json
import warnings
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from functools import cached_property

import torch

from joint.document import KINDS, Candidate, Chain, Document, Layer, Mention, Quote, link_of
from joint.inference.anchors import KnownAs, find_anchor
from joint.inference.pairs import add_pairs
from joint.inference.unbatch import DocumentOutput
from joint.inputs.batch import Inputs
from joint.kb.store import NIL, EntityStore
from joint.model.network import Network
from joint.model.retrieval.candidates import Links
from joint.ragged import rank_in_group, where_true
from joint.review.checked import RUNNERS_UP, is_checked, with_confirmed_links
from joint.review.split_chains import without_shared_links
from joint.rewrite.naming import label_chains
from joint.votes.nested_links import repeated_links

_KEPT_AS_GIVEN = ("start", "end", "extra", "candidates", "confirmed", "placed", "added", "redirected_from")
_WORTH_SHOWING = 0.001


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
        chains = [replace(chains[old], id=new) for old, new in self._chain_ids.items()]
        mentions = [self._linked(at, m, self._for_mention(at, m, chains[m.chain or 0])) for at, m in self._mentions]
        by_chain = [replace(m, score=chains[m.chain or 0].score) if m.entity else m for m in mentions]
        for number in repeated_links(by_chain) if self.given is None or Layer.REVIEWED in self.source.layers else ():
            at, mention = self._mentions[number]
            nil = self._as_nil(at, chains[mention.chain or 0])
            chains[nil.id], mentions[number] = nil, self._linked(at, mention, nil)
        return self._document(mentions, chains)

    def independent(self) -> Document:
        """Every mention has its own link. A chain shows that of its surest linked mention."""
        links = self._links_alone(_WORTH_SHOWING)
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

    def as_confirmed(self, document: Document, spreads: bool) -> Document:
        """A person's link stands, even if the KB has since lost its entity. So does a split."""
        if Layer.REVIEWED not in self.source.layers:
            return document
        links = {mention.span: self._confirmed_link(mention) for mention in self.source.mentions if mention.confirmed}
        return without_shared_links(with_confirmed_links(document, links, spreads), self.source)

    def _confirmed_link(self, mention: Mention) -> Candidate | None:
        if (row := self.kb.row(mention.entity)) == NIL:
            return Candidate(**link_of(mention)) if mention.entity else None
        entity = self.kb.entity(row)
        self._rows[entity.id] = row
        if mention.name not in (None, entity.name, *entity.aliases):
            renamed = f"{entity.id!r} was {mention.name!r} when it was confirmed, and is {entity.name!r} in this KB"
            warnings.warn(f"{renamed}; have its ids changed?", stacklevel=1)
        return entity.as_link()

    def explained(self, document: Document) -> Document:
        """Add to a strategy's output all that is the same in every strategy, and the origins of each chain's link."""
        if self.output is None or self.output.mention_links is None:
            label_chains(document)
            return document
        links = [link for chain in document.chains for link in chain.options()]
        rows = {link.entity: self._rows[link.entity] for link in links if link.entity in self._rows}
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
            if chain.entity in rows:
                chain.description = self.kb.column("description", [rows[chain.entity]])[0] or None
        self._add_anchors(document.mentions)
        self._add_members(document.chains)
        add_pairs(document)
        label_chains(document)
        return document

    def _add_members(self, chains: list[Chain]) -> None:
        assert self.output and self.inputs
        found = self.output.mentions
        spans, is_group = found.spans.tolist(), found.is_group.tolist()
        groups = [(at, mention.chain) for at, mention in self._mentions if is_group[at]]
        chain_of = {tuple(spans[at]): mention.chain or 0 for at, mention in self._mentions}
        members = self.output.groups
        by_id = {chain.id: chain for chain in chains}
        for at, id in groups:
            if (chain := by_id[id or 0]).entity is None:
                inside = (chain_of[span] for span in members.get(tuple(spans[at]), ()) if span in chain_of)
                chain.members = list(dict.fromkeys([*chain.members, *(member for member in inside if member != id)]))

    def _add_anchors(self, mentions: list[Mention]) -> None:
        assert self.output and self.inputs
        found, offsets = self.output.mentions, self.inputs.offsets
        places = torch.column_stack([found.heads, found.spans, found.is_only_listed]).tolist()
        known: dict[str, KnownAs] = {}
        for (at, _), mention in zip(self._mentions, mentions, strict=True):
            head, first, last, is_only_listed = places[at]
            if mention.entity not in self._rows or (mention.kind == "pronoun" and not is_only_listed):
                continue
            if mention.entity not in known:
                entity = self.kb.entity(self._rows[mention.entity])
                known[mention.entity] = KnownAs.of(entity.name, entity.aliases, entity.alias_counts)
            is_name, is_person = mention.kind == "name", mention.type == "person"
            if is_only_listed:
                mention.anchor = mention.span
            elif words := find_anchor(head, first, last, is_name, is_person, known[mention.entity], self.inputs):
                mention.anchor = offsets[words[0]][0], offsets[words[1]][1]

    def _for_mention(self, at: int, mention: Mention, chain: Chain) -> Chain:
        """The chain's link, with the doubt that the mention belongs there, unless a person has put it there."""
        if chain.entity is None or is_checked(mention) or not self._link_scores:
            return chain
        return replace(chain, score=round(self._link_scores[at], 4))

    def _linked(self, at: int, mention: Mention, link: Chain) -> Mention:
        linked = Mention(**vars(mention) | link_of(link))
        if link.score is not None and self.given is None:  # the link of a span that we found is wrong if the span is
            linked.score = round(link.score * self._span_probabilities[at], 4)
        return linked

    def _as_nil(self, at: int, chain: Chain) -> Chain:
        """The chain of the mention at `at`, with its entity as the first runner-up."""
        assert self.output and self.output.chain_links
        nil = self.output.chain_links.nil[self.output.chain[at]].exp().item()
        return Chain(
            chain.id, score=round(nil, 4), candidates=[Candidate(**link_of(chain)), *chain.candidates][:RUNNERS_UP]
        )

    @cached_property
    def _link_scores(self) -> list[float]:
        return self.output.confidence.of_link.tolist() if self.output and self.output.confidence else []

    @cached_property
    def _span_probabilities(self) -> list[float]:
        return self.output.mentions.scores.sigmoid().tolist() if self.output else []

    @cached_property
    def _mention_links(self) -> list[Chain]:
        """Return each mention's own link, with only the rivals that can stop a link."""
        config = self.network.config
        return self._links_alone(max(config.mention_threshold / max(config.link_lead, 1), _WORTH_SHOWING))

    def _links_alone(self, least: float) -> list[Chain]:
        output, threshold = self.output, self.network.config.mention_threshold
        return self._decide(output.mention_links, len(output.mentions), threshold, least) if output else []

    def _document(self, mentions: list[Mention], chains: list[Chain]) -> Document:
        parts, layers = [replace(part) for part in self.components], self.network.labels.layers()
        if self.given is not None and not self.network.detector.structure:
            parts, layers = self.source.components, layers | (self.source.layers & {Layer.STRUCTURE})
        layers |= self.source.layers & {Layer.REVIEWED}
        return replace(
            self.source, mentions=mentions, chains=chains, components=parts, quotes=self._quotes(), layers=layers
        )

    def _quotes(self) -> list[Quote]:
        if not (self.output and self.output.quotes and self.inputs):
            return []
        quotes, offsets = self.output.quotes, self.inputs.offsets
        rows = zip(quotes.spans.tolist(), quotes.chain.tolist(), quotes.probability.tolist(), strict=True)
        return [
            Quote(offsets[first][0], offsets[last][1], self._chain_ids.get(chain), round(probability, 4))
            for (first, last), chain, probability in rows
            if offsets[first][0] < offsets[last][1]
        ]

    @cached_property
    def shown(self) -> list[int]:
        """Places in the output. A tentative mention needs a chain or a link, and a given speaker is not in the text."""
        if self.given is not None or not (self.output and self.inputs):
            return self.given or []
        found, offsets, sizes = self.output.mentions, self.inputs.offsets, Counter(self.output.chain)
        rows = zip(found.spans.tolist(), found.is_tentative.tolist(), self.output.chain, strict=True)
        return [
            at
            for at, ((first, last), is_tentative, chain) in enumerate(rows)
            if offsets[first][0] < offsets[last][1]
            and (not is_tentative or sizes[chain] > 1 or self._mention_links[at].entity)
        ]

    @cached_property
    def _chain_ids(self) -> dict[int, int]:
        """From the output's numbers, for the chains that are shown. They are in the order of their first mentions."""
        shown = dict.fromkeys(self.output.chain[at] for at in sorted(self.shown)) if self.output else {}
        return {old: new for new, old in enumerate(shown)}

    @cached_property
    def _mentions(self) -> list[tuple[int, Mention]]:
        """Return each mention, as yet unlinked, with its index in the output."""
        if self.output is None or self.inputs is None:
            return []
        found, offsets, names = self.output.mentions, self.inputs.offsets, self.network.labels.types
        types = [names[index] for index in found.types.argmax(1).tolist()] if names else [None] * len(found)
        chains = [self._chain_ids.get(chain) for chain in self.output.chain]
        columns = found.spans.tolist(), chains, found.kinds.argmax(1).tolist(), found.heads.tolist()
        mentions = [
            Mention(offsets[first][0], offsets[last][1], "", type, chain, kind=KINDS[kind], head=offsets[head])
            for type, (first, last), chain, kind, head in zip(types, *columns, strict=True)
        ]
        chain_scores = self.output.confidence.of_chain.tolist() if self.output.confidence else ()
        for mention, score in zip(mentions, chain_scores, strict=False):
            mention.chain_score = round(score, 4)
        if structure := self.network.detector.structure:
            for mention, pair in zip(mentions, structure.decode_types(found), strict=True):
                mention.type, mention.intended = pair
        if self.given is None:
            return [(at, mentions[at]) for at in self.shown]
        kept = []
        for at, given in zip(self.given, self.source.mentions, strict=True):
            labels = {name: getattr(given, name) or getattr(mentions[at], name) for name in ("type", "intended")}
            own = {name: getattr(given, name) for name in _KEPT_AS_GIVEN}
            own |= {"chain_score": 1.0} if is_checked(given) else {}
            kept.append((at, replace(mentions[at], **own, **labels)))
        return kept

    def _decide(
        self, links: Links | None, clusters: int, threshold: float, least: float = _WORTH_SHOWING
    ) -> list[Chain]:
        """The link of each cluster, and the runners-up whose probability is at `least` that."""
        if links is None or not self.network.labels.has_links:
            return [Chain(id) for id in range(clusters)]
        probabilities, cluster = links.scores.exp(), links.candidates.cluster
        shown = where_true((rank_in_group(probabilities, cluster) <= RUNNERS_UP) & (probabilities >= least))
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
    return Chain(id, score=round(nil, 4), candidates=options[:RUNNERS_UP])
