from dataclasses import replace

import pytest
import torch
from torch import nn

from joint import JointError, Linker
from joint.checkpoints import checkpoint
from joint.checkpoints.transfer import Weights, transfer
from joint.model.config import ModelConfig
from joint.model.features import NamedLinear
from joint.model.labels import Labels
from joint.paths import RELEASED_CHECKPOINT
from joint.training.starting import starting_network

TEXT = "Marie Curie was born in Warsaw. She won the Nobel Prize twice."


def test_weights_follow_their_names_and_a_new_input_has_none():
    torch.manual_seed(0)
    old = nn.Sequential(NamedLinear({"a": 1, "b": 2, "gone": 1}, {"x": 1, "y": 1}))
    new = nn.Sequential(NamedLinear({"b": 2, "new": 1, "a": 1}, {"y": 1, "z": 1, "x": 1}), nn.Linear(3, 1))
    fresh_bias = new[0].bias[1].item()
    outcome = transfer(Weights.of(old), Weights.of(new))
    new.load_state_dict(outcome.values)
    x, y = old(torch.tensor([1.0, 2, 3, 0]))
    torch.testing.assert_close(new[0](torch.tensor([2.0, 3, 99, 1]))[[2, 0]], torch.stack([x, y]))
    assert (new[0].bias[1].item(), outcome.dropped, outcome.fresh) == (fresh_bias, ["0: gone"], ["1.weight", "1.bias"])


def test_types_keep_their_weights_in_any_order(linker):
    known = linker.network.labels
    network, _ = checkpoint.rebuild(checkpoint.read(RELEASED_CHECKPOINT), replace(known, types=known.types[::-1]))
    shuffled, exact = Linker(network.eval(), linker.kb, RELEASED_CHECKPOINT), Linker.load(kb="sample", precision="fp32")
    found, expected = (linker(TEXT).mentions for linker in (shuffled, exact))
    assert [(m.span, m.type, m.entity) for m in found] == [(m.span, m.type, m.entity) for m in expected]
    assert [m.score for m in found] == pytest.approx([m.score for m in expected], abs=1e-3)


def test_a_new_task_takes_only_the_types_that_it_shares(linker):
    network = starting_network(ModelConfig(taxonomy="hipe"), "released", Labels(types=["loc", "time"]))
    old, new = (n.detector.mention_encoder.classify[-1] for n in (linker.network, network))
    rows = [dict(zip(layer.outputs, layer.weight, strict=True)) for layer in (old, new)]
    assert torch.equal(rows[0]["type:time"], rows[1]["type:time"])
    assert not any(torch.equal(row, rows[1]["type:loc"]) for row in rows[0].values())


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda c: c["state_dict"].pop("network.word_norm.0.bias"), "lacks weights .word_norm.0.bias"),
        (lambda c: c["joint"]["features"]["chain_scorer.pair"]["inputs"].update(mine=0), "does not .*mine"),
        (lambda c: c["joint"].update(format_version=99), "newer joint"),
        (lambda c: c["joint"].pop("vocabulary"), "damaged"),
    ],
)
def test_a_checkpoint_that_does_not_fit_is_refused(damage, message, tmp_path):
    stored = checkpoint.read(RELEASED_CHECKPOINT)
    damage(stored)
    checkpoint.write(stored, tmp_path / "a.ckpt")
    with pytest.raises(JointError, match=f"a.ckpt: .*{message}"):
        Linker.load(tmp_path / "a.ckpt")


def test_exporting_the_released_model_loses_nothing_and_stays_small(tmp_path):
    checkpoint.export(RELEASED_CHECKPOINT, tmp_path / "a.ckpt")
    assert (tmp_path / "a.ckpt").stat().st_size < 40e6
    assert Linker.load(tmp_path / "a.ckpt", precision="fp32")(TEXT) == Linker.load(precision="fp32")(TEXT)
