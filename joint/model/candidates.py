"""Candidates and links. Both belong to a cluster, which is one mention by itself or a whole chain."""

from collections import defaultdict
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from joint.kb.store import NIL
from joint.model.alias_matching import AliasEvidence, NameRules
from joint.model.features import Features
from joint.model.ops import Groups, Tensors, pair_key


@dataclass
class Clusters:
    vectors: Tensor  # [clusters, size]
    classes: Tensor  # [clusters, classes]
    queries: Tensor  # [clusters, the entity encoder's size]
    document: Tensor  # [clusters]
    tokens: Tensor  # what each says, as sorted pair keys of (cluster, token)

    def __len__(self) -> int:
        return len(self.vectors)


@dataclass
class SearchEvidence(Features):
    inverse_rank: Tensor  # among the query's nearest entities; 0 if it is none of them


@dataclass
class Candidates(Tensors):
    """Pairs of a cluster and an entity, sorted by cluster and then by KB row."""

    cluster: Tensor  # [pairs]
    row: Tensor  # [pairs]
    log_odds: Tensor  # [pairs] against NIL so far, which the scorer corrects
    alias: AliasEvidence
    rules: NameRules
    search: SearchEvidence

    def __len__(self) -> int:
        return len(self.row)

    @property
    def keys(self) -> Tensor:
        return pair_key(self.cluster, self.row)

    @property
    def by_alias(self) -> Tensor:
        return self.alias.uniqueness > 0

    @property
    def by_search(self) -> Tensor:
        return self.search.inverse_rank > 0

    def rows_by_cluster(self) -> dict[int, set[int]]:
        rows = defaultdict(set)
        for cluster, row in zip(self.cluster.tolist(), self.row.tolist(), strict=True):
            rows[cluster].add(row)
        return rows

    def evidence(self) -> list[Features]:
        """What the scorer learns from."""
        return [self.alias, self.search]


@dataclass
class TopLinks:
    row: Tensor  # [clusters] the likeliest entity; NIL with no candidate
    probability: Tensor  # [clusters]


@dataclass
class Links:
    candidates: Candidates
    scores: Tensor  # [pairs] log-probabilities
    nil: Tensor  # [clusters] log-probabilities

    def top(self) -> TopLinks:
        by_cluster, probabilities = Groups(self.candidates.cluster, len(self.nil)), self.scores.detach().exp()
        best = by_cluster.max(probabilities)
        rows_of_best = torch.where(probabilities == best[by_cluster.index], self.candidates.row, NIL)
        return TopLinks(by_cluster.max(rows_of_best, empty=NIL), best)

    def of_clusters(self, first: int, end: int) -> "Links":
        """Those of a range of clusters, numbered from 0."""
        cluster = self.candidates.cluster
        pairs = slice(*torch.searchsorted(cluster, cluster.new_tensor([first, end])).tolist())
        candidates = replace(self.candidates[pairs], cluster=cluster[pairs] - first)
        return Links(candidates, self.scores[pairs], self.nil[first:end])
