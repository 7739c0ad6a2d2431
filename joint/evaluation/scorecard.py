"""Every metric, fed with pairs of Documents by the rules in docs/evaluation.md."""

from dataclasses import replace
from typing import Any

from torch import nn

from joint.document import Document, Layer, Mention
from joint.evaluation.calibration import Calibration
from joint.evaluation.candidates import CandidateRecall
from joint.evaluation.coreference import LEA, MUC, BCubed, CEAFe
from joint.evaluation.counts import MatchF1
from joint.evaluation.protocols import AnswerKey, Resolver, answer_key
from joint.evaluation.slot_errors import SlotErrorRate
from joint.extended.levels import LEVELS, levels
from joint.extended.slots import slots_of

_CLUSTER_METRICS = {"muc": MUC, "b_cubed": BCubed, "ceaf_e": CEAFe, "lea": LEA}
_MATCHES = ("mention", "typed_mention", "link", "named_link", "gold_mention_link", "gold_mention_named_link")
_NO_SINGLETONS = "_no_singletons"
CANDIDATE_SOURCES = ("aliases", "faiss", "unpooled", "members", "pooled")


class Scorecard(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.metrics = nn.ModuleDict(
            {name: MatchF1() for name in _MATCHES}
            | {name + tail: cls() for tail in ("", _NO_SINGLETONS) for name, cls in _CLUSTER_METRICS.items()}
            | {name: MatchF1() for name in LEVELS}
            | {"slot": SlotErrorRate(), "calibration": Calibration(), "gold_mention_calibration": Calibration()}
            | {f"candidates_{source}": CandidateRecall() for source in CANDIDATE_SOURCES}
        )

    def update(self, name: str, *arguments: object) -> None:
        self.metrics[name].update(*arguments)  # type: ignore[operator]

    def add_structure(self, predicted: Document, key: AnswerKey) -> None:
        """Score mentions and chains, where the gold annotates them."""
        gold = key.gold
        ours = _in_scope(predicted, gold)
        verdict = key.judge_spans(replace(predicted, mentions=ours))
        self.update("mention", len(verdict.found), len(verdict.false), len(verdict.missed))
        if Layer.TYPES in gold.layers & predicted.layers:
            typed, right = ({(m.span, m.type) for m in mentions} for mentions in (ours, gold.mentions))
            self.update("typed_mention", len(typed & right), len(typed - right), len(right - typed))
        if Layer.STRUCTURE in gold.layers & predicted.layers:
            self.update("slot", slots_of(predicted), slots_of(gold))
            for name, found, wanted in zip(LEVELS, levels(predicted), levels(gold), strict=True):
                self.update(name, len(found & wanted), len(found - wanted), len(wanted - found))
        if Layer.CHAINS in gold.layers & predicted.layers:
            scope = {m.span for m in ours}
            sides = (
                [[m.span for m in cluster if m.span in scope] for cluster in predicted.clusters()],
                [[m.span for m in cluster] for cluster in gold.clusters()],
            )
            for name in _CLUSTER_METRICS:
                if Layer.SINGLETONS in gold.layers:
                    self.update(name, *sides)
                self.update(name + _NO_SINGLETONS, *([c for c in side if len(c) > 1] for side in sides))

    def add_links(self, predicted: Document, key: AnswerKey, prefix: str = "") -> None:
        gold = key.gold
        if Layer.LINKS not in gold.layers:
            return
        verdict = key.judge(replace(predicted, mentions=_in_scope(predicted, gold)))
        outcomes = verdict.found, verdict.false, verdict.missed
        self.update(prefix + "link", *map(len, outcomes))
        right, judged = set(verdict.found), {*verdict.found, *verdict.false}
        scores = {key.normal(m.span): m.score for m in predicted.mentions if m.entity and m.score is not None}
        if all(0 <= score <= 1 for score in scores.values()):  # another linker's may be no probabilities
            self.update(prefix + "calibration", [(scores[span], span in right) for span in judged & scores.keys()])
        if any(m.kind for m in gold.mentions):
            kinds = {m.span: m.kind for m in (*predicted.mentions, *gold.mentions)}
            self.update(prefix + "named_link", *(sum(kinds[s] == "name" for s in spans) for spans in outcomes))

    def compute(self) -> dict[str, float]:
        """`<metric>_<precision|recall|f1>`, as fractions, for the metrics that had something to score."""
        scores: dict[str, float] = {}
        for name, metric in self.metrics.items():
            with metric.sync_context(should_sync=True):  # type: ignore[operator]
                is_used = bool(metric.counts.any())  # type: ignore[operator]
            if is_used:
                scores |= {f"{name}_{part}": float(v) for part, v in metric.compute().items()}  # type: ignore[operator]
        for tail in ("", _NO_SINGLETONS):
            if f"b_cubed{tail}_f1" in scores:
                parts = [scores.get(f"{name}{tail}_f1", 0) for name in ("muc", "b_cubed", "ceaf_e")]
                scores[f"conll{tail}_f1"] = sum(parts) / 3
        return scores

    def reset(self) -> None:
        for metric in self.metrics.values():
            metric.reset()  # type: ignore[operator]


def _in_scope(predicted: Document, gold: Document) -> list[Mention]:
    """The predicted mentions of the sorts that the gold marks. The others are neither right nor wrong."""
    clusters, marked = predicted.clusters(), {m.span for m in gold.mentions}
    if Layer.CHAINS in gold.layers and Layer.SINGLETONS not in gold.layers:
        clusters = [cluster for cluster in clusters if len(cluster) > 1]
    mentions = [mention for cluster in clusters for mention in cluster]
    if Layer.PARTIAL in gold.layers:
        return [m for m in mentions if m.span in marked]
    if Layer.NAMES_ONLY in gold.layers - predicted.layers:
        mentions = [m for m in mentions if m.kind in ("name", None) or m.span in marked]
    return mentions


def score_predictions(predicted: list[Document], gold: list[Document], resolve: Resolver = str) -> dict[str, Any]:
    """Of documents that are paired up already."""
    scorecard = Scorecard()
    for found, expected in zip(predicted, gold, strict=True):
        key = answer_key(expected, resolve)
        scorecard.add_structure(found, key)
        scorecard.add_links(found, key)
    return report(scorecard, gold)


def report(scorecard: Scorecard, gold: list[Document]) -> dict[str, Any]:
    protocol = " and ".join(sorted({answer_key(document).protocol for document in gold}))
    return {"protocol": protocol, "documents": len(gold), **scorecard.compute()}
