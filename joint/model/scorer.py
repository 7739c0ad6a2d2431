"""Disambiguation: a softmax over a cluster's candidates and NIL, and for each candidate whether it is a name.

No weight belongs to an entity. It is scored by how its name, aliases, description and counts fit the text.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from joint.model.candidates import Candidates, Links
from joint.model.clusters import Clusters
from joint.model.comparisons import Background, KeywordOverlap, TextOverlap, VectorMatch, compare
from joint.model.config import ModelConfig
from joint.model.context import ContextMatch
from joint.model.cues import Cues
from joint.model.features import Features, Layout, NamedLinear, WeightedSum, layout_of, mlp, stack
from joint.model.masked_kb import EntityFacts
from joint.model.ops import Groups, take

_WORTH_SIZE = 48
_NARROW = 24  # how much of a cluster's vector the scorer sees; more would memorise the training entities
_BLOCK = 65_536  # pairs, which bounds the memory for a long document


@dataclass
class Shortcuts(Features):
    """Added straight to the log-odds, each with a learnt weight."""

    context_fit: Tensor
    is_only_listed: Tensor
    is_loose_match: Tensor
    whole_name_in_small_kb: Tensor


class EntityScorer(nn.Module):
    def __init__(
        self, config: ModelConfig, classes: Layout, evidence: Sequence[type[Features]], description_size: int
    ) -> None:
        super().__init__()
        size, hidden, dropout = config.size, config.scorer_size, config.dropout
        summary = {"vector": _NARROW} | classes | Cues.layout()
        self.features = layout_of(*evidence, EntityFacts, VectorMatch, TextOverlap, KeywordOverlap, ContextMatch)
        self.narrow = nn.Sequential(nn.Dropout(dropout), nn.Linear(size, _NARROW), nn.Tanh(), nn.Dropout(dropout))
        self.suitable = NamedLinear(summary, description_size)
        self.cluster = NamedLinear(summary, hidden)
        self.pair = NamedLinear(self.features, hidden)
        self.rivals = nn.Linear(hidden, hidden, bias=False)
        self.entity = mlp(hidden, hidden, 1, 0)
        self.shortcuts = WeightedSum(Shortcuts, context_fit=1.0)
        self.nil = mlp(summary, hidden, 1, 0)
        self.worth = mlp(hidden, _WORTH_SIZE, 1, 0)

    def forward(self, clusters: Clusters, candidates: Candidates, background: Background) -> Links:
        summary = torch.cat([self.narrow(clusters.vectors), 2 * clusters.classes, 2 * clusters.cues.stack()], 1)
        suitable = self.suitable(summary)  # the sort of description that would suit the cluster
        features, fits = [], []
        for block in self._blocks(candidates):
            context, others = compare(clusters, suitable, block, background)
            features.append(stack(self.features, *block.evidence(), context, *others))
            fits.append(context.context_fit.sum(1))

        cluster = candidates.cluster
        hidden = F.gelu(
            self.pair(2 * torch.cat(features)) + take(self.cluster(summary), cluster)
        )  # [pairs, scorer size]
        best_of_rivals = Groups(cluster, len(clusters)).max(hidden)
        hidden = hidden + take(self.rivals(best_of_rivals), cluster)  # fit is relative
        shortcuts = Shortcuts(
            context_fit=torch.cat(fits),
            is_only_listed=clusters.cues.is_found[cluster] == 0,
            is_loose_match=candidates.by_spelling & ~candidates.by_alias & ~candidates.by_search,
            whole_name_in_small_kb=candidates.alias.is_whole_name * background.kb.smallness,
        )
        entity_logits = candidates.log_odds + self.shortcuts(shortcuts) + self.entity(hidden)[:, 0]
        nil_logits = self.nil(summary)[:, 0].float()

        options = Groups(torch.cat([cluster, torch.arange(len(clusters), device=cluster.device)]), len(clusters))
        scores, nil = options.log_softmax(torch.cat([entity_logits, nil_logits])).split([len(cluster), len(clusters)])
        return Links(candidates, scores, nil, self.worth(hidden)[:, 0].float())

    def _blocks(self, candidates: Candidates) -> list[Candidates]:
        if self.training or len(candidates) <= _BLOCK:
            return [candidates]
        return [candidates[first : first + _BLOCK] for first in range(0, len(candidates), _BLOCK)]
