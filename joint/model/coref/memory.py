"""A chain's learnt state, and the score of an item against it.

Each item that joins a chain overwrites a learnt share of each number in the state, as in a minimal GRU. So the
state has a fixed size, and can keep what a name told it through a hundred pronouns.
"""

from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from joint.model.coref.items import ItemFeatures
from joint.model.features import Layout, NamedLinear
from joint.model.mentions.mention_encoder import Mentions
from joint.ragged import take

NO_ITEM = -1
_STATE, _HIDDEN = 32, 96

Array = TypeVar("Array", Tensor, np.ndarray)


class Readings(NamedTuple, Generic[Array]):
    """What the items ask of a chain, and what they write to it. Each has a row for each item."""

    bias: Array
    query: Array
    kept: Array  # the share of the old state that stays
    written: Array


@dataclass
class Scorer(Generic[Array]):
    """Its weights are arrays while the items are placed, where NumPy is faster, and tensors for the gradient."""

    of_state: Array
    of_match: Array
    of_features: Array
    of_hidden: Array
    direct: Array

    def __call__(self, bias: Array, query: Array, states: Array, features: Array) -> Array:
        """[..., options] the correction to each option's logit."""
        hidden = bias + states @ self.of_state + (query * states) @ self.of_match + features @ self.of_features
        return (hidden * (hidden > 0)) @ self.of_hidden + features @ self.direct


class ChainMemory(nn.Module):
    def __init__(self, size: int, classes: Layout, option_features: Layout, dropout: float) -> None:
        super().__init__()
        self.dropout = nn.Dropout(dropout)
        self.item = NamedLinear({"vector": size} | classes | ItemFeatures.layout(), _HIDDEN + 3 * _STATE)
        self.state, self.match = (nn.Linear(_STATE, _HIDDEN, bias=False) for _ in range(2))
        self.features, self.direct = NamedLinear(option_features, _HIDDEN), NamedLinear(option_features, 1)
        self.correction = nn.Linear(_HIDDEN, 1, bias=False)
        self.features.bias = self.direct.bias = None  # type: ignore[assignment]
        for layer in (self.direct, self.correction):  # so that it starts from the pairs' scores
            nn.init.zeros_(layer.weight)

    def read(self, mentions: Mentions, features: ItemFeatures) -> Readings[Tensor]:
        stacked = features.stack()
        described = torch.cat([self.dropout(mentions.vectors) / 2, 2 * mentions.classes()], 1)
        described = F.pad(described, (0, 0, 0, len(stacked) - len(mentions)))  # a quotation has only its features
        read = self.item(torch.cat([described, 3 * stacked], 1)).float()
        bias, query, gate, value = read.split([_HIDDEN, _STATE, _STATE, _STATE], 1)
        kept = (gate + 1).sigmoid()
        return Readings(bias, query, kept, (1 - kept) * 2 * value.tanh())

    def scorer(self) -> Scorer[Tensor]:
        state, match, features = (layer.weight.T for layer in (self.state, self.match, self.features))
        # The features are few and mostly zero, so they are scaled up to learn as fast as the rest.
        return Scorer(state, match, 4 * features, self.correction.weight[0], self.direct.weight[0])


def states_after(readings: Readings[Tensor], previous: Tensor) -> Tensor:
    """[items + 1, size] each item's chain's state once it has joined. The last row, for NO_ITEM, is zero.

    `previous` is the item that joined that chain before it. Each round doubles the number of items that a row sums up.
    """
    kept, states = (F.pad(values, (0, 0, 0, 1)) for values in (readings.kept, readings.written))
    previous = F.pad(previous, (0, 1), value=NO_ITEM) % len(states)
    for _ in range(len(states).bit_length()):
        states, kept, previous = states + kept * take(states, previous), kept * take(kept, previous), previous[previous]
    return states
