"""BERT in plain PyTorch, for prediction. Importing transformers would take longer than all the rest of a start.

The weights have the names that transformers gives them, so that one checkpoint serves both.
"""

from types import SimpleNamespace
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F


def is_plain(config: dict[str, Any]) -> bool:
    """Tell whether a config describes the layers of the original BERT."""
    has_absolute_positions = config.get("position_embedding_type", "absolute") == "absolute"
    return config.get("hidden_act") == "gelu" and has_absolute_positions and not config.get("is_decoder")


class Bert(nn.Module):
    """BERT's encoder. Its weights are unset until a checkpoint's are loaded."""

    def __init__(self, config: dict[str, Any]) -> None:
        super().__init__()
        self.config = SimpleNamespace(**config, to_dict=config.copy)
        self.embeddings = _Embeddings(self.config)
        self.encoder = _named(layer=nn.ModuleList(_Layer(self.config) for _ in range(self.config.num_hidden_layers)))

    def get_input_embeddings(self) -> nn.Module:
        return self.embeddings.word_embeddings

    def forward(self, inputs_embeds: Tensor, attention_mask: Tensor) -> tuple[Tensor]:
        states = self.embeddings(inputs_embeds)  # [windows, tokens, size]
        for layer in self.encoder.layer:
            states = layer(states, attention_mask.bool())
        return (states,)


class _Embeddings(nn.Module):
    def __init__(self, config: SimpleNamespace) -> None:
        super().__init__()
        size = config.hidden_size
        self.word_embeddings = nn.Embedding.from_pretrained(torch.empty(config.vocab_size, size))
        self.position_embeddings = nn.Embedding.from_pretrained(torch.empty(config.max_position_embeddings, size))
        self.token_type_embeddings = nn.Embedding.from_pretrained(torch.empty(config.type_vocab_size, size))
        self.LayerNorm = nn.LayerNorm(size, config.layer_norm_eps)

    def forward(self, inputs_embeds: Tensor) -> Tensor:
        positions = self.position_embeddings.weight[: inputs_embeds.shape[1]]
        return self.LayerNorm(inputs_embeds + self.token_type_embeddings.weight[0] + positions)


class _Layer(nn.Module):
    def __init__(self, config: SimpleNamespace) -> None:
        super().__init__()
        size, wide, epsilon = config.hidden_size, config.intermediate_size, config.layer_norm_eps
        self.heads = config.num_attention_heads
        projections = {name: _unset_linear(size, size) for name in ("query", "key", "value")}
        self.attention = _named(self=_named(**projections), output=_Residual(size, size, epsilon))
        self.intermediate = _named(dense=_unset_linear(size, wide))
        self.output = _Residual(wide, size, epsilon)

    def forward(self, states: Tensor, is_token: Tensor) -> Tensor:
        projections = (project(states) for project in self.attention.self.values())
        queries, keys, values = (each.unflatten(2, (self.heads, -1)).transpose(1, 2) for each in projections)
        attended = F.scaled_dot_product_attention(queries, keys, values, is_token[:, None, None])
        states = self.attention.output(attended.transpose(1, 2).flatten(2), states)
        return self.output(F.gelu(self.intermediate.dense(states)), states)


class _Residual(nn.Module):
    def __init__(self, width: int, size: int, epsilon: float) -> None:
        super().__init__()
        self.dense, self.LayerNorm = _unset_linear(width, size), nn.LayerNorm(size, epsilon)

    def forward(self, update: Tensor, states: Tensor) -> Tensor:
        return self.LayerNorm(self.dense(update) + states)


def _unset_linear(inputs: int, outputs: int) -> nn.Linear:
    layer = nn.Linear(1, outputs)
    layer.in_features, layer.weight = inputs, nn.Parameter(torch.empty(outputs, inputs))
    return layer


def _named(**parts: nn.Module) -> Any:
    return nn.ModuleDict(parts)
