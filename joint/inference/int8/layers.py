"""Single linear layers, in a module that PyTorch otherwise runs."""

import torch
from torch import Tensor, nn

from joint.inference.int8.graph import INPUT, Graph
from joint.inference.threads import map_on_cores

_TOKENS = 256  # at a time, which fit a core's cache


def converted(module: nn.Module) -> nn.Module:
    """Its inner layers are replaced in place."""
    if type(module) is nn.Linear and module.in_features > 1:
        return Int8Linear(module)
    for name, child in module.named_children():
        setattr(module, name, converted(child))
    return module


class Int8Linear(nn.Module):
    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        graph = Graph()
        product = graph.product_by_token(INPUT, linear.weight)
        output = product if linear.bias is None else graph.apply("Add", product, linear.bias)
        self.run = graph.compile(output)

    def forward(self, values: Tensor) -> Tensor:
        parts = map_on_cores(self.run, values.flatten(0, -2)[None].split(_TOKENS, 1))
        return torch.cat(parts, 1)[0].unflatten(0, values.shape[:-1])
