"""Votes over the links that a chain's mentions got alone (Labat and Aufrant, TALN 2024)."""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

from joint.document import Candidate, Chain, Document, Mention, link_of

Weight = Callable[[Mention, int, int], float]
"""Of a mention, its position in the chain (from 1) and the chain's size."""

VOTES: dict[str, Weight] = {
    "vote": lambda mention, position, size: 1,
    "vote-length": lambda mention, position, size: len(mention.text.split()),
    "vote-position": lambda mention, position, size: 1.5 if position <= size // 2 else 1,
    "vote-confidence": lambda mention, position, size: 1 if mention.score is None else mention.score,
}


def tally(cluster: list[Mention], strategy: str, nil_votes: bool = False) -> dict[str | None, float]:
    """The weight behind each entity, in the order in which they were first predicted."""
    weights: dict[str | None, float] = defaultdict(float)
    for position, mention in enumerate(cluster, 1):
        if mention.entity is not None or nil_votes:
            weights[mention.entity] += VOTES[strategy](mention, position, len(cluster))
    return weights


def leaders(weights: dict[str | None, float]) -> list[str | None]:
    top = max(weights.values(), default=0)
    return [entity for entity, weight in weights.items() if math.isclose(weight, top)]


def vote(document: Document, strategy: str, nil_votes: bool = False) -> Document:
    """Give each mention its chain's winner. A tie goes to its own link if that leads, else to the earliest.

    An entity's score is the best that any mention of the chain gave it.
    """
    chains = {chain.id: chain for chain in document.chains}
    voted: dict[int, Mention] = {}
    for cluster in document.clusters():
        weights = tally(cluster, strategy, nil_votes)
        if len(cluster) == 1 or not weights:
            continue
        leading = leaders(weights)
        surest = {m.entity: m for m in sorted(cluster, key=lambda m: m.score or 0)}
        for mention in cluster:
            entity = mention.entity if mention.entity in leading else leading[0]
            if mention.confirmed or (entity and mention.candidates is not None and entity not in mention.candidates):
                continue
            voted[id(mention)] = replace(mention, **link_of(surest[entity]))
        winner, chain = leading[0], cluster[0].chain
        assert chain is not None
        beaten = [e for e in sorted(weights, key=lambda e: -weights[e]) if e is not None and e != winner]
        runners_up = [Candidate(**link_of(replace(surest[e], score=surest[e].score or 0))) for e in beaten]
        chains[chain] = Chain(chain, **link_of(surest[winner]), candidates=runners_up)
    mentions = [voted.get(id(mention), mention) for mention in document.mentions]
    return replace(document, mentions=mentions, chains=list(chains.values()))
