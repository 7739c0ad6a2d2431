"""Batches, precisions and devices must not change what a document gets."""

import pytest
import torch

from joint import Document, JointError, Linker, formats
from joint.checkpoints.checkpoint import load_network
from joint.inference.runtime.int8 import Int8Layers
from joint.inference.runtime.int8.graph import quantize
from joint.paths import SAMPLE
from joint.training.cli import train

DEV = list(formats.read(SAMPLE / "dev.jsonl"))
TEXTS = [document.text for document in DEV]
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")

DEVICES = ["cpu", pytest.param("cuda", marks=needs_gpu)]


def decisions(documents):
    return [[(m.span, m.chain, m.entity) for m in document.mentions] for document in documents]


def links(documents):
    return {(number, m.span, m.entity) for number, d in enumerate(documents) for m in d.mentions if m.entity}


@pytest.mark.parametrize(
    ("device", "precision"), [("cpu", "fp32"), ("cpu", "auto"), pytest.param("cuda", "fp32", marks=needs_gpu)]
)
@pytest.mark.slow
def test_a_result_does_not_depend_on_the_batch(device, precision):
    linker = Linker.load(device=device, precision=precision)
    book = TEXTS[0] + " Rain fell on the fields and the roads in the valley." * 400 + " " + TEXTS[0]
    mixed = [*TEXTS[:6], "", "...", book, "He left.", *DEV[:3], Document("Paris"), TEXTS[0]]
    together, apart = list(linker.pipe(mixed, batch_characters=10**6)), list(map(linker, mixed))
    assert decisions(together) == decisions(apart)
    scores = [[m.score for d in documents for m in d.mentions] for documents in (together, apart)]
    assert scores[0] == pytest.approx(scores[1], abs=2e-3)


@pytest.mark.parametrize(
    ("device", "precision"),
    [
        pytest.param("cpu", "int8"),
        ("cpu", "bf16"),
        *(pytest.param("cuda", precision, marks=needs_gpu) for precision in ("fp32", "bf16")),
    ],
)
def test_every_precision_finds_much_the_same_links(device, precision):
    exact = links(Linker.load(precision="fp32")(TEXTS[:10]))
    rounded = links(Linker.load(device=device, precision=precision)(TEXTS[:10]))
    assert len(exact & rounded) > 0.9 * len(exact | rounded)


def test_an_int8_layer_is_close_to_the_original():
    torch.manual_seed(0)
    linear, values = torch.nn.Linear(64, 32), torch.randn(3, 5, 64) * torch.logspace(-2, 2, 5)[:, None]
    error = (Int8Layers(linear)(values) - linear(values)).norm(dim=2) / linear(values).norm(dim=2)
    assert 0 < error.max() < 0.02  # for the small tokens too, whatever the large ones beside them


def test_int8_sums_do_not_overflow():
    """Without VNNI, weights that are large in one place of a pair are safe only if the runtime pairs them as we do."""
    linear, values = torch.nn.Linear(256, 3, bias=False), torch.full([1, 256], 3.0)
    linear.weight.data = torch.tensor([[1.0, 1, 1, 1], [1, 0, 1, 0], [0, -1, -1, 0]]).repeat(1, 64)
    torch.testing.assert_close(Int8Layers(linear)(values), linear(values), rtol=0.01, atol=0)
    linear.weight.data[0] = torch.tensor([64.0, 63]).repeat(128)  # now no weight needs rounding
    torch.testing.assert_close(Int8Layers(linear)(values), linear(values), rtol=1e-6, atol=0)


def test_two_neighbouring_products_fit_in_16_bits():
    """The same, for a CPU with VNNI, whose own sums cannot overflow."""
    torch.manual_seed(0)
    codes, _ = quantize(torch.randn(500, 64))
    assert 255 * codes.long().unflatten(0, (-1, 2)).sum(1).abs().max() < 2**15


def test_an_int8_layer_reads_each_token_by_itself():
    torch.manual_seed(0)
    layer, values = Int8Layers(torch.nn.Linear(66, 7)), torch.randn(300, 66)
    assert torch.equal(layer(values), torch.cat([layer(token[None]) for token in values]))
    assert layer(values[:0]).shape == (0, 7) and layer(torch.zeros(1, 66)).isfinite().all()


def test_an_unknown_precision_is_refused():
    with pytest.raises(JointError, match="choose from auto"):
        Linker.load(precision="fp4")


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.slow
def test_training_in_bf16(device, tmp_path):
    trainer = {"accelerator": device, "devices": 1, "precision": "bf16-mixed", "max_steps": 3, "logger": "false"}
    trainer["gradient_clip_val"] = 0.01
    flags = [f"--trainer.{name}={value}" for name, value in trainer.items()]
    module = train(["--training.start_from=released", f"--run_dir={tmp_path}", *flags]).model
    assert module.trainer.global_step == 3
    gradients = [weights.grad for weights in module.parameters() if weights.grad is not None]
    assert torch.nn.utils.get_total_norm(gradients).item() == pytest.approx(0.01, rel=1e-2)  # they were clipped
    assert not torch.equal(module.network.detector.proposer.width, Linker.load().network.detector.proposer.width)
    assert load_network(tmp_path / "model.ckpt").labels.has_links
