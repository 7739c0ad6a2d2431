"""A whole transformer. One with BERT's layers becomes a single graph, which needs no Python between its steps."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from joint.inference.runtime.int8.graph import INPUT, LEFT_OUT, Graph, Value, quantize
from joint.inference.runtime.int8.layers import converted
from joint.inference.runtime.threads import start_on_cores
from joint.model.encoder import bert
from joint.model.encoder.word_encoder import WindowReader

_WITH_BERTS_LAYERS = ("bert", "roberta", "xlm-roberta")


def window_reader(transformer: Any) -> WindowReader:
    """Return an int8 encoder of windows. The transformer loses its layers, so that no weight is held twice."""
    if transformer.config.model_type not in _WITH_BERTS_LAYERS or not bert.is_plain(transformer.config.to_dict()):
        converted(transformer)
        return lambda embedded, sizes: partial(_read_in_turn, transformer, embedded, sizes)

    run_layers = _compile(transformer)
    del transformer.encoder

    def read_in_place(window: Tensor) -> None:
        np.copyto(window.numpy(), run_layers(window).numpy())  # PyTorch would start threads for each helper

    def begin(states: Tensor, sizes: list[int]) -> Callable[[], Tensor]:
        windows = states[None].split(sizes, 1)
        for window in windows:
            window.copy_(transformer.embeddings(inputs_embeds=window).detach())
        wait = start_on_cores(read_in_place, windows)

        def finish() -> Tensor:
            wait()
            return states

        return finish

    return begin


def _read_in_turn(transformer: Any, embedded: Tensor, sizes: list[int]) -> Tensor:
    with torch.autocast("cpu", enabled=False):
        return torch.cat([transformer(inputs_embeds=window[None])[0][0] for window in embedded.split(sizes)])


def _compile(transformer: Any) -> Callable[[Tensor], Tensor]:
    """It reads one window. One scale does for all its tokens, except after the GELU, where they differ widely."""
    graph, states, norm = Graph(), INPUT, transformer.embeddings.LayerNorm  # [1, tokens, size], and what made them
    for layer in transformer.encoder.layer:
        attended = _attend(graph, states, norm, layer.attention, transformer.config.num_attention_heads)
        norm = layer.attention.output.LayerNorm
        states = _add_and_norm(graph, attended, states, norm)
        fed = _feed_forward(graph, states, norm, layer.intermediate.dense, layer.output.dense)
        norm = layer.output.LayerNorm
        states = _add_and_norm(graph, fed, states, norm)
    return graph.compile(states)


def _attend(graph: Graph, states: Value, norm: nn.LayerNorm, attention: Any, heads: int) -> Value:
    projections, mix = (attention.self.query, attention.self.key, attention.self.value), attention.output.dense
    states, weight = _evened(graph, states, norm, torch.cat([projection.weight for projection in projections]))
    weights, scales = quantize(weight)
    bias = torch.cat([projection.bias for projection in projections])
    codes, step, zero = graph.apply_for_several(3, "DynamicQuantizeLinear", states)
    arguments = codes, weights, bias, step, scales, LEFT_OUT, zero  # a window has no padding to mask
    return graph.linear_by_window(graph.apply("QAttention", *arguments, num_heads=heads), mix.weight, mix.bias)


def _feed_forward(graph: Graph, states: Value, norm: nn.LayerNorm, widen: nn.Linear, narrow: nn.Linear) -> Value:
    states, weight = _evened(graph, states, norm, widen.weight)
    wide = graph.gelu(graph.linear_by_window(states, weight, widen.bias))
    return graph.linear_by_token(wide, narrow.weight, narrow.bias, follows_gelu=True)


def _evened(graph: Graph, states: Value, norm: nn.LayerNorm, weight: Tensor) -> tuple[Value, Tensor]:
    """The same product. A norm's few large gains would use up the states' range, so the weight takes them over."""
    gains = norm.weight.abs().clamp(min=1e-6)
    excess = (gains / gains.median()).clamp(min=1)
    return graph.apply("Mul", states, 1 / excess), weight * excess


def _add_and_norm(graph: Graph, update: Value, states: Value, norm: nn.LayerNorm) -> Value:
    added = graph.apply("Add", update, states)
    return graph.apply("LayerNormalization", added, norm.weight, norm.bias, epsilon=norm.eps)
