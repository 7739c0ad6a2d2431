"""Fusion: the mentions of a chain become one owner, which says all that they say."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from joint.model.config import Fusion
from joint.model.ops import group_log_softmax, group_max, group_sum, mlp, pair_key, split_key
from joint.model.scorer import Owners


class ChainFusion(nn.Module):
    def __init__(self, size: int, classes: int) -> None:
        super().__init__()
        self.attention = mlp(size + classes + 1, 32, 1, 0)

    def forward(self, mentions: Owners, sureness: Tensor, chain: Tensor, members: Tensor, how: Fusion) -> Owners:
        """Fuse the mentions in the `members` mask. `sureness` is each one's probability of having a link."""
        chains, group = int(chain.max()) + 1, chain[members]
        parts = mentions.vectors, mentions.classes, mentions.queries
        values = torch.cat(parts, 1)[members]
        if how == "attention":
            cues = torch.cat([8 * sureness[:, None], mentions.vectors, 4 * mentions.classes], 1)[members]
            weights = group_log_softmax(self.attention(cues)[:, 0], group, chains).exp()
            fused = group_sum(weights[:, None] * values, group, chains)
        elif how == "max":
            fused = group_max(values, group, chains)
        else:
            fused = group_sum(values, group, chains)
            if how != "sum":
                fused = fused / group.bincount()[:, None]

        vectors, classes, queries = fused.split([part.shape[1] for part in parts], 1)
        mention, token = split_key(mentions.tokens)
        tokens = pair_key(chain[mention], token)[members[mention]].unique()
        return Owners(vectors, classes, F.normalize(queries), tokens, group_max(mentions.document, chain, chains))
