"""The network that a run starts with: a new one, a trained one to fine-tune, or its own to resume."""

import sys
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from joint.checkpoints import checkpoint as checkpoints
from joint.checkpoints.migrations import PREFIX
from joint.checkpoints.transfer import Weights, transfer
from joint.errors import JointError
from joint.formats.taxonomy import load_taxonomy
from joint.kb.vocabulary import Vocabulary
from joint.model.config import ModelConfig
from joint.model.encoder.pretrained import load_pretrained, word_embeddings
from joint.model.encoder.word_encoder import Encoder
from joint.model.labels import Labels
from joint.model.network import Network
from joint.paths import RELEASED_CHECKPOINT, checkpoint_path

_OF_THE_ENCODER = "encoder", "encoder_revision", "lora_rank"
_FIXED = (*_OF_THE_ENCODER, "size", "scorer_size", "entity_encoder", "entity_words")
_SCORING = ("retriever.descriptions", "described_antecedents", "context", "mention_scorer", "fusion", "chain_scorer")
_LINKER_SETTINGS = (
    "retrieved",
    "aliased",
    "description_depth",
    "spelt",
    "names_depth",
    "pool_size",
    "scorer_size",
    "link_threshold",
    "link_lead",
    "mention_threshold",
)


def starting_network(
    config: ModelConfig, start_from: str | None, labels: Labels, fresh_linker: bool = False, fresh_encoder: bool = False
) -> Network:
    if config.taxonomy:
        labels = replace(labels, taxonomy=asdict(load_taxonomy(config.taxonomy)))
    if start_from and fresh_encoder:
        return _on_another_encoder(str(checkpoint_path(start_from)), config, labels)
    if start_from:
        return _to_fine_tune(str(checkpoint_path(start_from)), config, labels, fresh_linker)
    return Network(config, Encoder.from_config(config), _vocabulary(config.entity_words), labels)


def resumed_network(path: Path, asked: ModelConfig) -> Network:
    """It comes from the checkpoint, since the same config may make another network today."""
    checkpoint = checkpoints.read(path)
    with checkpoints.naming(path):
        network = checkpoints.restore(checkpoint, **_changes(asked, checkpoint))
    network.history = network.history[:-1]  # the last stage is this one, which goes on
    return network.train()


def _vocabulary(encoder: str | None) -> Vocabulary:
    if encoder is None:
        return checkpoints.load_network(RELEASED_CHECKPOINT).entity_encoder.vocabulary
    transformer, tokenizer = load_pretrained(encoder)
    return Vocabulary(tokenizer, word_embeddings(transformer))


def _to_fine_tune(path: str, asked: ModelConfig, labels: Labels, fresh_linker: bool) -> Network:
    """The checkpoint's network, with room for new types, and the settings of `asked` that are not defaults."""
    checkpoint = checkpoints.read(path)
    with checkpoints.naming(path):
        if fresh_linker:
            _forget_linker(checkpoint, asked)
        changes, known = _changes(asked, checkpoint), Labels(**checkpoint["joint"]["labels"])
        is_new_task = labels.taxonomy and not known.taxonomy  # its entities are not the old mentions
        network, outcome = checkpoints.rebuild(checkpoint, labels if is_new_task else known | labels, **changes)
    if fresh := [name for name in outcome.fresh if not (fresh_linker and name.startswith(_SCORING))]:
        layers = dict.fromkeys(name.rpartition(".")[0] for name in fresh)
        print(f"Not in the checkpoint, and so trained from scratch: {', '.join(layers)}.", file=sys.stderr)
    return network.train()


def _on_another_encoder(path: str, asked: ModelConfig, labels: Labels) -> Network:
    """Much of what the heads know does not depend on the encoder, such as how names and counts tell an entity."""
    old = checkpoints.load_network(path)
    config = replace(old.config, **asked.changes() | {name: getattr(asked, name) for name in _OF_THE_ENCODER})
    known = replace(old.labels, languages=[])
    network = Network(config, Encoder.from_config(config), old.entity_encoder.vocabulary, known | labels)
    heads = Weights.of(old)
    heads.values = {name: value for name, value in heads.values.items() if not name.startswith("encoder.")}
    network.load_state_dict(transfer(heads, Weights.of(network)).values)
    network.history = old.history
    return network


def _forget_linker(checkpoint: checkpoints.Checkpoint, asked: ModelConfig) -> None:
    """Drop the link scorers' weights and settings from the checkpoint. The query encoder stays."""
    state, prefixes = checkpoint["state_dict"], tuple(PREFIX + part for part in _SCORING)
    checkpoint["state_dict"] = {name: value for name, value in state.items() if not name.startswith(prefixes)}
    checkpoint["joint"]["config"] |= {name: getattr(asked, name) for name in _LINKER_SETTINGS}


def _changes(asked: ModelConfig, checkpoint: checkpoints.Checkpoint) -> dict[str, Any]:
    changes, trained = asked.changes(), ModelConfig(**checkpoint["joint"]["config"])
    for name in _FIXED:
        if name in changes and changes[name] != getattr(trained, name):
            raise JointError(f"its model.{name} is {getattr(trained, name)!r}, which further training cannot change")
    return changes
