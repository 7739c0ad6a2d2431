"""Intervals and paired tests, by resampling whole documents."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

RESAMPLES = 2000
Measure = Literal["precision", "recall", "f1"]


@dataclass
class Estimate:
    """A fraction, or a difference of two, with its 95% interval."""

    value: float
    low: float
    high: float


def measure(counts: np.ndarray, name: Measure) -> np.ndarray:
    """From [..., 3] counts of true positives, false positives and false negatives."""
    right, false, missed = np.moveaxis(counts, -1, 0)
    total = right + {"precision": false, "recall": missed, "f1": (false + missed) / 2}[name]
    return right / np.maximum(total, 1e-9)


def _resamples(documents: int) -> Iterator[np.ndarray]:
    """How often each document is drawn, in each resample. They are the same in every run."""
    random, chances = np.random.default_rng(0), np.full(documents, 1 / documents)
    return (random.multinomial(documents, chances) for _ in range(RESAMPLES))


def resampled_sums(counts: np.ndarray) -> np.ndarray:
    """[documents, ...] counts to [resamples, ...] sums. It holds one resample at a time, so it suits any corpus."""
    return np.stack([np.tensordot(weights, counts, 1) for weights in _resamples(len(counts))])


def interval(samples: np.ndarray) -> list[float]:
    """The ends of the middle 95%."""
    return np.percentile(samples, [2.5, 97.5]).tolist()


class Bootstrap:
    """Every figure uses the same resamples, which is what pairs the tests."""

    def __init__(self, documents: int) -> None:
        self.weights = np.stack(list(_resamples(documents)))

    def estimate(self, counts: np.ndarray, name: Measure) -> Estimate:
        """Estimate a score and its interval from [documents, 3] counts."""
        samples = measure(self.weights @ counts, name)
        return Estimate(float(measure(counts.sum(0), name)), *interval(samples))

    def compare(self, counts: np.ndarray, baseline: np.ndarray) -> tuple[Estimate, float]:
        """The gain in F1 over the baseline, and its two-sided p-value."""
        gains = measure(self.weights @ counts, "f1") - measure(self.weights @ baseline, "f1")
        gain = float(measure(counts.sum(0), "f1") - measure(baseline.sum(0), "f1"))
        tail = min((gains <= 0).sum(), (gains >= 0).sum())
        p_value = min(2 * (int(tail) + 1) / (RESAMPLES + 1), 1)
        return Estimate(gain, *interval(gains)), p_value
