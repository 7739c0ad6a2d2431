"""MUC, B³, CEAF-e and LEA, as the CoNLL reference scorer computes them."""

from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np
from scipy.sparse import coo_array, eye_array, hstack
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from joint.evaluation.counts import PrecisionRecall

Clusters = Sequence[Sequence[Hashable]]
Overlaps = Counter[tuple[int, int]]
"""How many mentions a cluster of one side shares with a cluster of the other."""


class ClusterMetric(PrecisionRecall):
    """Precision is recall with the two sides swapped, so a subclass defines only `recall`."""

    def update(self, predicted: Clusters, gold: Clusters) -> None:
        ours, theirs = _cluster_of(predicted), _cluster_of(gold)
        sizes, gold_sizes = Counter(ours.values()), Counter(theirs.values())
        overlaps = Counter((cluster, theirs[mention]) for mention, cluster in ours.items() if mention in theirs)
        swapped = Counter({(b, a): shared for (a, b), shared in overlaps.items()})
        self.add(*self.recall(sizes, gold_sizes, overlaps), *self.recall(gold_sizes, sizes, swapped))

    def recall(self, sizes: Counter[int], other_sizes: Counter[int], overlaps: Overlaps) -> tuple[float, float]:
        """The numerator and the denominator."""
        raise NotImplementedError


def _cluster_of(clusters: Clusters) -> dict[Hashable, int]:
    """A repeated mention counts once, in its first cluster."""
    return {mention: index for index, cluster in reversed(list(enumerate(clusters))) for mention in cluster}


class MUC(ClusterMetric):
    def recall(self, sizes: Counter[int], other_sizes: Counter[int], overlaps: Overlaps) -> tuple[float, float]:
        return overlaps.total() - len(overlaps), sizes.total() - len(sizes)


class BCubed(ClusterMetric):
    def recall(self, sizes: Counter[int], other_sizes: Counter[int], overlaps: Overlaps) -> tuple[float, float]:
        return sum(shared**2 / sizes[a] for (a, _), shared in overlaps.items()), sizes.total()


class CEAFe(ClusterMetric):
    def recall(self, sizes: Counter[int], other_sizes: Counter[int], overlaps: Overlaps) -> tuple[float, float]:
        if not overlaps:
            return 0, len(sizes)
        similarity = np.array([2 * n / (sizes[a] + other_sizes[b]) for (a, b), n in overlaps.items()])
        # Sparse, for a book's many clusters. Each has a spare partner of similarity 0, so all get matched.
        costs = coo_array((2 - similarity, np.array(list(overlaps), dtype=np.int32).T))
        costs = hstack([costs, 2 * eye_array(costs.shape[0])], format="csr")
        return float((2 - costs[min_weight_full_bipartite_matching(costs)]).sum()), len(sizes)


class LEA(ClusterMetric):
    def recall(self, sizes: Counter[int], other_sizes: Counter[int], overlaps: Overlaps) -> tuple[float, float]:
        resolved = sum(
            shared * (shared - 1) / (sizes[a] - 1) if sizes[a] > 1 else other_sizes[b] == 1  # a self-link
            for (a, b), shared in overlaps.items()
        )
        return resolved, sizes.total()
