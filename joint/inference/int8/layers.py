"""Linear layers and small MLPs, in a module that PyTorch otherwise runs."""

import torch
from torch import Tensor, nn

from joint.inference.int8.graph import INPUT, ZERO_AFTER_GELU, Graph
from joint.inference.threads import start_on_cores

_TOKENS = 256  # at a time, which fit a core's cache


def converted(module: nn.Module) -> nn.Module:
    """Its inner layers are replaced in place."""
    if type(module) is nn.Linear and module.in_features > 1:
        return Int8Layers(module)
    for name, child in module.named_children():
        setattr(module, name, converted(child))
    return module


class Int8Layers(nn.Module):
    """Linear layers in a row, with a GELU between each two."""

    def __init__(self, *layers: nn.Linear) -> None:
        super().__init__()
        graph, values = Graph(), INPUT
        for number, layer in enumerate(layers):
            if number:
                values = graph.product_by_token(graph.apply("Gelu", values), layer.weight, ZERO_AFTER_GELU)
            else:
                values = graph.product_by_token(values, layer.weight)
            if layer.bias is not None:
                values = graph.apply("Add", values, layer.bias)
        self.run, self.out_features = graph.compile(values), layers[-1].out_features

    def forward(self, values: Tensor) -> Tensor:
        shape = *values.shape[:-1], self.out_features
        if not values.numel():  # which older runtimes refuse
            return values.new_empty(shape)
        parts = values.flatten(0, -2)[None].split(_TOKENS, 1)
        return (torch.cat(start_on_cores(self.run, parts)(), 1) if len(parts) > 1 else self.run(parts[0])).view(shape)
