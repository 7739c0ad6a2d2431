"""A whole transformer. One with BERT's layers becomes a single graph, which needs no Python between its steps."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from joint.inference.int8.graph import INPUT, LEFT_OUT, ZERO_AFTER_GELU, Graph, Value, quantize
from joint.inference.int8.layers import converted
from joint.inference.threads import start_on_cores
from joint.model import bert
from joint.model.encoder import WindowReader

_WITH_BERTS_LAYERS = ("bert", "roberta", "xlm-roberta")


def window_reader(transformer: Any) -> WindowReader:
    """It uses the transformer up, so that no weight is held twice."""
    if transformer.config.model_type not in _WITH_BERTS_LAYERS or not bert.is_plain(transformer.config.to_dict()):
        converted(transformer)
        return lambda embedded, sizes: partial(_read_in_turn, transformer, embedded, sizes)

    run_layers = _compile(transformer.encoder.layer, transformer.config.num_attention_heads)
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


def _compile(layers: Sequence[Any], heads: int) -> Callable[[Tensor], Tensor]:
    """It reads one window. Attention can do with one scale for all of it; the feed-forward part has outliers."""
    graph, states = Graph(), INPUT  # [1, tokens, size]
    for layer in layers:
        attended = _attend(graph, states, layer.attention, heads)
        states = _add_and_norm(graph, attended, states, layer.attention.output.LayerNorm)
        fed = _feed_forward(graph, states, layer.intermediate.dense, layer.output.dense)
        states = _add_and_norm(graph, fed, states, layer.output.LayerNorm)
    return graph.compile(states)


def _attend(graph: Graph, states: Value, attention: Any, heads: int) -> Value:
    projections, mix = (attention.self.query, attention.self.key, attention.self.value), attention.output.dense
    weights, scales = quantize(torch.cat([projection.weight for projection in projections]))
    bias = torch.cat([projection.bias for projection in projections])
    codes, step, zero = graph.apply_for_several(3, "DynamicQuantizeLinear", states)
    arguments = codes, weights, bias, step, scales, LEFT_OUT, zero  # a window has no padding to mask
    attended = graph.apply("QAttention", *arguments, num_heads=heads)
    return graph.apply("DynamicQuantizeMatMul", attended, *quantize(mix.weight), LEFT_OUT, mix.bias)


def _feed_forward(graph: Graph, states: Value, widen: nn.Linear, narrow: nn.Linear) -> Value:
    wide = graph.apply("BiasGelu", graph.product_by_token(states, widen.weight), widen.bias)
    return graph.apply("Add", graph.product_by_token(wide, narrow.weight, ZERO_AFTER_GELU), narrow.bias)


def _add_and_norm(graph: Graph, update: Value, states: Value, norm: nn.LayerNorm) -> Value:
    added = graph.apply("Add", update, states)
    return graph.apply("LayerNormalization", added, norm.weight, norm.bias, epsilon=norm.eps)
