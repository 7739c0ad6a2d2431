"""Fewer distinct matrix shapes, for bf16 on a CPU.

oneDNN compiles a kernel for each shape that it meets. With AMX that takes ten times as long as the product itself,
and nearly every batch has a new number of tokens, mentions and candidates.
"""

import os
from functools import partial

from torch import Tensor, nn
from torch.nn import functional

_FEWEST_ROWS = 32
_KERNELS_KEPT = "4096"  # oneDNN keeps 1,024, fewer than the layers times their sizes


def pad_linear_layers(network: nn.Module) -> None:
    """Round the rows of each product up. The results stay the same."""
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", _KERNELS_KEPT)
    for layer in network.modules():
        if isinstance(layer, nn.Linear) and type(layer).forward is nn.Linear.forward:
            layer.forward = partial(_padded_forward, layer)  # type: ignore[method-assign]


def rounded_up(rows: int) -> int:
    """Round a size up to one of four between two powers of two."""
    step = max(_FEWEST_ROWS, 2 ** rows.bit_length() // 8)
    return rows + -rows % step


def _padded_forward(layer: nn.Linear, inputs: Tensor) -> Tensor:
    *batch, _ = inputs.shape
    rows = inputs.reshape(inputs.shape[:-1].numel(), layer.in_features)
    padded = functional.pad(rows, (0, 0, 0, rounded_up(len(rows)) - len(rows)))
    outputs = functional.linear(padded, layer.weight, layer.bias)
    return outputs[: len(rows)].reshape(*batch, layer.out_features)
