"""Fusion: the mentions of a chain become one cluster, which says all that they say."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from joint.errors import JointError
from joint.model.features import Layout, mlp
from joint.model.linking.clusters import Clusters
from joint.model.linking.voters import Voters
from joint.ragged import Groups, Tensors, where_true


@dataclass
class Members(Tensors):
    """The mentions that speak for the chains of a batch, as a fusion sees them."""

    values: Tensor  # [mentions, width] what is to be fused: the vectors, classes, queries and contexts side by side
    vectors: Tensor  # [mentions, size]
    classes: Tensor  # [mentions, classes] the probability of each kind and type
    sureness: Tensor  # [mentions] the probability that it has a link by itself


class Fusion(nn.Module, ABC):
    """A subclass defines `forward`."""

    def __init__(self, size: int, classes: Layout) -> None:
        """`size` is the width of the mentions' vectors, and `classes` has a key for each kind and type."""
        super().__init__()

    @abstractmethod
    def forward(self, mentions: Members, chains: Groups) -> Tensor:
        """[chains, width] from `mentions.values`."""


class AttentionFusion(Fusion):
    def __init__(self, size: int, classes: Layout) -> None:
        super().__init__(size, classes)
        self.attention = mlp({"sureness": 1, "vector": size} | classes, 32, 1, 0)

    def forward(self, mentions: Members, chains: Groups) -> Tensor:
        # The few probabilities are scaled up, to be heard beside the hundreds of learnt values.
        cues = torch.cat([8 * mentions.sureness[:, None], mentions.vectors, 4 * mentions.classes], 1)
        return chains.sum(chains.softmax(self.attention(cues)) * mentions.values)


class MeanFusion(Fusion):
    def forward(self, mentions: Members, chains: Groups) -> Tensor:
        return chains.mean(mentions.values)


class SumFusion(Fusion):
    def forward(self, mentions: Members, chains: Groups) -> Tensor:
        return chains.sum(mentions.values)


class MaxFusion(Fusion):
    def forward(self, mentions: Members, chains: Groups) -> Tensor:
        return chains.max(mentions.values)


FUSIONS: dict[str, type[Fusion]] = {
    "attention": AttentionFusion,
    "mean": MeanFusion,
    "sum": SumFusion,
    "max": MaxFusion,
    "none": MeanFusion,  # of one member a chain
}


def fuse(fusion: Fusion, mentions: Clusters, voters: Voters, is_member: Tensor) -> Clusters:
    """Fuse the member mentions of each chain into one cluster."""
    chains, links = voters.chains, voters.links
    parts, member = (mentions.vectors, mentions.classes, mentions.queries, mentions.contexts), where_true(is_member)
    everyone = Members(torch.cat(parts, 1), mentions.vectors, mentions.classes, 1 - links.nil.detach().exp())
    members = everyone if len(member) == len(mentions) else everyone[member]
    fused = fusion(members, chains[member]).float()
    if list(fused.shape) != (expected := [chains.count, everyone.values.shape[1]]):
        raise JointError(f"{type(fusion).__name__} gave a tensor of shape {list(fused.shape)}, not {expected}")
    vectors, classes, queries, contexts = fused.split([part.shape[1] for part in parts], 1)

    cues, said = mentions.cues[member].reduced(chains[member].max), mentions.tokens.regrouped(chains.index, is_member)
    place = chains.max(mentions.document), voters.chain_passage
    return Clusters(vectors, classes, F.normalize(queries), contexts, *place, cues, said)
