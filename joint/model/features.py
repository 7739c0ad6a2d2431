"""Features with names, and layers that know the names of their inputs and outputs.

A checkpoint lists those names. So a feature can be added anywhere, and older weights still find their columns.
"""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cache
from typing import Self, get_args

import torch
from torch import Tensor, nn

from joint.ragged import Tensors

Layout = dict[str, int]
"""The names along one axis of a weight, in order, with the width of each."""


class Width(int):
    """Marks a feature of several columns, such as a one-hot one: `Annotated[Tensor, Width(16)]`."""


@dataclass
class Features(Tensors):
    """A subclass has one field for each feature: a tensor with one value for each row."""

    @classmethod
    @cache
    def layout(cls) -> Layout:
        return {feature.name: _width(feature.type) for feature in fields(cls)}

    def stack(self) -> Tensor:
        """[rows..., width]"""
        return stack(self.layout(), self)

    @classmethod
    def unstack(cls, values: Tensor) -> Self:
        return cls(*(column.squeeze(-1) for column in values.split(list(cls.layout().values()), -1)))

    def reduced(self, reduce: Callable[[Tensor], Tensor]) -> Self:
        """Like `map`, but in one call on all the columns."""
        return self.unstack(reduce(self.stack()))


def _width(annotation: object) -> int:
    return next((int(mark) for mark in get_args(annotation) if isinstance(mark, Width)), 1)


def layout_of(*groups: type[Features]) -> Layout:
    layout: Layout = {}
    for group in groups:
        if twice := layout.keys() & group.layout().keys():
            raise TypeError(f"two features are called {min(twice)!r}")
        layout |= group.layout()
    return layout


def stack(layout: Layout, *groups: Features) -> Tensor:
    """[rows..., width] in the layout's order, whatever that of the groups."""
    values = {name: value.float() for group in groups for name, value in vars(group).items()}
    return torch.cat([values[name] if width > 1 else values[name][..., None] for name, width in layout.items()], -1)


class Named(nn.Module):
    """A layer whose `weight` has named inputs on its last axis, or named outputs on its first."""

    inputs: Layout | None = None
    outputs: Layout | None = None


class NamedLinear(nn.Linear, Named):
    def __init__(self, inputs: Layout | int, outputs: Layout | int) -> None:
        width_in, width_out = (side if isinstance(side, int) else sum(side.values()) for side in (inputs, outputs))
        super().__init__(width_in, width_out)
        self.inputs = None if isinstance(inputs, int) else inputs
        self.outputs = None if isinstance(outputs, int) else outputs


class WeightedSum(Named):
    """A linear layer for a few features of very many rows, which it saves from being stacked."""

    def __init__(self, features: type[Features], **first_weights: float) -> None:
        super().__init__()
        self.inputs = features.layout()
        self.weight = nn.Parameter(torch.tensor([first_weights.get(name, 0.0) for name in self.inputs]))

    def forward(self, features: Features) -> Tensor:
        first, *others = (weight * values for weight, values in zip(self.weight, vars(features).values(), strict=True))
        return sum(others, first)


def mlp(inputs: Layout | int, hidden: int, outputs: Layout | int, dropout: float) -> nn.Sequential:
    return nn.Sequential(NamedLinear(inputs, hidden), nn.GELU(), nn.Dropout(dropout), NamedLinear(hidden, outputs))
