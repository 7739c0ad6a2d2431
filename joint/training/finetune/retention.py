"""Fine-tuning that keeps what the model knew.

Users' data marks what they care for, and is silent on the rest. Taken at its word, it would teach that other names
are no mentions, and that every name has a row. So the starting model says what the silence may hide, and the parts
that the data has nothing to teach are left as they are.
"""

from dataclasses import dataclass, replace

from torch import nn

from joint.document import Chain, Document, Layer, Mention, chain_numbers
from joint.inference.predictor import predict
from joint.kb.store import EntityStore
from joint.model.labels import coverage_of
from joint.model.network import Network
from joint.review.checked import fitting_beside
from joint.votes.alignment import head_of

_LEAST_MARKED = 0.5  # of the mentions that the starting model finds, in a document that marks them all


@dataclass
class Retention:
    start: Network
    kb: EntityStore

    def for_scoring(self, document: Document) -> Document:
        return self._with_true_layers(document, self._found(document))

    def for_training(self, document: Document) -> Document:
        found = self._found(document)
        document = self._with_true_layers(document, found)
        if coverage_of(document) == self.start.labels.coverage:
            return document
        if Layer.TYPES in document.layers:
            return _completed(document, found)
        # Whoever marks a table's rows marks them all. A reviewer does not, and nor does an encyclopedia's editor.
        if Layer.REVIEWED in document.layers or self.kb.link != "all":
            return _with_possible_entities(document, found)
        return _with_strangers(document, found)

    def _found(self, document: Document) -> Document:
        return predict(self.start, self.kb, document.unannotated(), link="all").joint()

    def _with_true_layers(self, document: Document, found: Document) -> Document:
        claims_all = coverage_of(document) == "all"
        if claims_all and len(document.mentions) < _LEAST_MARKED * len(found.mentions):
            return replace(document, layers=document.layers | {Layer.PARTIAL})
        return document


def _completed(document: Document, found: Document) -> Document:
    """With the other mentions and their old types, or everything would get the new ones. They keep their chains."""
    marked = [replace(m, chain=number) for m, number in zip(document.mentions, chain_numbers(document), strict=True)]
    marked_at = {offset: mention for mention in marked for offset in range(*mention.span)}
    twins = [(own, m.chain or 0) for m in found.mentions if (own := marked_at.get(head_of(m)[0]))]
    chains = {chain.id: len(marked) + chain.id for chain in found.chains}
    if Layer.CHAINS in document.layers:  # the found chains join the marked ones
        chains |= {found_chain: own.chain or 0 for own, found_chain in twins}
    else:  # the marked mentions join the found chains
        for own, found_chain in twins:
            own.chain = chains[found_chain]
    added = [
        Mention(m.start, m.end, type=m.type, chain=chains[m.chain or 0], kind=m.kind, head=m.head)
        for m in fitting_beside(document, found.mentions)
        if head_of(m)[0] not in marked_at
    ]
    entities = {mention.chain: mention.entity for mention in marked if mention.entity}
    added = [replace(mention, entity=entities.get(mention.chain)) for mention in added]
    layers = document.layers - {Layer.PARTIAL, Layer.NAMES_ONLY} | (found.layers & {Layer.SINGLETONS, Layer.CHAINS})
    return replace(document, mentions=[*marked, *added], chains=[], layers=layers)


def _with_strangers(document: Document, found: Document) -> Document:
    """The names that it leaves unmarked, as NIL. Else every mention that a step is given would have a row."""
    if Layer.LINKS not in document.layers or Layer.NAMES_ONLY in document.layers:
        return document  # it has no links to teach, or marks its strangers itself
    taken = {offset for mention in document.mentions for offset in range(*mention.span)}
    known = {mention.chain for mention in found.mentions if head_of(mention)[0] in taken}
    first, strangers = _first_free_chain(document), []
    for mention in sorted(found.mentions, key=lambda mention: len(mention.text)):
        if mention.kind == "name" and mention.chain not in known and taken.isdisjoint(range(*mention.span)):
            chain = first + (mention.chain or 0) if Layer.CHAINS in document.layers else None
            strangers.append(Mention(*mention.span, chain=chain))
            taken.update(range(*mention.span))
    return replace(document, mentions=[*document.mentions, *strangers])


def _with_possible_entities(document: Document, found: Document) -> Document:
    """As chains with no mentions: linking an unmarked span to one of them is neither right nor wrong."""
    entities = dict.fromkeys(chain.entity for chain in found.chains if chain.entity)
    numbered = enumerate(entities, _first_free_chain(document))
    return replace(document, chains=[Chain(number, entity) for number, entity in numbered])


def _first_free_chain(document: Document) -> int:
    return 1 + max((mention.chain or 0 for mention in document.mentions), default=0)


def chaining_parts(network: Network) -> list[nn.Module]:
    parts = network.antecedent_scorer, network.chain_decoder, network.attributor
    return [part for part in parts if part is not None]
