"""What a person has checked in a document, and how it outlasts a new prediction.

A `confirmed` mention has a checked link and chain, a `placed` one a checked chain alone, and a rejected span is no
mention. All else in a reviewed document is the model's own output, which is neither gold nor worth keeping.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, replace

from joint.document import Candidate, Chain, Document, Layer, Mention, Span, link_of
from joint.errors import JointError

RUNNERS_UP = 4


def is_checked(mention: Mention) -> bool:
    return mention.confirmed or mention.placed


def is_only_added(mention: Mention) -> bool:
    """A person has marked its words, and has said nothing of its chain."""
    return mention.added and not mention.confirmed


def checked_chains(document: Document) -> list[int | None]:
    """For each checked mention a number: alike ones belong together, and unlike ones apart."""
    confirmed = {m.chain: m.entity for m in document.mentions if m.confirmed and m.chain is not None}
    numbers: dict[Hashable, int] = {}

    def number_of(mention: Mention) -> int:
        entity = mention.entity if mention.confirmed else confirmed.get(mention.chain)  # type: ignore[arg-type]
        key = entity or (mention.span if mention.chain is None or is_only_added(mention) else mention.chain)
        return numbers.setdefault(key, len(numbers))

    return [number_of(mention) if is_checked(mention) else None for mention in document.mentions]


@dataclass
class Corrections:
    """A person's corrections to one document."""

    chains: dict[Span, int]  # the number of each checked mention's chain
    links: dict[Span, tuple[str | None, str | None]]  # each confirmed mention's entity, and its name
    rejected: set[Span]
    redirects: dict[str | None, str | None]  # from an id that was confirmed, to the entity that it was merged into

    @classmethod
    def of(cls, document: Document) -> "Corrections":
        numbered = zip(document.mentions, checked_chains(document), strict=True)
        chains = {mention.span: number for mention, number in numbered if number is not None}
        links = {mention.span: (mention.entity, mention.name) for mention in document.mentions if mention.confirmed}
        redirects = {m.redirected_from: m.entity for m in document.mentions if m.redirected_from}
        return cls(chains, links, set(document.rejected_spans), redirects)  # type: ignore[arg-type]

    def __bool__(self) -> bool:
        return bool(self.chains or self.rejected)

    def are_kept_in(self, other: "Corrections") -> bool:
        """A link is kept if its id is, or its name, since a KB may have renamed the entity or redirected the id."""
        if self.rejected - other.rejected or self.chains.keys() - other.chains or self.links.keys() - other.links:
            return False
        current = {span: other.redirects.get(entity, entity) for span, (entity, _) in self.links.items()}
        merged = {self.chains[span]: entity for span, entity in current.items() if entity in other.redirects.values()}
        pairs = {(merged.get(number, number), other.chains[span]) for span, number in self.chains.items()}
        are_chained_alike = len(pairs) == len({own for own, _ in pairs}) == len({theirs for _, theirs in pairs})
        return are_chained_alike and all(
            other.links[span][0] in (entity, current[span]) or (name is not None and name == other.links[span][1])
            for span, (entity, name) in self.links.items()
        )


def only_checked(document: Document) -> Document:
    """A reviewed document as partial gold; any other as it is. A placed mention's link is `unverified`."""
    if Layer.REVIEWED not in document.layers:
        return document
    mentions = [
        replace(m, chain=chain, alone=None, extra=m.extra if m.confirmed else m.extra | {"unverified": True})
        for m, chain in zip(document.mentions, checked_chains(document), strict=True)
        if chain is not None
    ]
    layers = frozenset({Layer.MENTIONS, Layer.SINGLETONS, Layer.PARTIAL, Layer.REVIEWED, Layer.CHAINS, Layer.LINKS})
    return replace(document, mentions=mentions, chains=[], components=[], quotes=[], layers=layers)


def has_gold(document: Document) -> bool:
    """False if it is the outcome of `only_checked`, and nothing in it was."""
    return Layer.REVIEWED not in document.layers or bool(document.mentions or document.rejected_spans)


def as_gold(documents: Iterable[Document]) -> list[Document]:
    gold = list(map(only_checked, documents))
    if gold and not any(map(has_gold, gold)):
        raise JointError("nothing in the gold has been checked; confirm some links with `joint review`")
    return gold


def with_found(checked: Document, found: Document) -> Document:
    """Return the checked document, with the found mentions that fit beside its own."""
    added = [Mention(*mention.span) for mention in fitting_beside(checked, found.mentions)]
    mentions = sorted([*checked.mentions, *added], key=lambda mention: (mention.start, -mention.end))
    return replace(checked, mentions=mentions, layers=frozenset({Layer.MENTIONS, Layer.REVIEWED}))


def fitting_beside(document: Document, others: list[Mention]) -> list[Mention]:
    """Those that the document neither has nor rejects, and that cross none of its own."""
    taken, inside = {*document.rejected_spans, *(m.span for m in document.mentions)}, defaultdict[int, list[Span]](list)
    for mention in document.mentions:
        for offset in range(mention.start + 1, mention.end):
            inside[offset].append(mention.span)

    def crosses(start: int, end: int) -> bool:
        return any(last < end for _, last in inside[start]) or any(first > start for first, _ in inside[end])

    return [other for other in others if other.span not in taken and not crosses(*other.span)]


def relinked(chain: Chain, link: Candidate | None) -> Chain:
    """The chain with a person's link. The model's becomes a runner-up."""
    former = Candidate(**link_of(replace(chain, score=chain.score or 0.0)), found_by=chain.found_by)
    options = [option for option in (former, *chain.candidates) if option.entity]
    chosen = next((option for option in options if link and option.entity == link.entity), None)
    own = link_of(replace(link, score=1.0) if link else Chain(chain.id, score=1.0))
    return replace(
        chain,
        **own,
        found_by=chosen.found_by if chosen else [],
        description=chain.description if link and link.entity == chain.entity else None,
        candidates=[option for option in options if option is not chosen][:RUNNERS_UP],
        members=[] if link else chain.members,
    )


def with_confirmed_links(predicted: Document, confirmed: Mapping[Span, Candidate | None], spreads: bool) -> Document:
    """Give each confirmed mention its link back, and with `spreads` the rest of its chain too."""
    links = {m.chain: confirmed[m.span] for m in predicted.mentions if m.confirmed}
    chains = {chain.id: relinked(chain, links[chain.id]) if chain.id in links else chain for chain in predicted.chains}

    def linked(mention: Mention) -> Mention:
        if mention.chain not in links or not (spreads or mention.confirmed):
            return mention
        score = 1.0 if mention.confirmed else mention.chain_score  # its link is as sure as its place in the chain
        return replace(mention, **link_of(replace(chains[mention.chain or 0], score=score)))

    return replace(predicted, mentions=list(map(linked, predicted.mentions)), chains=list(chains.values()))
