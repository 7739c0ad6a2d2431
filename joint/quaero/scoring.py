"""The report of `joint ser`."""

from collections import Counter
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from joint.formats.taxonomy import family_of
from joint.quaero.pairing import CORRECT, Costs, exact_matches, overlapping, pair_slots
from joint.quaero.slots import Slot


def score_slots(references: list[Slot], hypotheses: list[Slot], costs: Costs, beta: float = 1) -> dict[str, Any]:
    """The slot error rate, strict precision, recall and F-β, and the errors. With no reference, `ser` is None."""
    batches = list(overlapping(references, hypotheses))

    def measures(found: int, wanted: int, given: int) -> dict[str, float]:
        f = (1 + beta**2) * found / (beta**2 * wanted + given) if found else 0
        counts = {"tp": found, "fp": given - found, "fn": wanted - found}
        return counts | {"precision": found / max(given, 1), "recall": found / max(wanted, 1), "f": f}

    def by(label: Callable[[str], str]) -> dict[str, dict[str, float]]:
        found = Counter(exact_matches(batches, label))
        wanted, given = (Counter(label(slot.type) for slot in side) for side in (references, hypotheses))
        return {name: measures(found[name], wanted[name], given[name]) for name in sorted(wanted | given)}

    def shown(slot: Slot | None) -> dict[str, Any] | None:
        return {"type": slot.type, "text": slot.text, "position": slot.start} if slot else None

    pairs, subtypes = pair_slots(batches, costs), by(str)
    outcomes = Counter(pair.outcome for pair in pairs)
    cost = sum(costs.of(outcome) * count for outcome, count in outcomes.items())
    return {
        "ser": cost / len(references) if references else None,
        "cost": cost,
        "references": len(references),
        "hypotheses": len(hypotheses),
        "counts": {outcome: outcomes[outcome] for outcome in (CORRECT, *asdict(costs))},
        "beta": beta,
        **measures(int(sum(row["tp"] for row in subtypes.values())), len(references), len(hypotheses)),
        "by_type": by(family_of),
        "by_subtype": subtypes,
        "errors": [
            {"error": pair.outcome, "reference": shown(pair.reference), "hypothesis": shown(pair.hypothesis)}
            for pair in pairs
            if pair.outcome != CORRECT
        ],
    }
