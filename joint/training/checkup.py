"""A few steps of prediction and of training on a device, beside the CPU's in fp32."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import torch

from joint import formats
from joint.inference.linker import Linker
from joint.kb.store import EntityStore
from joint.model import checkpoint
from joint.paths import RELEASED_CHECKPOINT, SAMPLE
from joint.training.batches import Batch, BatchBuilder
from joint.training.config import TrainingConfig
from joint.training.losses import compute_losses

_TEXTS, _STEPS, _STEP_SIZE = 10, 3, 0.003
_LEAST_AGREEMENT, _LARGEST_GAP = 0.9, 0.1  # rounding alone stays well inside these


@dataclass
class Check:
    name: str
    finding: str
    has_passed: bool


def check_device(device: str) -> Iterator[Check]:
    reference = Linker.load(RELEASED_CHECKPOINT, "sample", precision="fp32")
    chosen = Linker.load(RELEASED_CHECKPOINT, reference.kb, device)
    place = chosen.network.device
    expected = _decisions(reference)
    agreement = len(expected & (found := _decisions(chosen))) / len(expected | found)
    finding = f"{agreement:.1%} of mentions and links are those of the CPU in fp32"
    yield Check(f"prediction on {place}", finding, agreement >= _LEAST_AGREEMENT)

    exact = _losses(reference.store, torch.device("cpu"), in_bf16=False)
    has_bf16 = place.type == "cpu" or (place.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False))
    losses = _losses(reference.store, place, has_bf16)
    is_close = all(abs(own / other - 1) <= _LARGEST_GAP for own, other in zip(losses, exact, strict=True))
    finding = f"losses {_listed(losses)}; the CPU in fp32 has {_listed(exact)}"
    yield Check(
        f"training on {place} in {'bf16' if has_bf16 else 'fp32'}", finding, is_close and losses[-1] < losses[0]
    )


def _decisions(linker: Linker) -> set[tuple]:
    texts = [document.text for document in islice(formats.read(SAMPLE / "dev.jsonl"), _TEXTS)]
    return {(number, m.span, m.entity) for number, document in enumerate(linker(texts)) for m in document.mentions}


def _losses(store: EntityStore, device: torch.device, in_bf16: bool) -> list[float]:
    """On one batch, without dropout, whose noise differs between devices."""
    network = checkpoint.restore(checkpoint.read(RELEASED_CHECKPOINT)).to(device).eval()
    recipe, documents = TrainingConfig(), list(islice(formats.read(SAMPLE / "train.jsonl"), 2))
    batch = BatchBuilder(network.preprocess, network.labels, [store], recipe)(documents, seed=0)
    assert isinstance(batch, Batch)
    optimizer, losses = torch.optim.SGD(network.parameters(), _STEP_SIZE), []
    for _ in range(_STEPS):
        with torch.autocast(device.type, torch.bfloat16, enabled=in_bf16):
            loss = torch.stack(list(compute_losses(network, batch.to(device), store, recipe).values())).sum()
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
        losses.append(loss.item())
    return losses


def _listed(losses: list[float]) -> str:
    return ", ".join(f"{loss:.2f}" for loss in losses)
