"""Disambiguation: a softmax over a cluster's candidates and NIL, and for each candidate whether it is a name.

No weight belongs to an entity. It is scored by how its name, aliases, description and counts fit the text.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from joint.model.config import ModelConfig
from joint.model.features import Features, Layout, NamedLinear, WeightedSum, layout_of, mlp, stack
from joint.model.linking.clusters import Clusters
from joint.model.linking.comparisons import Background, KeywordOverlap, TextOverlap, VectorMatch, compare
from joint.model.linking.context import ContextMatch
from joint.model.linking.cues import Cues
from joint.model.retrieval.candidates import Candidates, Links
from joint.model.retrieval.masked_kb import EntityFacts
from joint.ragged import Groups, in_blocks, take

_WORTH_SIZE = 48
_NARROW = 24  # how much of a cluster's vector the scorer sees; more would memorise the training entities
_RULING_OUT = 4  # the scale of a shortcut whose weight has far to go
_RULING_OUT_BY_REGION = 6  # the region after a name hardly ever contradicts its right entity
_PAIRS_AT_ONCE = 8192


@dataclass
class Shortcuts(Features):
    """Added straight to the log-odds, each with a learnt weight."""

    context_fit: Tensor
    is_only_listed: Tensor
    is_loose_match: Tensor
    whole_name_in_small_kb: Tensor
    contradicts_table: Tensor
    belongs_to_outsider: Tensor
    lacks_capitals: Tensor
    is_word_of_proper_name: Tensor
    lies_elsewhere: Tensor
    suits_better_than_namesakes: Tensor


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
        # Few names have a region that contradicts them, and a short run would not take that weight far enough from 0.
        self.shortcuts = WeightedSum(Shortcuts, context_fit=1.0, lies_elsewhere=-0.5)
        self.nil = mlp(summary, hidden, 1, 0)
        self.worth = mlp(hidden, _WORTH_SIZE, 1, 0)

    def forward(self, clusters: Clusters, candidates: Candidates, background: Background) -> Links:
        summary = torch.cat([self.narrow(clusters.vectors), 2 * clusters.classes, 2 * clusters.cues.stack()], 1)
        cluster, everyone = candidates.cluster, torch.arange(len(clusters), device=summary.device)
        blocks = in_blocks(Groups(cluster, len(clusters)).sizes(), _PAIRS_AT_ONCE)
        if len(blocks) == 1:
            logits, worth = self._score(clusters, summary, candidates, background)
        else:
            parts = [self._score(clusters[b], summary[b], candidates.of_clusters(b), background) for b in blocks]
            logits, worth = map(torch.cat, zip(*parts, strict=True))

        options, nil_logits = Groups(torch.cat([cluster, everyone]), len(clusters)), self.nil(summary)[:, 0].float()
        logits, worth = candidates.floored(logits, nil_logits[cluster], worth)
        scores, nil = options.log_softmax(torch.cat([logits, nil_logits])).split([len(cluster), len(clusters)])
        return Links(candidates, scores, nil, worth)

    def _score(
        self, clusters: Clusters, summary: Tensor, candidates: Candidates, background: Background
    ) -> tuple[Tensor, Tensor]:
        """[pairs] the logits of being the entity, and of being worth a link."""
        suitable = self.suitable(summary)  # the sort of description that would suit the cluster
        context, others = compare(clusters, suitable, candidates, background)
        features, cluster = stack(self.features, *candidates.evidence(), context, *others), candidates.cluster
        hidden = F.gelu(self.pair(2 * features) + take(self.cluster(summary), cluster))  # [pairs, scorer size]
        best_of_rivals = Groups(cluster, len(clusters)).max(hidden)
        hidden = hidden + take(self.rivals(best_of_rivals), cluster)  # fit is relative
        in_table = _RULING_OUT * background.kb.smallness
        case_tells = in_table * clusters.cues.text_has_capitals[cluster]
        shortcuts = Shortcuts(
            context_fit=context.context_fit.sum(1),
            is_only_listed=clusters.cues.is_found[cluster] == 0,
            is_loose_match=candidates.by_spelling & ~candidates.by_alias & ~candidates.by_search,
            whole_name_in_small_kb=candidates.alias.is_whole_name * background.kb.smallness,
            contradicts_table=in_table * candidates.names.contradicts_name,
            belongs_to_outsider=in_table * candidates.names.nearest_bearer_is_another,
            lacks_capitals=case_tells * candidates.names.lacks_capitals,
            is_word_of_proper_name=case_tells * candidates.names.is_word_of_proper_name,
            lies_elsewhere=_RULING_OUT_BY_REGION * candidates.names.region_after_differs,
            suits_better_than_namesakes=in_table * _lead_over_namesakes(context, candidates, len(clusters)),
        )
        logits = candidates.log_odds + self.shortcuts(shortcuts) + self.entity(hidden)[:, 0]
        return logits, self.worth(hidden)[:, 0].float()


def _lead_over_namesakes(context: ContextMatch, candidates: Candidates, clusters: int) -> Tensor:
    """[pairs] how much better a description suits the text than those of all the rows with the same name do."""
    by_cluster, has_name = Groups(candidates.cluster, clusters), candidates.alias.is_whole_name
    topic = _RULING_OUT * (context.topic_of_sentence + context.topic_of_document) / 2
    usual = by_cluster.sum(has_name * topic) / by_cluster.sum(has_name).clamp(min=1)
    return has_name * (topic - usual[candidates.cluster])
