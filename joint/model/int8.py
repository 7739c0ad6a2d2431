"""Linear layers in int8, for prediction on a CPU.

Each token is scaled by its own largest value. PyTorch's dynamic quantisation scales a whole batch at once,
which is coarser, and lets one document change another's result.
"""

import torch
from torch import Tensor, nn


def is_fast() -> bool:
    """Without these instructions, PyTorch multiplies int8 matrices in a plain loop."""
    return bool(torch.cpu.get_capabilities().get("avx512_vnni")) and torch.backends.mkldnn.is_available()


def convert(module: nn.Module) -> None:
    for name, child in module.named_children():
        if type(child) is nn.Linear:
            setattr(module, name, Int8Linear(child))
        else:
            convert(child)


class Int8Linear(nn.Module):
    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        codes, scales = _quantize(linear.weight.detach())
        self.codes, self.scales = codes.T, scales.T
        self.bias = torch.zeros(len(codes)) if linear.bias is None else linear.bias.detach()

    def forward(self, values: Tensor) -> Tensor:
        codes, scales = _quantize(values.flatten(0, -2))
        products = torch._int_mm(codes, self.codes).float().mul_(scales)
        return torch.addcmul(self.bias, products, self.scales, out=products).unflatten(0, values.shape[:-1])


def _quantize(rows: Tensor) -> tuple[Tensor, Tensor]:
    scales = torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True)).clamp_(min=1e-8) / 127
    return (rows * scales.reciprocal()).round_().to(torch.int8), scales
