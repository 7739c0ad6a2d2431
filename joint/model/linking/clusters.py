"""What is linked: a cluster, which is one mention by itself or a whole chain."""

from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor

from joint.inputs.batch import Inputs
from joint.model.linking.cues import Cues
from joint.model.mentions.mention_encoder import Mentions
from joint.model.mentions.surface_forms import SurfaceForms
from joint.ragged import Tensors, expand_ranges, pair_key, split_key, where_true

_BESIDE, _NEARBY = 3, 20  # words on either side of the head


@dataclass
class ClusterTokens(Tensors):
    """Sorted pair keys of (cluster, token)."""

    own: Tensor
    beside: Tensor
    nearby: Tensor

    @classmethod
    def of(cls, mentions: Mentions, forms: SurfaceForms, inputs: Inputs) -> "ClusterTokens":
        opening = mentions.heads - inputs.position[mentions.heads]
        closing = opening + inputs.lengths[mentions.document]

        def within(reach: int) -> Tensor:
            bounds = torch.stack([opening.maximum(mentions.heads - reach), closing.minimum(mentions.heads + reach + 1)])
            start, end = torch.searchsorted(inputs.token_word, bounds)
            mention, position = expand_ranges(start, end - start)
            return pair_key(mention, inputs.tokens[position]).unique()

        return cls(pair_key(forms.mention, forms.token).unique(), within(_BESIDE), within(_NEARBY))

    def of_clusters(self, clusters: slice) -> "ClusterTokens":
        """Return the tokens of a range of clusters, numbered from 0."""
        bounds = pair_key(self.own.new_tensor([clusters.start, clusters.stop]), self.own.new_zeros(2))
        return self.map(lambda keys: keys[slice(*torch.searchsorted(keys, bounds).tolist())] - bounds[0])

    def regrouped(self, cluster: Tensor, is_kept: Tensor) -> "ClusterTokens":
        """Move each kept cluster's tokens to the cluster that `cluster` gives for it."""

        def moved(keys: Tensor) -> Tensor:
            old, token = split_key(keys)
            return pair_key(cluster[old], token)[is_kept[old]].unique()

        return self.map(moved)


@dataclass
class Clusters:
    vectors: Tensor  # [clusters, size]
    classes: Tensor  # [clusters, classes]
    queries: Tensor  # [clusters, the entity encoder's size]
    contexts: Tensor  # [clusters, CONTEXT_SIZE]
    document: Tensor  # [clusters]
    passage: Tensor  # [clusters] a chain's is that of its surest mention
    cues: Cues
    tokens: ClusterTokens
    company: Tensor | None = None  # [chains, ...] the entities of the other chains around it

    def __len__(self) -> int:
        return len(self.vectors)

    def __getitem__(self, rows: slice) -> "Clusters":
        columns = {name: values[rows] for name, values in self._columns().items()}
        return replace(self, **columns, tokens=self.tokens.of_clusters(rows))

    def _columns(self) -> dict[str, Any]:
        """Return the fields that have a row for each cluster."""
        return {name: values for name, values in vars(self).items() if name != "tokens" and values is not None}

    def where(self, is_kept: Tensor) -> "Clusters":
        kept, tokens = where_true(is_kept), self.tokens.regrouped(is_kept.cumsum(0) - 1, is_kept)
        return replace(self, **{name: values[kept] for name, values in self._columns().items()}, tokens=tokens)
