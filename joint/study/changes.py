"""The links that a strategy corrects or degrades, against each mention alone."""

from dataclasses import dataclass

from joint.document import Span
from joint.study.cases import Case

EARLIER = "an earlier mention helped"
LATER_FIRST = "a later mention helped the first"
LATER_OTHER = "a later mention helped another"
ONLY_TOGETHER = "every mention alone was wrong"
TO_NIL = "a false link became NIL"
CONFIGURATIONS = (EARLIER, LATER_FIRST, LATER_OTHER, ONLY_TOGETHER, TO_NIL)
_CONTEXT = 60


@dataclass
class Change:
    document: str
    span: Span
    context: str
    gold: str | None
    before: str | None
    after: str | None
    configuration: str | None
    """How the chain corrected it; None for a degradation."""


def find_changes(case: Case, strategy: str) -> list[Change]:
    key, alone = case.key, case.on_gold.outputs["independent"]
    before, after = key.links(alone), key.links(case.on_gold.outputs[strategy])
    changes = []
    for cluster in alone.clusters():
        spans = [key.normal(mention.span) for mention in cluster]
        for position, span in enumerate(spans):
            gold, old, new = key.entities.get(span), before.get(span), after.get(span)
            if span not in key.entities or old == new or gold not in (old, new):
                continue
            helpers = [index for index, other in enumerate(spans) if before.get(other) == gold]
            configuration = _configuration(position, helpers, gold) if new == gold else None
            context = _in_context(key.gold.text, span)
            changes.append(Change(str(key.gold.id), span, context, gold, old, new, configuration))
    return sorted(changes, key=lambda change: change.span)


def _configuration(position: int, helpers: list[int], gold: str | None) -> str:
    if gold is None:
        return TO_NIL
    if not helpers:
        return ONLY_TOGETHER
    if helpers[0] < position:
        return EARLIER
    return LATER_OTHER if position else LATER_FIRST


def _in_context(text: str, span: Span) -> str:
    start, end = span
    return " ".join(f"{text[max(start - _CONTEXT, 0) : start]}⟦{text[start:end]}⟧{text[end : end + _CONTEXT]}".split())
