"""The shared encoder: one pass over the documents, in windows, gives a vector for each word."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import asdict
from itertools import accumulate
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional as F
from torch.nn.attention import SDPBackend, sdpa_kernel

from joint.errors import JointError
from joint.inputs.batch import Inputs, Shape
from joint.inputs.windows import NO_WORD, WindowCutter, Windows
from joint.model.config import ModelConfig
from joint.model.encoder import pretrained
from joint.model.encoder.lora import Adapted, add_update, is_update

_CORE_TOKENS, _GPU_TOKENS = 768, 65_536  # in one pass of prediction; more would overflow a core's cache
_CPU_WIDTH_STEP, _GPU_WIDTH_STEP = 8, 64  # on a GPU, another pass costs more than padding does
# Not cuDNN's attention, which spends longer on planning for each new shape than the whole pass takes.
_GPU_ATTENTION = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]

WindowReader = Callable[[Tensor, list[int]], Callable[[], Tensor]]
"""It takes [tokens, embedding size] to overwrite, and the windows' sizes. What it returns gives [tokens, size]."""


class Encoder(nn.Module):
    def __init__(
        self,
        transformer: pretrained.Transformer,
        tokenizer: Tokenizer,
        window: int,
        word_by_word: bool = False,
        adapted: Adapted | None = None,
        context: int = 0,
    ) -> None:
        super().__init__()
        if getattr(transformer, "pooler", None) is not None:
            transformer.pooler = None
        self.transformer, self.adapted = transformer, adapted
        if adapted:
            add_update(transformer, adapted.rank)
        self.embeddings.requires_grad_(False)  # so the words that training never sees stay in line with the others
        self.shape = nn.Embedding(len(Shape), self.embeddings.shape[1])
        nn.init.zeros_(self.shape.weight)
        self.line_start = nn.Parameter(torch.zeros(self.embeddings.shape[1]))
        self.size: int = transformer.config.hidden_size
        self.window = pretrained.usable_window(transformer, window)
        self.cut_windows = WindowCutter(tokenizer, self.window, word_by_word, context)
        self.uses_bf16 = False  # in prediction; in training, the Trainer decides
        self.stand_in: WindowReader | None = None  # for a frozen transformer; it is faster, and never saved

    @property
    def embeddings(self) -> Tensor:
        return pretrained.word_embeddings(self.transformer)

    def description(self) -> dict[str, Any]:
        """Return all that it takes to rebuild the encoder, except the weights."""
        return {
            "config": pretrained.describe(self.transformer),
            "tokenizer": self.cut_windows.tokenizer.to_str(),
            "word_by_word": self.cut_windows.word_by_word,
            "adapted": self.adapted and asdict(self.adapted),
        }

    @classmethod
    def from_description(
        cls, description: dict[str, Any], window: int, will_train: bool = True, context: int = 0
    ) -> "Encoder":
        adapted = Adapted(**description["adapted"]) if description.get("adapted") else None
        if adapted:
            transformer = pretrained.fetched(description["config"], adapted.name, adapted.revision)
        else:
            transformer = pretrained.unfilled(description["config"], will_train)
        tokenizer = Tokenizer.from_str(description["tokenizer"])
        return cls(transformer, tokenizer, window, description["word_by_word"], adapted, context)

    @classmethod
    def from_config(cls, config: ModelConfig) -> "Encoder":
        name, revision = config.encoder, config.encoder_revision
        transformer, tokenizer = pretrained.load_pretrained(name, revision)
        adapted = Adapted(name, pretrained.commit_of(name, revision), config.lora_rank) if config.lora_rank else None
        return cls(transformer, tokenizer, config.window, adapted=adapted, context=config.context)

    def fetched_weights(self, prefix: str) -> dict[str, Tensor]:
        """Return the weights that come from the hub, and so are in no checkpoint."""
        weights = self.transformer.state_dict(prefix=f"{prefix}transformer.") if self.adapted else {}
        return {name: value for name, value in weights.items() if not is_update(name)}

    def freeze(self) -> None:
        self.requires_grad_(False)
        self.transformer.eval()

    def recompute_activations(self) -> None:
        if not self.transformer.supports_gradient_checkpointing:
            raise JointError(f"transformers has no gradient checkpointing for {self.transformer.config.model_type}")
        self.transformer.activation_checkpointing_enable()

    def forward(self, inputs: Inputs, word_dropout: float = 0) -> Tensor:
        """[words, size]: the mean of each word's token vectors."""
        return self.begin(inputs, word_dropout)()

    def begin(self, inputs: Inputs, word_dropout: float = 0) -> Callable[[], Tensor]:
        """Return the rest of `forward`. A stand-in reads on other cores meanwhile."""
        windows = inputs.windows
        embedded = self._embed(inputs, word_dropout)  # [tokens, embedding size]
        if self.stand_in:
            read = self.stand_in(embedded.detach(), windows.sizes)
            return lambda: _by_word(read(), inputs)
        with self._precision(embedded.device), sdpa_kernel(_GPU_ATTENTION) if embedded.is_cuda else nullcontext():
            states = self._read(embedded, windows)
        return lambda: _by_word(states, inputs)

    def _read(self, embedded: Tensor, windows: Windows) -> Tensor:
        starts = list(accumulate(windows.sizes, initial=0))
        states = embedded.new_empty(len(embedded), self.size)
        for chosen, width in self._passes(windows.sizes, embedded.is_cuda):
            start, size = windows.tokens.new_tensor([(starts[at], windows.sizes[at]) for at in chosen]).split(1, 1)
            place = torch.arange(width, device=embedded.device)
            is_token = place < size  # [windows, width]
            token = (start + place) * is_token
            padded = F.embedding(token, embedded) * is_token[..., None]
            encoded = self.transformer(inputs_embeds=padded, attention_mask=is_token.long())[0]
            real = is_token.nonzero(as_tuple=True)
            states[token[real]] = encoded[real].to(states.dtype)
        return states

    def _embed(self, inputs: Inputs, word_dropout: float) -> Tensor:
        word = inputs.windows.token_word
        is_special = word == NO_WORD
        embedded = self.transformer.get_input_embeddings()(inputs.windows.tokens)
        if word_dropout:  # a blank word keeps its letter case, and its context must do the rest
            is_kept = torch.rand(len(inputs), 1, device=word.device) >= word_dropout
            embedded = embedded * (is_kept[word] | is_special[:, None])
        # One row for each shape within a line, one for each at a line's start, and one of zeros.
        layouts = F.pad(torch.cat([self.shape.weight, self.shape.weight + self.line_start]), (0, 0, 0, 1))
        layout = inputs.shape[word] + len(Shape) * ~inputs.continues_line[word]
        return F.embedding(layout.masked_fill(is_special, len(layouts) - 1), layouts).add_(embedded)

    def _passes(self, sizes: list[int], on_gpu: bool) -> Iterator[tuple[list[int], int]]:
        """The windows to read together, and the width to pad them to.

        A training batch is one pass, unless a CPU reads it frozen.
        In prediction a window's width follows from its own size. Other padding would change its last bits,
        and the rounding in bf16 would magnify that until a document's result depended on its batch.
        """
        if self.transformer.training or (self.training and on_gpu):
            yield list(range(len(sizes))), max(sizes)
            return
        by_width = defaultdict(list)
        for at, size in enumerate(sizes):
            rounded_up = size + -size % (_GPU_WIDTH_STEP if on_gpu else _CPU_WIDTH_STEP)
            by_width[min(rounded_up, self.window)].append(at)
        budget = _GPU_TOKENS if on_gpu else _CORE_TOKENS * torch.get_num_threads()
        for width, windows in by_width.items():
            count = max(budget // width, 1)
            for first in range(0, len(windows), count):
                yield windows[first : first + count], width

    def _precision(self, device: torch.device) -> AbstractContextManager:
        if pretrained.needs_fp32(self.transformer):
            return torch.autocast(device.type, enabled=False)
        return torch.autocast(device.type, torch.bfloat16) if self.uses_bf16 else nullcontext()


def _by_word(states: Tensor, inputs: Inputs) -> Tensor:
    first_parts = torch.searchsorted(inputs.windows.part_word, torch.arange(len(inputs), device=states.device))
    return F.embedding_bag(inputs.windows.part_token, states.float(), first_parts, mode="mean")
