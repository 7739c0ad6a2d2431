"""Single linear layers, in a module that PyTorch otherwise runs."""

import torch
from torch import Tensor, nn

from joint.inference.int8.graph import INPUT, Graph
from joint.inference.threads import start_on_cores

_WORTH_A_CORE = 64  # tokens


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
        graph, self.out_features = Graph(), linear.out_features
        product = graph.product_by_token(INPUT, linear.weight)
        output = product if linear.bias is None else graph.apply("Add", product, linear.bias)
        self.run = graph.compile(output)

    def forward(self, values: Tensor) -> Tensor:
        if not values.numel():  # which older runtimes refuse
            return values.new_empty(*values.shape[:-1], self.out_features)
        tokens = values.flatten(0, -2)[None]
        shares = min(torch.get_num_threads(), tokens.shape[1] // _WORTH_A_CORE)
        if shares < 2:
            return self.run(tokens)[0].unflatten(0, values.shape[:-1])
        return torch.cat(start_on_cores(self.run, tokens.tensor_split(shares, 1))(), 1)[0].unflatten(
            0, values.shape[:-1]
        )
