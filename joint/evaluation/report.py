"""What `joint evaluate` reports: a system's scores, the dictionary's, and their intervals."""

from array import array
from typing import Any

import numpy as np

from joint.document import Document, Layer
from joint.evaluation.bootstrap import interval, resampled_sums
from joint.evaluation.dictionary import Dictionary
from joint.evaluation.protocols import AnswerKey, answer_key
from joint.evaluation.scorecard import CONLL_METRICS, LINK_METRICS, Scorecard
from joint.kb.store import EntityStore
from joint.review.checked import as_gold

DICTIONARY = "dictionary_"
_MATCHES = ("mention", *LINK_METRICS, *(DICTIONARY + name for name in LINK_METRICS))
_AVERAGED: dict[str, tuple[str, ...]] = {**{name: (name,) for name in _MATCHES}, **CONLL_METRICS}
"""The scores that get an interval, and the metrics whose mean F1 each one is."""
_METRICS = [metric for metrics in _AVERAGED.values() for metric in metrics]


class Report:
    """Score a document on `system`, then call `close_document`. Without a KB there is no dictionary."""

    def __init__(self, kb: EntityStore | None, link: str | None = None) -> None:
        self.system, self._baseline = Scorecard(), Scorecard()
        self._dictionary, self._link = None if kb is None else Dictionary(kb), link
        self._protocols: set[str] = set()
        self._gold_links = self._known_links = 0
        self._running_totals = array("d")  # [documents, metrics, 4]

    def add_dictionary(self, key: AnswerKey, is_given_spans: bool, prefix: str = "") -> None:
        if self._dictionary is None or Layer.LINKS not in key.gold.layers:
            return
        run = self._dictionary.link_mentions if is_given_spans else self._dictionary.link_text
        predicted = run(key.gold, self._link or self._dictionary.kb.link_for(key.gold))
        self._baseline.add_links(predicted, key, prefix)

    def close_document(self, key: AnswerKey) -> None:
        self._protocols.add(key.protocol)
        entities = [mention.entity for mention in key.gold.mentions if mention.entity]
        self._gold_links += len(entities)
        self._known_links += sum(key.resolve(entity) is not None for entity in entities)
        for name in _METRICS:
            scorecard = self._baseline if name.startswith(DICTIONARY) else self.system
            self._running_totals.extend(scorecard.totals(name.removeprefix(DICTIONARY)))

    def compute(self) -> dict[str, Any]:
        totals = np.asarray(self._running_totals).reshape(-1, len(_METRICS), 4)
        scores = self.system.compute() | {DICTIONARY + key: value for key, value in self._baseline.compute().items()}
        compared = [name for name in LINK_METRICS if {f"{name}_f1", f"{DICTIONARY}{name}_f1"} <= scores.keys()]
        scores |= {f"{name}_f1_gain": scores[f"{name}_f1"] - scores[f"{DICTIONARY}{name}_f1"] for name in compared}
        if len(totals) > 1:
            for key, samples in _resampled_scores(np.diff(totals, axis=0, prepend=0)).items():
                if key in scores:
                    scores[f"{key}_low"], scores[f"{key}_high"] = interval(samples)
        if self._dictionary and self._gold_links:
            scores |= {"gold_links": self._gold_links, "gold_links_outside_kb": self._gold_links - self._known_links}
        return {"protocol": " and ".join(sorted(self._protocols)), "documents": len(totals), **scores}


def _resampled_scores(counts: np.ndarray) -> dict[str, np.ndarray]:
    """From [documents, metrics, 4] counts. All share their resamples, which pairs the gains."""
    sums = resampled_sums(counts)
    precision, recall = (sums[..., ::2] / np.maximum(sums[..., 1::2], 1e-9)).T
    f1 = dict(zip(_METRICS, 2 * precision * recall / np.maximum(precision + recall, 1e-9), strict=True))
    scores = {f"{name}_f1": np.mean([f1[metric] for metric in metrics], 0) for name, metrics in _AVERAGED.items()}
    return scores | {f"{name}_f1_gain": f1[name] - f1[DICTIONARY + name] for name in LINK_METRICS}


def score_predictions(
    predicted: list[Document], gold: list[Document], kb: EntityStore | None = None, link: str | None = None
) -> dict[str, Any]:
    """Of documents that are paired up already. With a KB, links are scored InKB and through its redirects."""
    report, pairs = Report(kb, link), list(zip(predicted, as_gold(gold), strict=True))
    # Predictions on exactly the gold's spans were given them, and so is the dictionary.
    is_given_spans = all({m.span for m in a.mentions} == {m.span for m in b.mentions} for a, b in pairs)
    for found, expected in pairs:
        key = answer_key(expected, str if kb is None else kb.resolve)
        report.system.add_structure(found, key)
        report.system.add_links(found, key)
        report.add_dictionary(key, is_given_spans)
        report.close_document(key)
    return report.compute()
