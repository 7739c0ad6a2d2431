"""The candidates of clusters, and their links."""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Self

import torch
from torch import Tensor
from torch.nn import functional as F

from joint.kb.store import NIL
from joint.model.features import Features
from joint.model.retrieval.alias_matching import AliasEvidence, BestPhraseEvidence
from joint.model.retrieval.name_matching import NameEvidence
from joint.model.retrieval.spelling_matching import SpellingEvidence, SpellingRivalry
from joint.ragged import Groups, Tensors, pair_key, where_true

SURE_LINK = 0.8  # a probability


@dataclass
class SearchEvidence(Features):
    inverse_rank: Tensor  # among the query's nearest entities; 0 if it is none of them
    is_spelt_alike: Tensor  # the spelling index found it


EVIDENCE = AliasEvidence, BestPhraseEvidence, SearchEvidence, SpellingEvidence, SpellingRivalry, NameEvidence
"""That of `Candidates.evidence`."""


@dataclass
class Candidates(Tensors):
    """Pairs of a cluster and an entity, sorted by cluster and then by KB row."""

    cluster: Tensor  # [pairs]
    row: Tensor  # [pairs]
    log_odds: Tensor  # [pairs] against NIL so far, which the scorer corrects
    alias: AliasEvidence
    best_phrase: BestPhraseEvidence
    search: SearchEvidence
    spelling: SpellingEvidence
    rivalry: SpellingRivalry
    names: NameEvidence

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

    @property
    def by_spelling(self) -> Tensor:
        """Tell whether each candidate's name is spelt like the mention, or is the mention in other words."""
        return (self.search.is_spelt_alike > 0) | (self.best_phrase.longest_is_stated > 0)

    def of_clusters(self, clusters: slice) -> Self:
        """Return the candidates of a range of clusters, numbered from 0."""
        own = self[self.range_of(clusters)]
        return replace(own, cluster=own.cluster - clusters.start)

    def range_of(self, clusters: slice) -> slice:
        return slice(
            *torch.searchsorted(self.cluster, self.cluster.new_tensor([clusters.start, clusters.stop])).tolist()
        )

    def rows_by_cluster(self) -> dict[int, set[int]]:
        rows = defaultdict(set)
        for cluster, row in zip(self.cluster.tolist(), self.row.tolist(), strict=True):
            rows[cluster].add(row)
        return rows

    def floored(self, logits: Tensor, nil_logits: Tensor, worth: Tensor) -> tuple[Tensor, Tensor]:
        """Return the scorer's `logits` and `worth`, raised to the least that each may have. A mention's have none."""
        return logits, worth

    def evidence(self) -> list[Features]:
        """What the scorer learns from."""
        return [self.alias, self.best_phrase, self.search, self.spelling, self.rivalry, self.names]


@dataclass
class TopLinks:
    row: Tensor  # [clusters] the likeliest entity; NIL with no candidate
    probability: Tensor  # [clusters]


@dataclass
class Links:
    candidates: Candidates
    scores: Tensor  # [pairs] log-probabilities
    nil: Tensor  # [clusters] log-probabilities
    worth: Tensor  # [pairs] the logit that the link is to a named thing, given that it is right

    def wanted(self, links_all: Tensor) -> "Links":
        """For the clusters that do not want `links_all`, what is not worth a link counts as NIL."""
        by_cluster = Groups(self.candidates.cluster, len(self.nil))
        discount = F.logsigmoid(self.worth) * ~links_all[by_cluster.index]
        unworthy = by_cluster.sum(self.scores.exp() * -discount.expm1())
        return replace(self, scores=self.scores + discount, nil=(self.nil.exp() + unworthy + 1e-12).log().clamp(max=0))

    def where(self, is_kept: Tensor) -> "Links":
        """Return the links of some clusters, numbered from 0."""
        pairs = where_true(is_kept[self.candidates.cluster])
        candidates = self.candidates[pairs]
        candidates.cluster = (is_kept.cumsum(0) - 1)[candidates.cluster]
        return Links(candidates, self.scores[pairs], self.nil[is_kept], self.worth[pairs])

    def top(self) -> TopLinks:
        by_cluster, probabilities = Groups(self.candidates.cluster, len(self.nil)), self.scores.detach().exp()
        best = by_cluster.max(probabilities)
        rows_of_best = torch.where(probabilities == best[by_cluster.index], self.candidates.row, NIL)
        return TopLinks(by_cluster.max(rows_of_best, empty=NIL), best)

    def of_clusters(self, clusters: slice) -> "Links":
        pairs = self.candidates.range_of(clusters)
        return Links(self.candidates.of_clusters(clusters), self.scores[pairs], self.nil[clusters], self.worth[pairs])
