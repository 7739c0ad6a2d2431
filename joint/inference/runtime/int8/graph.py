"""Writing a small ONNX graph step by step, and running it."""

from collections.abc import Callable

import onnxruntime
import torch
from torch import Tensor

from joint.inference.runtime.int8 import onnx_messages

Value = str
"""The name of a tensor in the graph."""

INPUT: Value = "input"
LEFT_OUT: Value = ""
_ZERO, _ZERO_AFTER_GELU = 128, 16  # the byte that stands for 0
_LEAST_GELU = -0.17
_RUNTIME = "com.microsoft"
_RUNTIMES_OWN = ("DynamicQuantizeMatMul", "FastGelu", "MatMulIntegerToFloat", "QAttention")
_OPSETS = {"": 20, _RUNTIME: 1}


class Graph:
    def __init__(self) -> None:
        self._nodes: list[bytes] = []
        self._constants: list[bytes] = []

    def apply(self, operator: str, *inputs: Value | Tensor, **attributes: float) -> Value:
        return self.apply_for_several(1, operator, *inputs, **attributes)[0]

    def apply_for_several(self, count: int, operator: str, *inputs: Value | Tensor, **attributes: float) -> list[Value]:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        outputs = [f"step{len(self._nodes)}.{number}" for number in range(count)]
        domain = _RUNTIME if operator in _RUNTIMES_OWN else ""
        self._nodes.append(onnx_messages.node(operator, domain, names, outputs, attributes))
        return outputs

    def _constant(self, values: Tensor) -> Value:
        name = f"constant{len(self._constants)}"
        self._constants.append(onnx_messages.tensor(name, values))
        return name

    def gelu(self, values: Value) -> Value:
        """Add a GELU in its tanh form, which is quicker, and off by far less than int8 rounds."""
        return self.apply("FastGelu", values)

    def linear_by_window(self, values: Value, weight: Tensor, bias: Tensor) -> Value:
        """Add an int8 linear layer with one scale for all the tokens."""
        return self.apply("DynamicQuantizeMatMul", values, *quantize(weight), LEFT_OUT, bias)

    def linear_by_token(self, values: Value, weight: Tensor, bias: Tensor | None, follows_gelu: bool) -> Value:
        """Add an int8 linear layer that scales each token by its own range."""
        zero, last_axis = _ZERO_AFTER_GELU if follows_gelu else _ZERO, torch.tensor([-1])
        least = torch.tensor(_LEAST_GELU) if follows_gelu else self.apply("ReduceMin", values, last_axis)
        above = self.apply("Div", self.apply("ReduceMax", values, last_axis), torch.tensor(255.0 - zero))
        below = self.apply("Div", least, torch.tensor(-1.0 * zero))
        steps = self.apply("Max", above, below, torch.tensor(1e-12))  # [1, tokens, 1]
        listed_steps = self.apply("Reshape", steps, torch.tensor([-1]))
        zero_byte = torch.tensor(zero, dtype=torch.uint8)
        zeros = self.apply("Expand", zero_byte, self.apply("Shape", listed_steps))
        codes = self.apply("QuantizeLinear", values, listed_steps, zeros, axis=1)
        weight_codes, scales = quantize(weight)
        arguments = codes, weight_codes, torch.tensor(1.0), scales, zero_byte
        product = self.apply("Mul", self.apply("MatMulIntegerToFloat", *arguments), steps)
        return product if bias is None else self.apply("Add", product, bias)

    def compile(self, output: Value) -> Callable[[Tensor], Tensor]:
        """A function of [1, tokens, size]. It runs in its caller's thread alone, so it is safe in a forked process."""
        model = onnx_messages.model(onnx_messages.graph(self._nodes, self._constants, INPUT, output), _OPSETS)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL  # fused, they are slower
        options.enable_mem_pattern = False  # it would keep a plan for each number of tokens
        session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        return lambda values: torch.from_numpy(session.run(None, {INPUT: values.float().numpy(force=True)})[0])


def quantize(weight: Tensor) -> tuple[Tensor, Tensor]:
    """A linear layer's, as [inputs, outputs] codes and a scale for each output.

    Without VNNI, x86 sums two neighbouring products in 16 bits, so the sum of their weights must fit in 8 too.
    """
    weight = weight.detach()
    pair_sums = weight[:, :-1:2] + weight[:, 1::2]
    scales = torch.maximum(weight.abs().amax(1), pair_sums.abs().amax(1)).clamp(min=1e-8) / 127
    return (weight / scales[:, None]).round_().to(torch.int8).T, scales
