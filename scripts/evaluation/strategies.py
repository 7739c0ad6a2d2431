"""Every strategy's output from one pass of the network, and a row that sets `joint` beside its baselines."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from joint import Document, KnowledgeBase, Linker
from joint.evaluation.bootstrap import Bootstrap, Estimate, Measure, interval, measure, resampled_sums
from joint.evaluation.dictionary import Dictionary
from joint.inference.predictor import Pass
from joint.inference.strategies import decoder
from joint.votes.voting import VOTES

Outputs = dict[str, list[Document]]
JOINT, DICTIONARY = "joint", "dictionary"
HEADER = (
    "| Corpus | Score | Model | Best vote | Dictionary | Gain over the vote | Calibration error |\n" + "|---" * 7 + "|"
)
_CHARACTERS_AT_ONCE = 20_000


def by_strategy(linker: Linker, documents: list[Document], link: str | None = None) -> Outputs:
    outputs: Outputs = {strategy: [] for strategy in (JOINT, *VOTES)}
    for batch in _batches(documents):
        predictions = Pass(linker.network, batch).finish(linker.store, link=link)
        for strategy, output in outputs.items():
            output += map(decoder(strategy), predictions)
    return outputs


def from_text(linker: Linker, texts: list[str], dictionary_kb: KnowledgeBase | None = None) -> Outputs:
    """With the dictionary's output too, for which another KB may be given."""
    documents, dictionary = list(map(Document, texts)), Dictionary((dictionary_kb or linker.kb).store)
    by_dictionary = [dictionary.link_text(document, linker.store.link) for document in documents]
    return by_strategy(linker, documents) | {DICTIONARY: by_dictionary}


def _batches(documents: list[Document]) -> Iterator[list[Document]]:
    batch, characters = list[Document](), 0
    for document in documents:
        if batch and characters + len(document.text) > _CHARACTERS_AT_ONCE:
            yield batch
            batch, characters = [], 0
        batch.append(document)
        characters += len(document.text)
    yield batch


@dataclass
class Row:
    corpus: str
    score: str
    counts: dict[str, np.ndarray]  # for each system, [documents, 3] true positives, false positives, false negatives
    measure: Measure = "f1"
    calibration_error: float | None = None

    def estimate(self, system: str) -> Estimate:
        return Bootstrap(len(self.counts[system])).estimate(self.counts[system], self.measure)

    @property
    def model(self) -> Estimate:
        return self.estimate(JOINT)

    @property
    def dictionary(self) -> Estimate:
        return self.estimate(DICTIONARY)

    @property
    def best_vote(self) -> str:
        return max(VOTES, key=lambda vote: float(measure(self.counts[vote].sum(0), self.measure)))

    def samples(self, system: str) -> np.ndarray:
        """[1 + resamples, 3] the sums of the counts, and then of each resample. All systems share the resamples."""
        return np.concatenate([self.counts[system].sum(0, keepdims=True), resampled_sums(self.counts[system])])

    def __str__(self) -> str:
        systems = JOINT, self.best_vote, DICTIONARY
        model, vote, dictionary = (measure(self.samples(system), self.measure) for system in systems)
        error = "" if self.calibration_error is None else f"{self.calibration_error:.3f}"
        return _line(self.corpus, self.score, model, vote, dictionary, error)


def together(rows: list[Row]) -> Iterator[str]:
    """Yield the lines for all the rows at once, against the one vote that is best over them all."""
    samples = {system: np.stack([row.samples(system) for row in rows]) for system in rows[0].counts}
    ways = {
        "F1 of all their links": {system: measure(own.sum(0), "f1") for system, own in samples.items()},
        "The mean of their F1": {system: measure(own, "f1").mean(0) for system, own in samples.items()},
    }
    for way, scores in ways.items():
        best_vote = max((scores[vote] for vote in VOTES), key=lambda values: values[0])
        yield _line(f"All {len(rows)} sets with F1", way, scores[JOINT], best_vote, scores[DICTIONARY], "")


def _line(corpus: str, score: str, model: np.ndarray, vote: np.ndarray, dictionary: np.ndarray, error: str) -> str:
    def cell(values: np.ndarray) -> str:
        low, high = interval(100 * values[1:])
        return f"{100 * values[0]:.1f} [{low:.1f}, {high:.1f}]"

    return f"| {' | '.join([corpus, score, *map(cell, (model, vote, dictionary, model - vote)), error])} |"
