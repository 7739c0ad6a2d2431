"""A few steps of prediction and of training on a device, beside the CPU's in fp32."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from torch import Tensor
from torch.nn import functional as F

from joint import formats
from joint.checkpoints import checkpoint
from joint.inference.linker import Linker
from joint.inference.runtime.precision import has_bf16
from joint.kb.indexes.vector_index import VectorIndex, write_index
from joint.kb.store import EntityStore
from joint.model.encoder.pretrained import load_pretrained, quietly
from joint.paths import RELEASED_CHECKPOINT, SAMPLE
from joint.training.config import TrainingConfig
from joint.training.data.batches import Batch, BatchBuilder
from joint.training.losses.combined import compute_losses

_TEXTS, _STEPS, _STEP_SIZE = 10, 3, 0.003
_INDEXED = 21_000  # vectors, which is just too many for an exact index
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

    yield _check_pretrained_encoder(place)
    yield _check_inverted_index(place)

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


def _check_pretrained_encoder(device: torch.device) -> Check:
    """A new run loads its encoder through transformers, which treats a GPU differently. A checkpoint does not."""
    from transformers import PreTrainedTokenizerFast

    encoder = checkpoint.restore(checkpoint.read(RELEASED_CHECKPOINT)).encoder
    with TemporaryDirectory(prefix="joint-", ignore_cleanup_errors=True) as folder:
        with quietly():
            encoder.transformer.save_pretrained(folder)
        PreTrainedTokenizerFast(tokenizer_object=encoder.cut_windows.tokenizer).save_pretrained(folder)
        transformer, tokenizer = load_pretrained(folder)
    tokens = torch.tensor([tokenizer.encode("Marie Curie left Warsaw.").ids])
    with torch.no_grad():
        expected, found = encoder.transformer.eval()(tokens)[0], transformer.to(device).eval()(tokens.to(device))[0]
    cosine = torch.cosine_similarity(expected.flatten(), found.flatten().cpu(), 0).item()
    finding = f"its vectors have a cosine of {cosine:.3f} with the CPU's"
    return Check(f"a pretrained encoder on {device}", finding, cosine >= _LEAST_AGREEMENT)


def _check_inverted_index(device: torch.device) -> Check:
    """The sample's KB is searched exactly, and a large one through inverted lists."""
    vectors = F.normalize(torch.randn(_INDEXED, 32, generator=torch.Generator().manual_seed(0))).half()
    with TemporaryDirectory(prefix="joint-", ignore_cleanup_errors=True) as folder:
        vector_file, index_file = Path(folder, "vectors.bin"), Path(folder, "index.faiss")
        vectors.numpy().tofile(vector_file)
        write_index(vector_file, vectors.shape[1], index_file)
        index = VectorIndex(index_file, vectors.numpy())
        _, rows = index.search(vectors[:100].to(device), 1)
    found = (rows[:, 0].cpu() == torch.arange(100)).float().mean().item()
    finding = f"{found:.0%} of the vectors find themselves"
    return Check(f"an {index.kind} index on {device}", finding, found >= _LEAST_AGREEMENT)


def _decisions(linker: Linker) -> set[tuple]:
    texts = [document.text for document in islice(formats.read(SAMPLE / "dev.jsonl"), _TEXTS)]
    return {(number, m.span, m.entity) for number, document in enumerate(linker(texts)) for m in document.mentions}


def _train(store: EntityStore, device: torch.device, in_bf16: bool) -> tuple[list[float], Tensor]:
    """Each step's loss on one batch, and the first's gradient. There is no dropout, which differs between devices."""
    network = checkpoint.restore(checkpoint.read(RELEASED_CHECKPOINT)).to(device).eval()
    recipe, documents = TrainingConfig(), list(islice(formats.read(SAMPLE / "train.jsonl"), 1))
    batch = BatchBuilder(network, [store], recipe)(documents, seed=0)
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
