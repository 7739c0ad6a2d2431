"""Pairing reference and hypothesis slots one to one, among overlapping spans, at the least total cost."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching, min_weight_full_bipartite_matching

from joint.errors import JointError
from joint.quaero.slots import Slot

Batch = tuple[list[Slot], list[Slot], list[tuple[int, int]]]
"""References, hypotheses, and the pairs of them that overlap."""

CORRECT = "correct"
_BATCH = 500  # the solver's time grows with the square of this
_PRECISION = 10_000  # it is only exact on whole numbers


@dataclass(frozen=True)
class Costs:
    deletion: float = 1
    insertion: float = 1
    type: float = 0.5
    boundary: float = 0.5
    type_and_boundary: float = 1

    def __post_init__(self) -> None:
        if not all(0 <= cost <= 1000 for cost in astuple(self)):
            raise JointError("a cost must be between 0 and 1000")

    def of(self, outcome: str) -> float:
        return getattr(self, outcome, 0)


@dataclass(slots=True)
class Pair:
    outcome: str  # CORRECT, or a field of Costs
    reference: Slot | None
    hypothesis: Slot | None


def outcome_of(reference: Slot, hypothesis: Slot) -> str:
    if reference.accepts(hypothesis):
        return CORRECT if reference.type == hypothesis.type else "type"
    return "boundary" if reference.type == hypothesis.type else "type_and_boundary"


def pair_slots(batches: Iterable[Batch], costs: Costs) -> list[Pair]:
    """Every slot, in a pair or alone, in text order. Of equally cheap pairings, that with the most correct wins."""
    pairs = [pair for batch in batches for pair in _solve(*batch, costs)]
    return sorted(pairs, key=lambda pair: (pair.reference or pair.hypothesis).start)  # type: ignore[union-attr]


def exact_matches(batches: Iterable[Batch], label: Callable[[str], str]) -> list[str]:
    """The label of each match in the largest pairing with right boundaries and equal labels."""
    matched = []
    for ours, theirs, edges in batches:
        right = [
            (r, h) for r, h in edges if ours[r].accepts(theirs[h]) and label(ours[r].type) == label(theirs[h].type)
        ]
        if right:
            graph = _sparse([(r, h, 1) for r, h in right], len(ours), len(theirs))
            matched += [label(ours[r].type) for r in maximum_bipartite_matching(graph) if r >= 0]
    return matched


def overlapping(references: Sequence[Slot], hypotheses: Sequence[Slot]) -> Iterator[Batch]:
    """Batches that no overlap joins to another."""
    events = [(*slot.reach, side, slot) for side, slots in enumerate((references, hypotheses)) for slot in slots]
    sides: tuple[list[Slot], list[Slot]] = [], []
    open: list[list[tuple[int, int]]] = [[], []]
    edges: list[tuple[int, int]] = []
    for start, end, side, slot in sorted(events, key=lambda event: event[:2]):
        open = [[(index, until) for index, until in slots if until > start] for slots in open]
        if not any(open) and len(sides[0]) + len(sides[1]) >= _BATCH:
            yield *sides, edges
            sides, edges = ([], []), []
        for index, _ in open[1 - side]:
            reference, hypothesis = (sides[0][index], slot) if side else (slot, sides[1][index])
            overlaps = max(reference.start, hypothesis.start) < min(reference.end, hypothesis.end)
            if overlaps or reference.accepts(hypothesis):
                edges.append((index, len(sides[1])) if side else (len(sides[0]), index))
        open[side].append((len(sides[side]), end))
        sides[side].append(slot)
    yield *sides, edges


def _solve(references: list[Slot], hypotheses: list[Slot], edges: list[tuple[int, int]], costs: Costs) -> list[Pair]:
    """Each reference takes a hypothesis, which saves an insertion, or a column of its own, which is a deletion."""
    count, columns = len(references), len(hypotheses)

    def weight(cost: float, is_correct: bool = False) -> int:
        return round(cost * _PRECISION) * (count + 1) + 2 - is_correct  # never 0, which would be no edge

    outcomes = {(r, h): outcome_of(references[r], hypotheses[h]) for r, h in edges}
    weighted = [(r, h, weight(costs.of(outcome), outcome == CORRECT)) for (r, h), outcome in outcomes.items()]
    weighted += [(r, columns + r, weight(costs.deletion + costs.insertion)) for r in range(count)]
    chosen = min_weight_full_bipartite_matching(_sparse(weighted, count, columns + count))[1].tolist() if count else []
    pairs = [
        Pair(outcomes[r, h], references[r], hypotheses[h]) if h < columns else Pair("deletion", references[r], None)
        for r, h in enumerate(chosen)
    ]
    return pairs + [Pair("insertion", None, hypotheses[h]) for h in sorted(set(range(columns)) - set(chosen))]


def _sparse(entries: list[tuple[int, int, int]], rows: int, columns: int) -> csr_array:
    row, column, value = np.array(entries).T
    return csr_array((value.astype(float), (row.astype(np.int32), column.astype(np.int32))), shape=(rows, columns))
