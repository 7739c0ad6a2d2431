"""Hugging Face encoders: from the hub, from a checkpoint's description of one, and their quirks.

transformers takes seconds to import, so only the functions that need it do.
"""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import torch
from tokenizers import Tokenizer

from joint.errors import JointError
from joint.kb.vocabulary import quantize
from joint.model.encoder import bert

Transformer = Any
"""A `PreTrainedModel`, or the `Bert` that stands for one."""

_ATTENTION_DROPOUT = ("attention_probs_dropout_prob", "attention_dropout")
_RUNS_CODE = ("implementation", "auto_map", "quantization", "kernel_config")
# On CUDA, transformers would fetch kernels from the hub and run them. `weights_only` is for a `pytorch_model.bin`.
_RUNS_NO_CODE: dict[str, Any] = {"trust_remote_code": False, "use_kernels": False, "weights_only": True}
_SHORTEST_WINDOW = 16


def load_pretrained(name: str, revision: str | None = None) -> tuple[Transformer, Tokenizer]:
    from transformers import AutoConfig, AutoTokenizer

    with _loading(name):
        tokenizer = AutoTokenizer.from_pretrained(name, revision=revision, trust_remote_code=False)
        config = AutoConfig.from_pretrained(name, revision=revision, trust_remote_code=False)
    if not tokenizer.is_fast:
        raise JointError(f"the encoder {name!r} has no fast tokenizer")
    # Attention dropout rules out the fused kernel, and costs a third of a training step on a CPU.
    config.update({key: 0.0 for key in _ATTENTION_DROPOUT if hasattr(config, key)})
    tokenizer.backend_tokenizer.no_padding()
    tokenizer.backend_tokenizer.no_truncation()
    return _with_weights(config, name, revision).train(), tokenizer.backend_tokenizer


def commit_of(name: str, revision: str | None) -> str | None:
    """None for a folder. The hub's cache keeps each commit in a folder of that name."""
    from transformers.utils import cached_file

    with _loading(name):
        return (
            None if Path(name).is_dir() else Path(cached_file(name, "config.json", revision=revision) or "").parent.name
        )


def _with_weights(config: Any, name: str, revision: str | None) -> Transformer:
    from transformers import AutoModel

    with _loading(name):
        transformer = AutoModel.from_pretrained(
            name, config=config, dtype=torch.float32, revision=revision, **_RUNS_NO_CODE
        )
    # Train on the rounded embeddings, so that storing them in int8 changes nothing.
    embeddings = word_embeddings(transformer).detach()
    codes, scales = quantize(embeddings)
    embeddings.copy_(codes * scales.float())
    return transformer


@contextmanager
def _loading(name: str) -> Iterator[None]:
    try:
        with quietly():
            yield
    except (OSError, ValueError, UnpicklingError) as error:
        raise JointError(f"cannot load the encoder {name!r}: {str(error).splitlines()[0]}") from None


@contextmanager
def quietly() -> Iterator[None]:
    """transformers reports the language-model head that we leave out as if it were a fault."""
    from transformers.utils import logging

    verbosity, has_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    if not sys.stderr.isatty():
        logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if has_bars:
            logging.enable_progress_bar()


def describe(transformer: Transformer) -> str:
    return json.dumps(_plain_settings(transformer.config.to_dict()))


def fetched(description: str, name: str, revision: str | None) -> Transformer:
    """Build the described transformer, with the pretrained weights of the named encoder."""
    from transformers import AutoConfig

    config = AutoConfig.for_model(**_plain_settings(json.loads(description)))
    return _with_weights(config, name, revision)


def unfilled(description: str, will_train: bool) -> Transformer:
    """Build the described transformer, ready for a checkpoint's weights."""
    settings = _plain_settings(json.loads(description))
    if not will_train and settings["model_type"] == "bert" and bert.is_plain(settings):
        return bert.Bert(settings)
    from transformers import AutoConfig, AutoModel

    return AutoModel.from_config(AutoConfig.for_model(**settings), dtype=torch.float32, trust_remote_code=False)


def _plain_settings(config: dict[str, Any]) -> dict[str, Any]:
    """Drop local paths, and the settings through which transformers fetches and runs code."""
    return {
        key: _plain_settings(value) if isinstance(value, dict) else value
        for key, value in config.items()
        if not str(key).startswith("_") and not any(word in str(key) for word in _RUNS_CODE)
    }


def word_embeddings(transformer: Transformer) -> torch.Tensor:
    return transformer.get_input_embeddings().weight


def usable_window(transformer: Transformer, window: int) -> int:
    """RoBERTa's family lists 514 positions, but counts from after its padding token and so has 512."""
    listed = getattr(transformer.config, "max_position_embeddings", window)
    if not _SHORTEST_WINDOW <= window <= listed:
        raise JointError(
            f"the window must be from {_SHORTEST_WINDOW} to {listed} tokens for this encoder, not {window}"
        )
    positions = getattr(getattr(transformer, "embeddings", None), "position_embeddings", None)
    padding = getattr(positions, "padding_idx", None)
    return window if padding is None else min(window, listed - padding - 1)


def needs_fp32(transformer: Transformer) -> bool:
    """DeBERTa v1 masks its attention with the least fp32 number, which overflows in bf16 and fp16."""
    return transformer.config.model_type == "deberta"
