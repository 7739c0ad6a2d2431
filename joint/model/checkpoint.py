"""Checkpoints: Lightning's layout, plus all that it takes to rebuild the network offline."""

import io
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from joint.errors import JointError
from joint.files import replacing
from joint.kb.space import quantize
from joint.model.config import ModelConfig
from joint.model.encoder import Encoder
from joint.model.labels import Labels
from joint.model.network import Network

FORMAT_VERSION = 1
_PREFIX = "network."
_SCALES = "_scales"


def describe(network: Network) -> dict[str, Any]:
    """The `joint` entry of a checkpoint."""
    return {
        "format_version": FORMAT_VERSION,
        "config": asdict(network.config),
        "labels": asdict(network.labels),
        "encoder": network.encoder.description(),
    }


def read(path: str | Path) -> dict[str, Any]:
    if not Path(path).is_file():
        raise JointError(f"{path}: no such checkpoint file")
    try:
        checkpoint = torch.load(path, map_location="cpu", weights_only=True)
    except Exception:  # torch raises a different error for each way in which a file can be broken
        raise JointError(f"{path}: not a readable checkpoint; it is cut off, damaged or holds code") from None
    description = checkpoint.get("joint") if isinstance(checkpoint, dict) else None
    if not isinstance(description, dict) or not isinstance(description.get("format_version"), int):
        raise JointError(f"{path}: not a joint checkpoint")
    if description["format_version"] > FORMAT_VERSION:
        raise JointError(f"{path}: written by a newer joint; upgrade to load it")
    return checkpoint


def write(checkpoint: dict[str, Any], path: str | Path) -> None:
    buffer = io.BytesIO()  # torch turns a failed write into an error that hides the cause
    torch.save(checkpoint, buffer)
    with replacing(path) as scratch:
        scratch.write_bytes(buffer.getbuffer())


def build_network(description: dict[str, Any], **changes: Any) -> Network:
    """The network that a checkpoint describes, with fresh weights."""
    config = replace(ModelConfig(**description["config"]), **changes)
    encoder = Encoder.from_description(description["encoder"], config.window)
    return Network(config, encoder, Labels(**description["labels"]))


def full_precision(state: dict[str, Tensor]) -> dict[str, Tensor]:
    """Undo `export`'s packing. Other checkpoints pass through."""
    return {
        name: value.float() * state[name + _SCALES].float() if name + _SCALES in state else value
        for name, value in state.items()
        if not name.endswith(_SCALES)
    }


def load_network(path: str | Path) -> Network:
    checkpoint = read(path)
    try:
        network = build_network(checkpoint["joint"])
        state = full_precision(checkpoint["state_dict"])
        network.load_state_dict({name.removeprefix(_PREFIX): value for name, value in state.items()})
    except (KeyError, TypeError, ValueError, RuntimeError) as error:
        raise JointError(f"{path}: the checkpoint is damaged ({str(error).splitlines()[0]})") from None
    return network.eval()


def export(source: str | Path, target: str | Path) -> None:
    """Write a checkpoint for sharing: no optimiser or paths, fp16 weights, int8 word embeddings."""
    checkpoint, network = read(source), load_network(source)
    state = {}
    for name, value in network.state_dict(prefix=_PREFIX).items():
        if value.data_ptr() == network.encoder.embeddings.data_ptr():
            state[name], state[name + _SCALES] = quantize(value)
        else:
            state[name] = value.half() if value.is_floating_point() else value
    kept = {key: checkpoint[key] for key in ("joint", "hyper_parameters", "pytorch-lightning_version")}
    write(kept | {"state_dict": state}, target)
