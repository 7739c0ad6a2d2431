"""Linear layers in int8, for prediction on a CPU.

Each token is scaled by its own largest value. PyTorch's dynamic quantisation scales a whole batch at once,
which is coarser, and lets one document change another's result.
"""

import torch
from torch import Tensor, nn

_ZERO = 128  # oneDNN takes the tokens' codes unsigned
_LARGEST_WEIGHT = 63  # AVX2 sums two products in 16 bits, which 8-bit weights would overflow


def is_available() -> bool:
    return bool(torch.cpu.get_capabilities().get("avx2")) and torch.backends.mkldnn.is_available()


def convert(module: nn.Module) -> None:
    for name, child in module.named_children():
        if type(child) is nn.Linear:
            setattr(module, name, Int8Linear(child))
        else:
            convert(child)


class Int8Linear(nn.Module):
    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        weight = linear.weight.detach()
        scales = _largest(weight) / _LARGEST_WEIGHT
        codes = torch.ops.onednn.qlinear_prepack((weight / scales).round().to(torch.int8), None)
        self.weight_codes = codes, scales[:, 0], torch.zeros(len(weight), dtype=torch.long)
        self.bias = torch.zeros(len(weight)) if linear.bias is None else linear.bias.detach()

    def forward(self, values: Tensor) -> Tensor:
        tokens = values.flatten(0, -2)
        scales = _largest(tokens) / 127
        codes = torch.addcdiv(tokens.new_tensor(_ZERO + 0.5), tokens, scales).to(torch.uint8)
        products = torch.ops.onednn.qlinear_pointwise(
            codes, 1.0, _ZERO, *self.weight_codes, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return torch.addcmul(self.bias, products, scales, out=products).unflatten(0, values.shape[:-1])


def _largest(rows: Tensor) -> Tensor:
    return torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True)).clamp_(min=1e-8)
