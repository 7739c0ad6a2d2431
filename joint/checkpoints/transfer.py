"""Carrying weights from one network to another by name: of parameters, and of their rows and columns."""

from dataclasses import dataclass
from itertools import accumulate

import torch
from torch import Tensor, nn

from joint.model.features import Layout, Named

Layouts = dict[str, dict[str, Layout]]
"""For each layer that has them, the layout of its `inputs`, its `outputs` or both."""


def layouts_of(network: nn.Module) -> Layouts:
    layouts = {}
    for name, layer in network.named_modules():
        if isinstance(layer, Named) and (layer.inputs or layer.outputs):
            sides = {"inputs": layer.inputs, "outputs": layer.outputs}
            layouts[name] = {side: dict(layout) for side, layout in sides.items() if layout}
    return layouts


@dataclass
class Weights:
    values: dict[str, Tensor]
    layouts: Layouts

    @classmethod
    def of(cls, network: nn.Module) -> "Weights":
        return cls(network.state_dict(), layouts_of(network))


@dataclass
class Transfer:
    values: dict[str, Tensor]  # one for each of the target's
    fresh: list[str]  # parameters that the source lacks, or has in another shape
    dropped: list[str]  # parameters and features for which the target has no place


def transfer(source: Weights, target: Weights) -> Transfer:
    """The source's values in the target's shape. A new input gets weight zero, and a new output keeps the target's."""
    result = Transfer({}, [], [name for name in source.values if name not in target.values])
    for name, fresh in target.values.items():
        layer, _, part = name.rpartition(".")
        old, new = source.layouts.get(layer, {}), target.layouts.get(layer, {})
        values = source.values.get(name)
        if values is not None and old.keys() == new.keys():
            if "inputs" in new and part == "weight":
                zeros = values.new_zeros(*values.shape[:-1], fresh.shape[-1])
                values = _rearranged(values, old["inputs"], new["inputs"], zeros, axis=-1)
            if "outputs" in new:
                values = _rearranged(values, old["outputs"], new["outputs"], fresh, axis=0)
            if part == "weight":
                result.dropped += [f"{layer}: {key}" for side in old for key in old[side] if key not in new[side]]
        if values is None or values.shape != fresh.shape:
            result.fresh.append(name)
            values = fresh
        result.values[name] = values
    return result


def _rearranged(values: Tensor, old: Layout, new: Layout, otherwise: Tensor, axis: int) -> Tensor:
    known = dict(zip(old, values.to(otherwise).split(list(old.values()), axis), strict=True))
    starts = accumulate(new.values(), initial=0)
    parts = [
        known[name] if name in known else otherwise.narrow(axis, start, width)
        for (name, width), start in zip(new.items(), starts, strict=False)
    ]
    return torch.cat(parts, axis)
