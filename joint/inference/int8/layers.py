"""Linear layers and small MLPs, in a module that PyTorch otherwise runs."""

import torch
from torch import Tensor, nn

from joint.inference.int8.graph import INPUT, ZERO, ZERO_AFTER_GELU, Graph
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
    """In place of a linear layer, or of a Sequential of them with GELUs."""

    def __init__(self, module: nn.Module) -> None:
        super().__init__()
        graph, values, zero = Graph(), INPUT, ZERO
        for layer in module if isinstance(module, nn.Sequential) else [module]:
            if isinstance(layer, nn.Linear):
                values, self.out_features = graph.product_by_token(values, layer.weight, zero), layer.out_features
                values, zero = values if layer.bias is None else graph.apply("Add", values, layer.bias), ZERO
            elif isinstance(layer, nn.GELU):
                values, zero = graph.apply("Gelu", values), ZERO_AFTER_GELU
            elif not isinstance(layer, nn.Dropout):
                raise TypeError(f"{type(layer).__name__} has no int8 form")
        self.run = graph.compile(values)

    def forward(self, values: Tensor) -> Tensor:
        shape = *values.shape[:-1], self.out_features
        if not values.numel():  # which older runtimes refuse
            return values.new_empty(shape)
        parts = values.flatten(0, -2)[None].split(_TOKENS, 1)
        return (torch.cat(start_on_cores(self.run, parts)(), 1) if len(parts) > 1 else self.run(parts[0])).view(shape)
