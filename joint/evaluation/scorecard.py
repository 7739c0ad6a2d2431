"""Every metric, fed with pairs of Documents by the rules in docs/evaluation.md."""

from dataclasses import replace

from torch import nn

from joint.document import Document, Layer, Mention
from joint.evaluation.anchors import at_anchors
from joint.evaluation.calibration import Calibration
from joint.evaluation.candidates import CandidateRecall
from joint.evaluation.coreference import LEA, MUC, BCubed, CEAFe
from joint.evaluation.counts import MatchF1
from joint.evaluation.protocols import AnswerKey
from joint.evaluation.slot_errors import SlotErrorRate
from joint.quaero.levels import LEVELS, levels
from joint.quaero.slots import slots_of

_CLUSTER_METRICS = {"muc": MUC, "b_cubed": BCubed, "ceaf_e": CEAFe, "lea": LEA}
LINK_METRICS = ("link", "named_link", "gold_mention_link", "gold_mention_named_link")
_MATCHES = ("mention", "typed_mention", *LINK_METRICS)
_NO_SINGLETONS = "_no_singletons"
CONLL_METRICS = {f"conll{tail}": (f"muc{tail}", f"b_cubed{tail}", f"ceaf_e{tail}") for tail in ("", _NO_SINGLETONS)}
CANDIDATE_SOURCES = ("aliases", "faiss", "unpooled", "members", "pooled")


class Scorecard(nn.Module):
    def __init__(self, is_shared: bool = False) -> None:
        """Only a shared one sums over the processes of a distributed job. Any other must not wait for them."""
        super().__init__()
        self.metrics = nn.ModuleDict(
            {name: MatchF1() for name in _MATCHES}
            | {name + tail: cls() for tail in ("", _NO_SINGLETONS) for name, cls in _CLUSTER_METRICS.items()}
            | {name: MatchF1() for name in LEVELS}
            | {"slot": SlotErrorRate(), "calibration": Calibration(), "gold_mention_calibration": Calibration()}
            | {f"candidates_{source}": CandidateRecall() for source in CANDIDATE_SOURCES}
        )
        if not is_shared:
            for metric in self.metrics.values():
                metric.distributed_available_fn = lambda: False  # type: ignore[assignment]

    def update(self, name: str, *arguments: object) -> None:
        self.metrics[name].update(*arguments)  # type: ignore[operator]

    def totals(self, name: str) -> list[float]:
        """A metric's counts so far."""
        return self.metrics[name].counts.tolist()  # type: ignore[operator]

    def add_structure(self, predicted: Document, key: AnswerKey) -> None:
        """Score mentions and chains, where the gold annotates them."""
        gold = key.gold
        predicted = at_anchors(predicted, gold)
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
        predicted = at_anchors(predicted, gold)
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
        for name, parts in CONLL_METRICS.items():
            if any(f"{part}_f1" in scores for part in parts):
                scores[f"{name}_f1"] = sum(scores.get(f"{part}_f1", 0) for part in parts) / len(parts)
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
        marked.update(gold.rejected_spans)
        return [m for m in mentions if m.span in marked]
    if Layer.NAMES_ONLY in gold.layers - predicted.layers:
        mentions = [m for m in mentions if m.kind in ("name", None) or m.span in marked]
    return mentions
