"""The study of Labat and Aufrant (TALN 2024), with intervals and paired tests, as tables."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from joint.document import KINDS
from joint.evaluation.bootstrap import Bootstrap, Estimate, Measure, measure
from joint.study.cases import CEILING, ORACLE, Case
from joint.study.changes import CONFIGURATIONS, Change, find_changes
from joint.votes.alignment import MATCHINGS
from joint.votes.voting import VOTES

Cell = str | int | float | Estimate | None
_MEASURES: tuple[Measure, ...] = ("precision", "recall", "f1")
_SUBSETS = (
    "",
    "R",
    "L",
    "C",
    "C(ref)",
    "R+L",
    "R+C",
    "L+C",
    "R+L+C",
    "C+C(ref)",
    "L+C(ref)",
    *KINDS,
    "name+C",
)
_SCORES = {"m": "F1ᵐ", "e": "F1ᵉ", "m+e": "F1ᵐ⁺ᵉ"}


@dataclass
class Table:
    title: str
    columns: list[str]
    rows: list[list[Cell]]


class Study:
    def __init__(self, cases: list[Case], seen: Collection[str] | None = None, nil_votes: bool = False) -> None:
        for case in cases:
            case.prepare(seen, nil_votes)
        self.cases, self.bootstrap = cases, Bootstrap(len(cases))
        self.protocol = " and ".join(sorted({case.key.protocol for case in cases}))
        self.subsets = (*_SUBSETS, *(() if seen is None else ("seen", "unseen")))
        self.oracles = [name for name in (ORACLE, CEILING) if name in cases[0].on_gold.outputs]
        self.strategies = [name for name in cases[0].on_gold.outputs if name not in self.oracles]
        self.changes: dict[str, list[Change]] = {
            strategy: [change for case in cases for change in find_changes(case, strategy)]
            for strategy in self.strategies
            if strategy != "independent"
        }

    def tables(self) -> dict[str, Table]:
        return {
            "recall": self._recall(),
            "quintiles": self._quintiles(),
            "oracle": self._oracle(),
            "strategies": self._strategies(),
            "tests": self._tests(),
            "configurations": self._configurations(),
            "reach": self._reach(),
            "subsets": self._all_subsets(),
        }

    def counts(self, score: str, strategy: str, subset: str) -> np.ndarray:
        """[documents, 3]. A subset such as `R+C` is an intersection."""
        return np.array([case.counts(score, strategy, subset.split("+") if subset else ()) for case in self.cases])

    def _estimate(self, score: str, strategy: str, subset: str, name: Measure = "f1") -> Estimate | None:
        counts = self.counts(score, strategy, subset)
        return self.bootstrap.estimate(counts, name) if counts.any() else None

    def _full_row(self, score: str, strategy: str, subset: str) -> list[Cell]:
        found, _, missed = self.counts(score, strategy, subset).sum(0)
        return [int(found + missed), *(self._estimate(score, strategy, subset, name) for name in _MEASURES)]

    def _recall(self) -> Table:
        rows: list[list[Cell]] = [
            [strategy, *(self._estimate("m+e", strategy, subset, "recall") for subset in ("", "C", "C(ref)"))]
            for strategy in self.strategies
        ]
        return Table("Recall of links, end to end", ["strategy", "all", "C", "C(ref)"], rows)

    def _quintiles(self) -> Table:
        rows: list[list[Cell]] = [
            [strategy, f"Q{number}", *self._full_row("e", strategy, f"Q{number}")]
            for strategy in self.strategies
            for number in range(1, 6)
        ]
        return Table("F1ᵉ by place in the gold chain", ["strategy", "quintile", "references", *_MEASURES], rows)

    def _oracle(self) -> Table:
        rows: list[list[Cell]] = [
            [name, *(self._estimate("e", name, subset) for subset in ("R", "R+C", "name+C"))]
            for name in ("independent", *self.oracles)
        ]
        return Table("F1ᵉ with and without the oracle", ["strategy", "R", "R+C", "name+C"], rows)

    def _strategies(self) -> Table:
        rows: list[list[Cell]] = []
        for strategy in self.strategies:
            changes = self.changes.get(strategy, [])
            degraded = sum(change.configuration is None for change in changes)
            scores = [self._estimate("e", strategy, subset) for subset in ("", "C", "name+C")]
            rows.append([strategy, *scores, degraded, len(changes) - degraded])
        return Table("F1ᵉ by strategy", ["strategy", "all", "C", "name+C", "degradations", "corrections"], rows)

    def _tests(self) -> Table:
        pairs = [(strategy, "independent") for strategy in self.changes]
        if "joint" in self.strategies:
            pairs.append(("joint", max(VOTES, key=lambda v: float(measure(self.counts("e", v, "").sum(0), "f1")))))
        rows: list[list[Cell]] = [
            [
                ours,
                other,
                subset or "all",
                *self.bootstrap.compare(*(self.counts("e", s, subset) for s in (ours, other))),
            ]
            for ours, other in pairs
            for subset in ("", "C", "name+C")
        ]
        return Table("Gains in F1ᵉ, paired by document", ["strategy", "against", "subset", "gain", "p"], rows)

    def _configurations(self) -> Table:
        rows: list[list[Cell]] = []
        for strategy, changes in self.changes.items():
            tally = Counter(change.configuration for change in changes)
            rows.append([strategy, *(tally[name] for name in CONFIGURATIONS)])
        return Table("Corrections by configuration", ["strategy", *CONFIGURATIONS], rows)

    def _reach(self) -> Table:
        rows: list[list[Cell]] = []
        for matching in MATCHINGS:
            counts = []
            for case in self.cases:
                verdict = case.verdict("m+e", "independent")
                references = {*verdict.found, *verdict.missed}
                chained = case.end_to_end.chained([m.span for m in case.key.gold.mentions], matching)
                reached = len(references & set(map(case.key.normal, chained)))
                counts.append([reached, 0, len(references) - reached])
            rows.append([matching, self.bootstrap.estimate(np.array(counts), "recall")])
        return Table("Share of the linked reference mentions that chains reach", ["matching", "share"], rows)

    def _all_subsets(self) -> Table:
        rows: list[list[Cell]] = [
            [label, strategy, subset or "all", *self._full_row(score, strategy, subset)]
            for score, label in _SCORES.items()
            for strategy in (["independent"] if score == "m" else self.strategies)
            for subset in self.subsets
        ]
        return Table("Every score on every subset", ["score", "strategy", "subset", "references", *_MEASURES], rows)
