"""Train a checkpoint's last step again, with and without pooling and fusion, for `ablate.py --retrained`.

All before that step is frozen and computed once a batch, so the variants learn from the same vectors.
"""

import argparse
from collections.abc import Callable
from contextlib import chdir
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import torch
import yaml
from torch import nn
from tqdm import tqdm

from joint.checkpoints import checkpoint as checkpoints
from joint.checkpoints.transfer import Weights, transfer
from joint.inference.runtime.precision import read_in_int8
from joint.kb.store import EntityStore
from joint.model.network import Network
from joint.paths import CONFIGS, checkpoint_path
from joint.training.config import TrainingConfig
from joint.training.data.batches import Batch, BatchBuilder, Batches
from joint.training.data.datamodule import JointData
from joint.training.data.sampler import StepSampler
from joint.training.losses.combined import compute_losses
from joint.training.optimizer import make_optimizer
from scripts.running import run

VARIANTS: dict[str, dict[str, Any]] = {
    "both": {},
    "neither": {"pooling": False, "fusion": "none"},
    "pooling only": {"fusion": "none"},
    "fusion only": {"pooling": False},
}
SHARED = (
    "encoder",
    "detector",
    "retriever",
    "context",
    "mention_scorer",
    "described_antecedents",
    "antecedent_scorer",
    "chain_decoder",
)


def variant_of(path: Path, changes: dict[str, Any]) -> Network:
    """Its chain scorer starts as the mention scorer, which has seen neither pooling nor fusion."""
    network = checkpoints.load_network(path, **changes).requires_grad_(False)
    start = transfer(Weights.of(network.mention_scorer), Weights.of(network.chain_scorer))
    network.chain_scorer.load_state_dict(start.values)
    for layer in network.fusion.modules():
        if isinstance(layer, nn.Linear):
            layer.reset_parameters()
    for part in (network.fusion, network.chain_scorer):
        part.requires_grad_().train()
    network.training = True  # for the noise in its chains
    return network


class Replay:
    """Each frozen part of the networks runs once, and repeats that answer until `answers` is cleared."""

    def __init__(self, networks: list[Network]) -> None:
        self.answers: dict[str, Any] = {}
        for name in SHARED:
            once = self._once(name, networks[0].get_submodule(name).forward)
            for network in networks:
                network.get_submodule(name).forward = once

    def _once(self, name: str, forward: Callable[..., Any]) -> Callable[..., Any]:
        def replayed(*arguments: Any, **options: Any) -> Any:
            if name not in self.answers:
                self.answers[name] = forward(*arguments, **options)
            return self.answers[name]

        return replayed


def train(networks: list[Network], data: JointData, kb: EntityStore, recipe: TrainingConfig, steps: int) -> None:
    read_in_int8(networks[0].encoder)
    replay, build = Replay(networks), BatchBuilder(networks[0], [kb], recipe)
    lengths = [length for texts in data.train.texts() for length in build.preprocess.count_tokens(texts)]
    sampler = StepSampler(lengths, data.batch_tokens, None, processes=1, rank=0, seed=0)
    batches, steps = Batches(data.train, build), min(steps, len(sampler))
    optimizers = [make_optimizer(network, recipe, steps, is_fused=True) for network in networks]
    for step in tqdm(islice(sampler, steps), total=steps):
        batch = batches[step]
        if not isinstance(batch, Batch):
            continue
        replay.answers.clear()
        for network, own in zip(networks, optimizers, strict=True):
            if (loss := compute_losses(network, batch, batch.table or kb, recipe).get("chain_link")) is not None:
                loss.backward()
                nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            own["optimizer"].step()
            own["optimizer"].zero_grad()
            own["lr_scheduler"]["scheduler"].step()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="a folder, for one checkpoint a variant")
    parser.add_argument("--config", type=Path, default=CONFIGS / "stages" / "linker.yaml", help="its corpora and noise")
    parser.add_argument("--data", default="runs/recipes", help="a recipe's folder, which holds those corpora")
    parser.add_argument("--kb", required=True)
    parser.add_argument("--checkpoint")
    parser.add_argument("--steps", type=int, default=1000)
    options = parser.parse_args()

    torch.manual_seed(0)
    path, config = checkpoint_path(options.checkpoint), yaml.safe_load(options.config.read_text("utf-8"))
    recipe = replace(TrainingConfig(**config["training"]), tables=0, linker_lr=1e-3)  # the study has one KB
    data = JointData(**config["data"] | {"kb": options.kb, "other_kbs": None})
    with chdir(options.data):
        data.setup("fit")
    networks = [variant_of(path, changes) for changes in VARIANTS.values()]
    train(networks, data, data.open_kbs(networks[0].entity_encoder)[0], recipe, options.steps)
    for name, network in zip(VARIANTS, networks, strict=True):
        checkpoint = {"joint": checkpoints.describe(network), "state_dict": checkpoints.own_weights(network)}
        checkpoints.write(checkpoint, options.output / f"{name}.ckpt")


if __name__ == "__main__":
    run(main)
