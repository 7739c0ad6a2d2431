"""Chains that a person has set apart share no link."""

from collections import defaultdict
from dataclasses import replace

from joint.document import Chain, Document, Mention, link_of
from joint.review.checked import is_checked, is_only_added, relinked


def without_shared_links(predicted: Document, reviewed: Document) -> Document:
    """Of the checked chains that want one entity, it goes to those that had it in the review, or else to the surest."""
    had = {m.span: m.entity for m in reviewed.mentions if is_checked(m) and not is_only_added(m)}
    checked = {mention.chain for mention in predicted.mentions if mention.span in had}
    owners, scores = defaultdict[str, set[int | None]](set), defaultdict[str, dict[int | None, float]](dict)
    for mention in predicted.mentions:
        if owned := mention.entity if mention.confirmed else had.get(mention.span):
            owners[owned].add(mention.chain)
        if mention.entity and mention.chain in checked:
            own = scores[mention.entity]
            own[mention.chain] = max(own.get(mention.chain, 0), mention.score or 0)
    lost = {
        (chain, entity)
        for entity, own in scores.items()
        for chain in own.keys() - (owners[entity] or {max(own, key=own.__getitem__)})
    }
    if not lost:
        return predicted
    mentions = [_unlinked(m) if (m.chain, m.entity) in lost else m for m in predicted.mentions]
    chains = [_unlinked_chain(chain) if (chain.id, chain.entity) in lost else chain for chain in predicted.chains]
    return replace(predicted, mentions=mentions, chains=chains)


def _unlinked(mention: Mention) -> Mention:
    return replace(mention, **link_of(Chain(0)), anchor=None)


def _unlinked_chain(chain: Chain) -> Chain:
    """The model's probabilities are not for this choice, so it has no score. Its link becomes a runner-up."""
    return replace(relinked(chain, None), score=None)
