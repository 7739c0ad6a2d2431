"""LoRA training on a CPU, with the products of the frozen weights in int8. The update itself stays in fp32."""

from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

_ROWS = 256  # at a time, so that the steps around a product stay in a core's cache
_LARGEST_VALUE = 127
_LARGEST_WEIGHT = 63  # a CPU without VNNI adds each two products in 16 bits, which larger codes overflow
_ZERO_POINT = 128


def multiply_in_int8(transformer: nn.Module) -> None:
    """Replace the forward and backward passes of the transformer's LoRA layers, in place."""
    from peft.tuners.lora import LoraLayer

    for layer in transformer.modules():
        if isinstance(layer, LoraLayer):
            weight = layer.get_base_layer().get_parameter("weight").detach()
            layer.forward = partial(_forward, layer, Int8Matrix(weight), Int8Matrix(weight.T))


class Int8Matrix:
    """A constant [outputs, inputs] matrix. It is rounded when it meets its first rows."""

    packed: Tensor | None = None

    def __init__(self, weight: Tensor) -> None:
        self.weight = weight

    def __call__(self, rows: Tensor) -> Tensor:
        if self.packed is None:
            self._pack(rows)

        products = rows.new_empty(len(rows), len(self.weight))
        for part, product in zip(rows.split(_ROWS), products.split(_ROWS), strict=True):
            codes, steps = _rounded(part * self.evening, _LARGEST_VALUE)
            torch.mul(self._multiply(codes), steps, out=product)
        return products

    def _pack(self, rows: Tensor) -> None:
        # A few columns hold values that are far larger than the rest. As in SmoothQuant, the matrix takes a share.
        largest = rows.abs().amax(0).clamp(min=1e-12)
        self.evening = (largest / largest.median()).clamp(min=1).rsqrt()
        codes, steps = _rounded(self.weight / self.evening, _LARGEST_WEIGHT)
        self.packed = torch.ops.onednn.qlinear_prepack(codes.to(torch.int8).contiguous(), None)
        self.steps = steps.flatten()
        self.zero_points = torch.zeros(len(steps), dtype=torch.long)

    def _multiply(self, codes: Tensor) -> Tensor:
        unsigned = codes.add_(_ZERO_POINT).to(torch.uint8)
        matrix = self.packed, self.steps, self.zero_points
        plain_output: tuple = None, 1.0, 0, torch.float32, "none", [], ""  # no bias, rounding or activation
        return torch.ops.onednn.qlinear_pointwise(unsigned, 1.0, _ZERO_POINT, *matrix, *plain_output)


def _rounded(rows: Tensor, largest_code: int) -> tuple[Tensor, Tensor]:
    """Overwrite the rows with their codes. Return them, and the [rows, 1] size of their steps."""
    largest = torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True))
    steps = largest.clamp_(min=1e-30) / largest_code
    return rows.mul_(1 / steps).round_(), steps


def _forward(layer: Any, matrix: Int8Matrix, transposed: Int8Matrix, inputs: Tensor) -> Tensor:
    [name] = layer.active_adapters
    down, up = layer.lora_A[name].weight * layer.scaling[name], layer.lora_B[name].weight
    rows = _Product.apply(inputs.flatten(0, -2), down, up, layer.get_base_layer().bias, matrix, transposed)
    return rows.unflatten(0, inputs.shape[:-1])


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any,
        rows: Tensor,
        down: Tensor,
        up: Tensor,
        bias: Tensor | None,
        matrix: Int8Matrix,
        transposed: Int8Matrix,
    ) -> Tensor:
        narrow = rows @ down.T  # [rows, rank]
        context.save_for_backward(rows, narrow, down, up)
        context.transposed = transposed
        outputs = matrix(rows).addmm_(narrow, up.T)
        return outputs if bias is None else outputs.add_(bias)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        rows, narrow, down, up = context.saved_tensors
        of_narrow = gradient @ up
        of_rows = context.transposed(gradient).addmm_(of_narrow, down)
        return of_rows, of_narrow.T @ rows, (narrow.T @ gradient).T, None, None, None
