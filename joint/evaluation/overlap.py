"""Links scored by overlap, for corpora that cut their spans in another way than the model does."""

from collections.abc import Callable

from joint.document import Document, Mention, is_scored
from joint.evaluation.protocols import Resolver


def count_by_overlap(
    predicted: Document, gold: Document, resolve: Resolver = str, is_wanted: Callable[[Mention], bool] = lambda _: True
) -> tuple[int, int, int]:
    """Gold links found, false links, and gold links missed. A link finds each gold link to its entity that it overlaps.

    A link that finds none is false, unless it overlaps a gold mention that is not wanted or not scored.
    """
    links = [(m, resolve(m.entity) or m.entity) for m in predicted.mentions if m.entity]
    answers = [
        (m, id) for m in gold.mentions if is_scored(m, gold) and is_wanted(m) and m.entity and (id := resolve(m.entity))
    ]
    left_out = [m for m in gold.mentions if not (is_scored(m, gold) and is_wanted(m))]

    def is_among(mention: Mention, entity: str, others: list[tuple[Mention, str]]) -> bool:
        return any(entity == id and _overlap(mention, other) for other, id in others)

    found = sum(is_among(m, id, links) for m, id in answers)
    false = sum(not is_among(m, id, answers) and not any(_overlap(m, other) for other in left_out) for m, id in links)
    return found, false, len(answers) - found


def _overlap(a: Mention, b: Mention) -> bool:
    return a.start < b.end and b.start < a.end
