"""Checkpoints: Lightning's layout, plus all that it takes to rebuild the network offline."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import torch
from tokenizers import Tokenizer
from torch import Tensor

from joint.atomic import replacing
from joint.checkpoints.migrations import FORMAT_VERSION, PREFIX, migrate
from joint.checkpoints.transfer import Transfer, Weights, layouts_of, transfer
from joint.errors import JointError
from joint.kb.vocabulary import Vocabulary, quantize
from joint.model.config import ModelConfig
from joint.model.encoder.word_encoder import Encoder
from joint.model.labels import Labels
from joint.model.network import Network

Checkpoint = dict[str, Any]
_SCALES = "_scales"


def describe(network: Network) -> dict[str, Any]:
    """The `joint` entry of a checkpoint."""
    vocabulary = network.entity_encoder.vocabulary
    embeddings = [vocabulary.codes, vocabulary.scales]
    is_the_encoders = all(map(torch.equal, embeddings, quantize(network.encoder.embeddings.cpu())))
    return {
        "format_version": FORMAT_VERSION,
        "config": asdict(network.config),
        "labels": asdict(network.labels),
        "features": layouts_of(network),
        "history": network.history,
        "encoder": network.encoder.description(),
        "vocabulary": {
            "tokenizer": vocabulary.tokenizer.to_str(),
            "embeddings": None if is_the_encoders else embeddings,  # they are a third of the file
        },
    }


def own_weights(network: Network) -> dict[str, Tensor]:
    """The `state_dict` entry of a checkpoint."""
    fetched = network.encoder.fetched_weights(f"{PREFIX}encoder.")
    return {name: value for name, value in network.state_dict(prefix=PREFIX).items() if name not in fetched}


def read(path: str | Path) -> Checkpoint:
    """Read a checkpoint, and migrate it to the current format."""
    if not Path(path).is_file():
        raise JointError(f"{path}: no such checkpoint file")
    try:
        checkpoint = torch.load(path, map_location="cpu", weights_only=True)
    except Exception:  # torch raises a different error for each way in which a file can be broken
        raise JointError(f"{path}: not a readable checkpoint; it is cut off, damaged or holds code") from None
    with naming(path):
        migrate(checkpoint)
    return checkpoint


def write(checkpoint: Checkpoint, path: str | Path, compress: bool = False) -> None:
    """Compression is slow, so it is only for a file that is shared."""
    buffer = io.BytesIO()  # torch turns a failed write into an error that hides the cause
    torch.save(checkpoint, buffer)
    with replacing(path) as scratch:
        scratch.write_bytes((_compressed(buffer) if compress else buffer).getbuffer())


def _compressed(saved: io.BytesIO) -> io.BytesIO:
    """Torch's file is a zip archive, which it reads compressed too. A multilingual tokenizer shrinks most."""
    buffer = io.BytesIO()
    with ZipFile(saved) as plain, ZipFile(buffer, "w") as compressed:
        for entry in plain.infolist():
            compressed.writestr(ZipInfo(entry.filename), plain.read(entry), ZIP_DEFLATED, compresslevel=3)
    return buffer


@contextmanager
def naming(path: str | Path) -> Iterator[None]:
    """Say which checkpoint a fault in the block comes from."""
    try:
        yield
    except JointError as error:
        raise JointError(f"{path}: {error}") from None
    except (KeyError, TypeError, ValueError, RuntimeError, AttributeError) as error:
        raise JointError(f"{path}: the checkpoint is damaged ({str(error).splitlines()[0]})") from None


def load_network(path: str | Path, **changes: Any) -> Network:
    """Load a network for prediction, with `changes` to its config."""
    checkpoint = read(path)
    with naming(path):
        return restore(checkpoint, will_train=False, **changes).eval()


def restore(checkpoint: Checkpoint, will_train: bool = True, **changes: Any) -> Network:
    """The checkpoint's network. No weight may be missing or left over, but for another fusion's or a migration's."""
    network, outcome = rebuild(checkpoint, Labels(**checkpoint["joint"]["labels"]), will_train, seed=0, **changes)
    excused = list(checkpoint["joint"].get("untrained", ()))
    if network.config.fusion != checkpoint["joint"]["config"]["fusion"]:
        excused.append("fusion.")
    for names, problem in ((outcome.dropped, "has weights that this code does not"), (outcome.fresh, "lacks weights")):
        if names := [name for name in names if not name.startswith(tuple(excused))]:
            raise JointError(f"the checkpoint {problem} ({names[0]}); it is damaged, or from changed code")
    return network


def rebuild(
    checkpoint: Checkpoint, labels: Labels, will_train: bool = True, seed: int | None = None, **changes: Any
) -> tuple[Network, Transfer]:
    """A network with those of the checkpoint's weights that it has a place for. `seed` draws the others."""
    description = checkpoint["joint"]
    config = replace(ModelConfig(**description["config"]), **changes)
    encoder = Encoder.from_description(description["encoder"], config.window, will_train, config.context)
    values = encoder.fetched_weights("encoder.") | _unpacked(checkpoint["state_dict"])
    weights = Weights(values, description["features"])
    stored = description["vocabulary"]
    if stored["embeddings"] is None:
        embeddings = weights.values[_embeddings_name(encoder)]
    else:
        codes, scales = stored["embeddings"]
        embeddings = codes * scales.float()
    with torch.random.fork_rng(devices=[], enabled=seed is not None):
        if seed is not None:
            torch.default_generator.manual_seed(seed)
        network = Network(config, encoder, Vocabulary(Tokenizer.from_str(stored["tokenizer"]), embeddings), labels)
    outcome = transfer(weights, Weights.of(network))
    network.load_state_dict(outcome.values)
    network.history = description.get("history", [])
    return network, outcome


def export(source: str | Path, target: str | Path) -> None:
    """Write a checkpoint for sharing: no optimiser or paths, fp16 weights, int8 word embeddings."""
    checkpoint = read(source)
    network = restore(checkpoint)
    state = {name: value.half() if value.is_floating_point() else value for name, value in own_weights(network).items()}
    if (embeddings := PREFIX + _embeddings_name(network.encoder)) in state:
        state[embeddings], state[embeddings + _SCALES] = quantize(network.encoder.embeddings)
    kept = {key: checkpoint[key] for key in ("hyper_parameters", "pytorch-lightning_version")}
    kept["hyper_parameters"]["training"] = without_paths(kept["hyper_parameters"]["training"])
    write(kept | {"joint": describe(network), "state_dict": state}, target, compress=True)


def without_paths(training: dict[str, Any]) -> dict[str, Any]:
    """Return a run's `training` settings, with only the file's name of the checkpoint that it started from."""
    return training | {"start_from": training.get("start_from") and Path(training["start_from"]).name}


def _unpacked(state: dict[str, Tensor]) -> dict[str, Tensor]:
    """The network's weights, with `export`'s int8 undone."""
    weights = {name.removeprefix(PREFIX): value for name, value in state.items()}
    for name in [name for name, value in weights.items() if value.dtype == torch.int8 and name + _SCALES in weights]:
        weights[name] = weights[name].float().mul_(weights.pop(name + _SCALES))
    return weights


def _embeddings_name(encoder: Encoder) -> str:
    return next(name for name, weights in encoder.named_parameters("encoder") if weights is encoder.embeddings)
