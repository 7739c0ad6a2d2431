"""A few steps of prediction and of training on a device, beside the CPU's in fp32."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import torch
from torch import Tensor

from joint import formats
from joint.checkpoints import checkpoint
from joint.inference.linker import Linker
from joint.inference.runtime.precision import has_bf16
from joint.kb.store import EntityStore
from joint.paths import RELEASED_CHECKPOINT, SAMPLE
from joint.training.config import TrainingConfig
from joint.training.data.batches import Batch, BatchBuilder
from joint.training.losses.combined import compute_losses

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

    exact_losses, exact_gradient = _train(reference.store, torch.device("cpu"), in_bf16=False)
    in_bf16 = has_bf16(place.type)
    losses, gradient = _train(reference.store, place, in_bf16)
    # Only the first step can be compared. After it, the slightest update tips many weights to another bf16 value.
    gap, cosine = abs(losses[0] / exact_losses[0] - 1), torch.cosine_similarity(gradient, exact_gradient, 0).item()
    finding = (
        f"the first loss is {gap:.1%} off the CPU's in fp32, and its gradient has a cosine of {cosine:.3f}; "
        f"{_STEPS} steps give {', '.join(f'{loss:.1f}' for loss in losses)}"
    )
    has_passed = gap <= _LARGEST_GAP and cosine >= _LEAST_AGREEMENT and losses[-1] < losses[0]
    yield Check(f"training on {place} in {'bf16' if in_bf16 else 'fp32'}", finding, has_passed)


def _decisions(linker: Linker) -> set[tuple]:
    texts = [document.text for document in islice(formats.read(SAMPLE / "dev.jsonl"), _TEXTS)]
    return {(number, m.span, m.entity) for number, document in enumerate(linker(texts)) for m in document.mentions}


def _train(store: EntityStore, device: torch.device, in_bf16: bool) -> tuple[list[float], Tensor]:
    """Each step's loss on one batch, and the first's gradient. There is no dropout, which differs between devices."""
    network = checkpoint.restore(checkpoint.read(RELEASED_CHECKPOINT)).to(device).eval()
    recipe, documents = TrainingConfig(), list(islice(formats.read(SAMPLE / "train.jsonl"), 1))
    batch = BatchBuilder(network.preprocess, network.labels, [store], recipe)(documents, seed=0)
    assert isinstance(batch, Batch)
    optimizer, losses, gradients = torch.optim.SGD(network.parameters(), _STEP_SIZE), [], []
    for _ in range(_STEPS):
        with torch.autocast(device.type, torch.bfloat16, enabled=in_bf16):
            loss = torch.stack(list(compute_losses(network, batch.to(device), store, recipe).values())).sum()
        optimizer.zero_grad()
        loss.backward()
        losses.append(loss.item())
        gradients.append(
            torch.cat([each.grad.flatten() for each in network.encoder.parameters() if each.grad is not None])
        )
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
    return losses, gradients[0].cpu().double()
