"""Every metric, fed with pairs of Documents by the rules in docs/evaluation.md."""

from collections.abc import Callable

from torch import nn

from joint.document import Document, Layer, Mention, Span
from joint.metrics.candidates import CandidateRecall
from joint.metrics.coreference import LEA, MUC, BCubed, CEAFe
from joint.metrics.counts import SetF1

_CLUSTER_METRICS = {"muc": MUC, "b_cubed": BCubed, "ceaf_e": CEAFe, "lea": LEA}
_SETS = ("mention", "typed_mention", "link", "named_link", "gold_mention_link", "gold_mention_named_link")
_NO_SINGLETONS = "_no_singletons"
CANDIDATE_SOURCES = ("aliases", "faiss", "unpooled", "members", "pooled")


class Scorecard(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.metrics = nn.ModuleDict(
            {name: SetF1() for name in _SETS}
            | {name + tail: cls() for tail in ("", _NO_SINGLETONS) for name, cls in _CLUSTER_METRICS.items()}
            | {f"candidates_{source}": CandidateRecall() for source in CANDIDATE_SOURCES}
        )

    def update(self, name: str, predicted: object, gold: object) -> None:
        self.metrics[name].update(predicted, gold)  # type: ignore[operator]

    def add_structure(self, predicted: Document, gold: Document) -> None:
        """Score mentions and chains, where the gold annotates them."""
        if Layer.MENTIONS not in gold.layers:
            return
        ours, theirs = _in_scope(predicted, gold), gold.mentions
        self.update("mention", {m.span for m in ours}, {m.span for m in theirs})
        if Layer.TYPES in gold.layers:
            self.update("typed_mention", {(m.span, m.type) for m in ours}, {(m.span, m.type) for m in theirs})
        if Layer.CHAINS in gold.layers:
            scope = {m.span for m in ours}
            sides = (
                [[m.span for m in cluster if m.span in scope] for cluster in predicted.clusters()],
                [[m.span for m in cluster] for cluster in gold.clusters()],
            )
            for name in _CLUSTER_METRICS:
                if Layer.SINGLETONS in gold.layers:
                    self.update(name, *sides)
                self.update(name + _NO_SINGLETONS, *([c for c in side if len(c) > 1] for side in sides))

    def add_links(
        self, predicted: Document, gold: Document, resolve: Callable[[str], str | None], prefix: str = ""
    ) -> None:
        """Score links. `resolve` gives an entity's id in the KB, or None if the KB lacks it."""
        if Layer.LINKS not in gold.layers:
            return
        ours = {(m.span, resolve(m.entity) or m.entity) for m in _in_scope(predicted, gold) if m.entity}
        theirs = {(m.span, id) for m in gold.mentions if m.entity and (id := resolve(m.entity))}
        self.update(prefix + "link", ours, theirs)
        if any(m.kind for m in gold.mentions):
            kinds: dict[Span, str | None] = {m.span: m.kind for m in (*predicted.mentions, *gold.mentions)}
            named = ({link for link in side if kinds[link[0]] == "name"} for side in (ours, theirs))
            self.update(prefix + "named_link", *named)

    def compute(self) -> dict[str, float]:
        """`<metric>_<precision|recall|f1>`, as fractions, for the metrics that had something to score."""
        scores = {}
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
    if Layer.NAMES_ONLY in gold.layers:
        mentions = [m for m in mentions if m.kind in ("name", None) or m.span in marked]
    return mentions
