"""Improving another linker's output with chains."""

from bisect import bisect_left
from dataclasses import replace
from itertools import accumulate

from joint.analysis.alignment import head_of, kind_of, with_chains, without_possessive
from joint.analysis.votes import VOTES, leaders, tally, vote
from joint.document import Chain, Document, Layer, Mention, Span
from joint.errors import JointError

_DEFINITE = frozenset({"the", "this", "that", "these", "those"})
_LONGEST_DESCRIPTION = 3


def refine(
    links: Document, chains: Document, strategy: str = "vote", matching: str = "head", nil_votes: bool = False
) -> Document:
    """Vote within each chain, and extend its link to its pronouns and descriptions."""
    if strategy not in VOTES:
        raise JointError(f"unknown vote {strategy!r}; choose from {', '.join(VOTES)}")
    chained = with_chains(links, chains, matching)
    winners = {}
    for cluster in chained.clusters():
        leading = leaders(tally(cluster, strategy, nil_votes))
        if cluster[0].chain is not None and leading and leading[0]:
            score = max((m.score for m in cluster if m.entity == leading[0] and m.score is not None), default=None)
            winners[cluster[0].chain] = Chain(cluster[0].chain, leading[0], score)

    mentions = vote(chained, strategy, nil_votes).mentions
    taken = _Coverage([mention.span for mention in mentions if mention.entity])
    known = {mention.span for mention in mentions}
    credit = {"recognized_by": "joint", "linked_by": "joint"}
    for mention in chains.mentions:
        span = without_possessive(mention)
        if (
            mention.chain in winners
            and _refers_back(mention)
            and span not in known
            and not taken.touches(head_of(mention))
        ):
            winner = winners[mention.chain]
            link = {"entity": winner.entity, "score": winner.score, "extra": dict(credit)}
            mentions.append(replace(mention, end=span[1], text="", **link))  # type: ignore[arg-type]
    mentions.sort(key=lambda mention: (mention.start, -mention.end))
    return replace(links, mentions=mentions, chains=list(winners.values()), layers=links.layers | {Layer.CHAINS})


def _refers_back(mention: Mention) -> bool:
    """A pronoun, or a short definite description. "A German politician" says something new instead."""
    words = mention.text.lower().split()
    if kind_of(mention) == "nominal":
        return words[0] in _DEFINITE and len(words) <= _LONGEST_DESCRIPTION
    return kind_of(mention) == "pronoun"


class _Coverage:
    def __init__(self, spans: list[Span]) -> None:
        spans = sorted(spans)
        self.starts = [start for start, _ in spans]
        self.reach = [0, *accumulate((end for _, end in spans), max)]

    def touches(self, span: Span) -> bool:
        return self.reach[bisect_left(self.starts, span[1])] > span[0]
