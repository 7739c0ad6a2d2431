"""Train a checkpoint's chain decoder alone, on what the rest of the network makes of some gold documents.

The decoder needs many more steps than the other heads, and by itself it takes them ten times as fast.
"""

import argparse
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any

import torch
from torch import Tensor

from joint import Document
from joint.checkpoints import checkpoint as checkpoints
from joint.checkpoints.migrations import PREFIX
from joint.formats.corpora.sources import read_gold
from joint.inference.runtime.precision import read_in_int8
from joint.kb.store import EntityStore
from joint.model.coref.clustering import ChainDecoder
from joint.model.network import Given, Network, Noise
from joint.training.config import TrainingConfig
from joint.training.data.batches import Batch, BatchBuilder
from joint.training.data.passages import passages
from joint.training.losses.chains import Referents, chain_loss
from scripts.running import run

PASSAGE_WORDS, STEP_CHARACTERS = 3000, 8000
RATE, WARMUP_STEPS = 5e-3, 30
HELD_OUT = 12  # one step in so many
_WORDS_PER_UNIT = 250


@dataclass
class Step:
    batch: Batch
    arguments: tuple[Any, ...]  # the decoder's, of which the first is the mentions

    def loss(self, decoder: ChainDecoder, temperature: float) -> Tensor:
        mentions, inputs, targets = self.arguments[0], self.batch.inputs, self.batch.targets
        joins = decoder(*self.arguments, temperature)
        return chain_loss(joins, Referents.of(mentions, targets), mentions, inputs, targets) / _WORDS_PER_UNIT


def sampled(shares: dict[str, float], random: Random) -> Iterator[Document]:
    for source, share in shares.items():
        is_empty = Path(source).is_file() and not Path(source).stat().st_size  # as a recipe's may be
        for document in () if is_empty else read_gold([source]):
            if random.random() < share:
                yield from passages(document, PASSAGE_WORDS)


def grouped(documents: list[Document]) -> Iterator[list[Document]]:
    group, characters = list[Document](), 0
    for document in sorted(documents, key=lambda document: len(document.text)):
        if group and characters + len(document.text) > STEP_CHARACTERS:
            yield group
            group, characters = [], 0
        group.append(document)
        characters += len(document.text)
    yield group


@torch.no_grad()
def record(network: Network, documents: list[Document], kb: EntityStore, recipe: TrainingConfig) -> list[Step]:
    """Run the network as in training, whose noise stands in for text that it has not seen."""
    network.train().encoder.freeze()
    read_in_int8(network.encoder)
    build, steps = BatchBuilder(network, [kb], recipe), list[Step]()
    for seed, group in enumerate(grouped(documents)):
        if isinstance(batch := build(group, seed), Batch):

            def keep(decoder: object, arguments: tuple[Any, ...], batch: Batch = batch) -> None:
                steps.append(Step(batch, arguments[:-1]))

            given, noise = Given(candidates=batch.given_candidates), Noise(batch.kb_mask, recipe.word_dropout)
            with network.chain_decoder.register_forward_pre_hook(keep):
                network(batch.inputs, batch.table or kb, batch.targets.links_all, given, noise)
    return steps


def fit(decoder: ChainDecoder, steps: list[Step], epochs: int, recipe: TrainingConfig, random: Random) -> None:
    random.shuffle(steps)
    held_out, steps = steps[: len(steps) // HELD_OUT], steps[len(steps) // HELD_OUT :]
    total = max(epochs * len(steps), 1)
    optimizer = torch.optim.AdamW(decoder.parameters(), RATE, betas=(0.9, 0.98), weight_decay=recipe.weight_decay)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda done: min((done + 1) / WARMUP_STEPS, 1 - done / total)
    )
    for epoch in range(epochs):
        random.shuffle(steps)
        for step in steps:
            torch.manual_seed(random.getrandbits(32))
            optimizer.zero_grad()
            step.loss(decoder.train(), recipe.chain_noise).backward()
            torch.nn.utils.clip_grad_norm_(decoder.parameters(), 1.0)
            optimizer.step()
            schedule.step()
        with torch.no_grad():
            losses = [step.loss(decoder.eval(), 0).item() for step in held_out]
        print(f"epoch {epoch}: held-out loss {fmean(losses or [0]):.3f}", file=sys.stderr)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", help="a stage's, whose settings give the noise")
    parser.add_argument("output")
    help = "a corpus with chains, and the share of its documents to take; may be repeated"
    parser.add_argument("--gold", nargs=2, action="append", required=True, metavar=("SOURCE", "SHARE"), help=help)
    parser.add_argument("--kb", type=Path, required=True)
    parser.add_argument("--epochs", type=int, default=8)
    options = parser.parse_args()
    checkpoint, random = checkpoints.read(options.checkpoint), Random(0)
    network, recipe = checkpoints.restore(checkpoint), TrainingConfig(**checkpoint["hyper_parameters"]["training"])

    documents = list(sampled({source: float(share) for source, share in options.gold}, random))
    steps = record(network, documents, EntityStore(options.kb), recipe)
    fit(network.chain_decoder, steps, options.epochs, recipe, random)
    checkpoint["state_dict"] |= network.chain_decoder.half().state_dict(prefix=f"{PREFIX}chain_decoder.")
    checkpoints.write(checkpoint, options.output)


if __name__ == "__main__":
    run(main)
