"""Disambiguation: a softmax over a cluster's candidates and NIL.

No weight belongs to an entity. It is scored by how its name, aliases, description and counts fit the text.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from joint.model.candidates import Candidates, Clusters, Links
from joint.model.comparisons import TextOverlap, VectorMatch, compare
from joint.model.features import Features, Layout, NamedLinear, layout_of, mlp, stack
from joint.model.masked_kb import EntityFacts, MaskedKB
from joint.model.ops import Groups

_HIDDEN = 96
_NARROW = 24  # how much of a cluster's vector the scorer sees; more would memorise the training entities
_SMALL_KB_TRUST = 0.75  # log-odds; in Wikipedia a whole name is often a namesake's, and in a small KB seldom
_BLOCK = 65_536  # pairs, which bounds the memory for a long document


class EntityScorer(nn.Module):
    def __init__(
        self, size: int, classes: Layout, evidence: Sequence[type[Features]], description_size: int, dropout: float
    ) -> None:
        super().__init__()
        summary = {"vector": _NARROW} | classes
        self.features = layout_of(*evidence, EntityFacts, VectorMatch, TextOverlap)
        self.narrow = nn.Sequential(nn.Dropout(dropout), nn.Linear(size, _NARROW), nn.Tanh(), nn.Dropout(dropout))
        self.suitable = NamedLinear(summary, description_size)
        self.cluster = NamedLinear(summary, _HIDDEN)
        self.pair = NamedLinear(self.features, _HIDDEN)
        self.rivals = nn.Linear(_HIDDEN, _HIDDEN, bias=False)
        self.entity = mlp(_HIDDEN, _HIDDEN, 1, 0)
        self.nil = mlp(summary, _HIDDEN, 1, 0)

    def forward(self, clusters: Clusters, candidates: Candidates, document_tokens: Tensor, kb: MaskedKB) -> Links:
        """`document_tokens` has the sorted pair keys of (document, token)."""
        summary = torch.cat([self.narrow(clusters.vectors), 2 * clusters.classes], 1)
        suitable = self.suitable(summary)  # the sort of description that would suit the cluster
        features = [
            stack(self.features, *block.evidence(), *compare(clusters, suitable, block, document_tokens, kb))
            for block in self._blocks(candidates)
        ]

        cluster = candidates.cluster
        hidden = F.gelu(self.pair(2 * torch.cat(features)) + self.cluster(summary)[cluster])  # [pairs, _HIDDEN]
        best_of_rivals = Groups(cluster, len(clusters)).max(hidden)
        hidden = hidden + self.rivals(best_of_rivals)[cluster]  # fit is relative
        trust = _SMALL_KB_TRUST * kb.is_small * candidates.rules.is_whole_name
        entity_logits = candidates.log_odds + trust + self.entity(hidden)[:, 0]
        nil_logits = self.nil(summary)[:, 0].float()

        options = Groups(torch.cat([cluster, torch.arange(len(clusters), device=cluster.device)]), len(clusters))
        scores, nil = options.log_softmax(torch.cat([entity_logits, nil_logits])).split([len(cluster), len(clusters)])
        return Links(candidates, scores, nil)

    def _blocks(self, candidates: Candidates) -> list[Candidates]:
        if self.training or len(candidates) <= _BLOCK:
            return [candidates]
        return [candidates[first : first + _BLOCK] for first in range(0, len(candidates), _BLOCK)]
