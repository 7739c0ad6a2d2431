"""Linear layers in int8, for prediction on a CPU.

Each token is scaled by its own range. PyTorch's dynamic quantisation scales a whole batch at once,
which is coarser, and lets one document change another's result.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

_TRAILER = 8  # bytes after a token's codes: two floats, such that a value is code * step + least


def is_available() -> bool:
    return bool(torch.cpu.get_capabilities().get("avx2")) and torch.backends.mkldnn.is_available()


def converted(module: nn.Module) -> nn.Module:
    """Its inner layers are replaced in place. One whose rows of bytes cannot be read as floats stays as it is."""
    if type(module) is nn.Linear and module.in_features % 4 == 0:
        return Int8Linear(module)
    for name, child in module.named_children():
        setattr(module, name, converted(child))
    return module


class Int8Linear(nn.Module):
    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        weight = linear.weight.detach()
        scales = _weight_scales(weight)
        codes = (weight / scales[:, None]).round()
        # Zero weights for a token's trailer save the copy that would cut it off.
        self.weights = _pack(F.pad(codes, (0, _TRAILER)), scales)
        self.fields = [linear.in_features // 4, 1, 1]  # of a token's bytes, read as floats
        self.weight_sums = codes.sum(1) * scales
        self.bias = torch.zeros(len(weight)) if linear.bias is None else linear.bias.detach()

    def forward(self, values: Tensor) -> Tensor:
        # Though made for embedding tables, this is PyTorch's one kernel that finds and applies a range row by row.
        codes = torch.ops.quantized.embedding_bag_byte_prepack(values.flatten(0, -2))
        _, step, least = codes.view(torch.float32).split_with_sizes(self.fields, 1)
        products = _multiply(codes, self.weights)
        torch.addcmul(self.bias, products, step, out=products).addcmul_(least, self.weight_sums)
        return products.unflatten(0, values.shape[:-1])


def _weight_scales(weight: Tensor) -> Tensor:
    """Without VNNI, oneDNN sums two neighbouring products in 16 bits, so the sum of their weights must fit in 8 too."""
    pair_sums = weight.unfold(1, 2, 2).sum(2)
    return torch.cat([weight, pair_sums], 1).abs().amax(1).clamp(min=1e-8) / 127


def _pack(codes: Tensor, scales: Tensor) -> tuple[Tensor, ...]:
    zero_points = torch.zeros(len(codes), dtype=torch.long)
    return torch.ops.onednn.qlinear_prepack(codes.to(torch.int8), None), scales, zero_points


def _multiply(codes: Tensor, weights: tuple[Tensor, ...]) -> Tensor:
    return torch.ops.onednn.qlinear_pointwise(codes, 1.0, 0, *weights, None, 1.0, 0, torch.float32, "none", [], "")
