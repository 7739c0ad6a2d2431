"""Linear layers and small MLPs, in a module that PyTorch otherwise runs."""

import torch
from torch import Tensor, nn

from joint.inference.runtime.int8.graph import INPUT, Graph
from joint.inference.runtime.threads import start_on_cores

_TOKENS = 256  # at a time, which fit a core's cache


def converted(module: nn.Module) -> nn.Module:
    """Replace the module's linear layers with int8 ones, in place."""
    if type(module) is nn.Linear and module.in_features > 1:
        return Int8Layers(module)
    for name, child in module.named_children():
        setattr(module, name, converted(child))
    return module


class Int8Layers(nn.Module):
    """The int8 form of a linear layer, or of a Sequential of them with GELUs."""

    def __init__(self, module: nn.Module) -> None:
        super().__init__()
        graph, values, follows_gelu = Graph(), INPUT, False
        for layer in module if isinstance(module, nn.Sequential) else [module]:
            if isinstance(layer, nn.Linear):
                values = graph.linear_by_token(values, layer.weight, layer.bias, follows_gelu)
                self.out_features, follows_gelu = layer.out_features, False
            elif isinstance(layer, nn.GELU):
                values, follows_gelu = graph.gelu(values), True
            elif not isinstance(layer, nn.Dropout):
                raise TypeError(f"{type(layer).__name__} has no int8 form")
        self.run = graph.compile(values)

    def forward(self, values: Tensor) -> Tensor:
        shape = *values.shape[:-1], self.out_features
        if not values.numel():  # which older runtimes refuse
            return values.new_empty(shape)
        parts = values.flatten(0, -2)[None].split(_TOKENS, 1)
        return (torch.cat(start_on_cores(self.run, parts)(), 1) if len(parts) > 1 else self.run(parts[0])).view(shape)
