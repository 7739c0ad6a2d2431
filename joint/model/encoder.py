"""The shared encoder: one pass over the document, in windows, gives a vector for each word."""

import json
import math
import random
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from itertools import pairwise
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional as F
from transformers import AutoConfig, AutoModel, AutoTokenizer, PreTrainedModel

from joint.errors import JointError
from joint.kb.space import TokenSpace, quantize
from joint.model import int8
from joint.model.inputs import SHAPES, Inputs
from joint.model.ops import group_sum

_CORE_TOKENS, _GPU_TOKENS = 768, 65_536  # in one pass; more would overflow a core's cache
_WIDTH_STEP = 8
_ATTENTION_DROPOUT = ("attention_probs_dropout_prob", "attention_dropout")


class Encoder(nn.Module):
    def __init__(self, transformer: PreTrainedModel, tokenizer: Tokenizer, window: int) -> None:
        super().__init__()
        if getattr(transformer, "pooler", None) is not None:
            transformer.pooler = None  # type: ignore[assignment]
        self.transformer = transformer
        self._precision: Callable[[], AbstractContextManager] = nullcontext
        self.embeddings.requires_grad_(False)  # KBs are indexed with them
        self.size: int = transformer.config.hidden_size
        self.shape = nn.Embedding(SHAPES, self.embeddings.shape[1])
        nn.init.zeros_(self.shape.weight)

        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # "[SEP]" in a user's text is text
        self.tokenizer = tokenizer
        framed = tokenizer.encode("a")
        first = framed.special_tokens_mask.index(0)
        self.opening, self.closing = (
            framed.ids[:first],
            framed.ids[first + framed.special_tokens_mask.count(0) :],
        )
        self.window, self.room = window, window - len(self.opening) - len(self.closing)
        limit = getattr(transformer.config, "max_position_embeddings", window)
        if not 16 <= window <= limit:
            raise JointError(f"the window must be between 16 and {limit} tokens for this encoder, not {window}")

    @property
    def embeddings(self) -> Tensor:
        return self.transformer.get_input_embeddings().weight  # type: ignore[return-value]

    def token_space(self) -> TokenSpace:
        return TokenSpace(self.tokenizer, self.embeddings)

    @classmethod
    def pretrained(cls, name: str, window: int) -> "Encoder":
        try:
            tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            config = AutoConfig.from_pretrained(name, trust_remote_code=False)
            # Attention dropout rules out the fused kernel, and costs a third of a training step on a CPU.
            config.update({key: 0.0 for key in _ATTENTION_DROPOUT if hasattr(config, key)})
            transformer = AutoModel.from_pretrained(name, config=config, dtype=torch.float32, trust_remote_code=False)
        except (OSError, ValueError) as error:
            raise JointError(f"cannot load the encoder {name!r}: {str(error).splitlines()[0]}") from None
        if not tokenizer.is_fast:
            raise JointError(f"the encoder {name!r} has no fast tokenizer")
        encoder = cls(transformer.train(), tokenizer.backend_tokenizer, window)
        # Train on the rounded embeddings, so that storing them in int8 changes nothing.
        codes, scales = quantize(encoder.embeddings)
        encoder.embeddings.copy_(codes * scales.float())
        return encoder

    def lower_precision(self, precision: str) -> None:
        """For prediction only, and for good. `auto` is the fastest that the device has."""
        device = self.embeddings.device
        has_int8 = device.type == "cpu" and int8.is_available()
        if precision == "auto" and device.type == "cuda":
            precision = "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp32"
        elif precision == "auto":
            precision = "int8" if has_int8 else "fp32"
        if precision == "bf16":
            self._precision = partial(torch.autocast, device.type, torch.bfloat16)
        elif precision == "int8":
            if not has_int8:
                raise JointError("int8 needs an x86 CPU with AVX2; use bf16 on a GPU, or fp32")
            int8.convert(self.transformer)

    def description(self) -> dict[str, str]:
        """All but the weights, as text."""
        config = _plain_settings(self.transformer.config.to_dict())
        return {"config": json.dumps(config), "tokenizer": self.tokenizer.to_str()}

    @classmethod
    def from_description(cls, description: dict[str, str], window: int) -> "Encoder":
        config = AutoConfig.for_model(**_plain_settings(json.loads(description["config"])))
        transformer = AutoModel.from_config(config, dtype=torch.float32, trust_remote_code=False)
        return cls(transformer, Tokenizer.from_str(description["tokenizer"]), window)

    def forward(self, inputs: Inputs, word_dropout: float = 0) -> Tensor:
        """[words, size]: the mean of each word's token vectors."""
        embed = self.transformer.get_input_embeddings()
        tokens = embed(inputs.tokens)
        if word_dropout:  # a blank word keeps its letter case, and its context must do the rest
            kept = torch.rand(len(inputs), device=tokens.device) >= word_dropout
            tokens = tokens * kept[inputs.token_word, None]
        tokens = tokens + self.shape(inputs.shape[inputs.token_word])
        opening, closing = (embed(inputs.tokens.new_tensor(ids)) for ids in (self.opening, self.closing))

        windows = [torch.cat([opening, window, closing]) for window in tokens.split(self._window_sizes(inputs))]
        encoded = {}
        for batch, width in self._batches([len(window) for window in windows], tokens.is_cuda):
            padded = torch.stack([F.pad(windows[at], (0, 0, 0, width - len(windows[at]))) for at in batch])
            lengths = inputs.tokens.new_tensor([len(windows[at]) for at in batch])
            mask = torch.arange(width, device=tokens.device) < lengths[:, None]
            with self._precision():
                states = self.transformer(inputs_embeds=padded, attention_mask=mask.long()).last_hidden_state
            for at, state in zip(batch, states, strict=True):
                encoded[at] = state[len(opening) : len(windows[at]) - len(closing)]
        in_order = torch.cat([encoded[at] for at in range(len(windows))]).float()
        return group_sum(in_order, inputs.token_word, len(inputs)) / inputs.token_word.bincount()[:, None]

    def _batches(self, lengths: list[int], on_gpu: bool) -> Iterator[tuple[list[int], int]]:
        """Windows of like length, and the width to pad them to.

        In prediction a window's width follows from its own length. Other padding would change its last bits,
        and int8 rounding would magnify that until a document's result depended on its batch.
        """
        widths = defaultdict(list)
        for at, length in enumerate(lengths):
            own = min(length + -length % _WIDTH_STEP, self.window)
            widths[max(lengths) if self.training else own].append(at)
        for width, windows in widths.items():
            count = max((_GPU_TOKENS if on_gpu else _CORE_TOKENS * torch.get_num_threads()) // width, 1)
            yield from ((windows[first : first + count], width) for first in range(0, len(windows), count))

    def _window_sizes(self, inputs: Inputs) -> list[int]:
        """Windows of about one size in each document, cut between sentences where possible."""
        breaks = (inputs.sentence[inputs.token_word].diff().nonzero()[:, 0] + 1).tolist()
        cuts = [0]
        for end in inputs.document[inputs.token_word].bincount().cumsum(0).tolist():
            while (left := end - cuts[-1]) > self.room:
                size = left / math.ceil(left / (0.95 * self.room))
                if self.training:  # other cuts each epoch are new examples
                    size *= random.uniform(0.85, 1.15)
                at = bisect_right(breaks, cuts[-1] + size)
                near = [b for b in breaks[max(at - 1, 0) : at + 1] if size / 2 < b - cuts[-1] <= self.room]
                cuts.append(min(near, key=lambda b: abs(b - cuts[-1] - size), default=cuts[-1] + self.room))
            cuts.append(end)
        return [end - start for start, end in pairwise(cuts)]


def _plain_settings(config: dict[str, Any]) -> dict[str, Any]:
    """Drop local paths, and the settings through which transformers fetches and runs code."""
    return {
        key: _plain_settings(value) if isinstance(value, dict) else value
        for key, value in config.items()
        if not str(key).startswith("_")
        and not any(word in str(key) for word in ("implementation", "auto_map", "quantization", "kernel_config"))
    }
