import json
import shutil
import sys

import pytest
import torch

from joint import EntityEncoder, Fusion, JointError, KnowledgeBase, Linker
from joint.checkpoints import checkpoint
from joint.training.module import JointModule
from tests.released.test_format_1 import FROZEN


class OneRow(Fusion):
    def forward(self, mentions, chains):
        return mentions.values.mean(0)


class Scaled(Fusion):
    def __init__(self, size, classes):
        super().__init__(size, classes)
        self.value, self.value_scales = torch.nn.Parameter(torch.tensor(2.0)), torch.nn.Parameter(torch.tensor(3.0))

    def forward(self, mentions, chains):
        return self.value * self.value_scales * chains.mean(mentions.values)


class Unfinished(Fusion):
    pass


class Sizeless(EntityEncoder):
    def embed_entities(self, entities):
        return torch.ones(len(entities.names), 2)


@pytest.fixture
def naming(tmp_path, monkeypatch):
    """A checkpoint whose config has some settings, with an importable module `stranger` beside it."""
    (tmp_path / "stranger.py").write_text("raise SystemExit('imported')")
    monkeypatch.syspath_prepend(tmp_path)

    def write(**settings):
        stored = checkpoint.read(FROZEN / "model.ckpt")
        stored["joint"]["config"] |= settings
        stored["hyper_parameters"]["model"] |= settings
        checkpoint.write(stored, tmp_path / "a.ckpt")
        return tmp_path / "a.ckpt"

    return write


@pytest.mark.parametrize("setting", ["fusion", "entity_encoder"])
def test_a_checkpoint_imports_nothing(naming, setting, joint, tmp_path):
    path = naming(**{setting: "stranger.Class"})
    for load in (Linker.load, lambda path: JointModule.load_from_checkpoint(path, weights_only=True)):
        with pytest.raises(JointError, match="--import stranger"):
            load(path)
    status, _, message = joint("train", "--training.start_from", path, "--run_dir", tmp_path, "--trainer.logger=false")
    assert status == 1 and "--import stranger" in message and "stranger" not in sys.modules


def test_a_kb_imports_nothing(naming, tmp_path):
    manifest = shutil.copytree(FROZEN / "kb", tmp_path / "kb") / "kb.json"
    changes = {"format_version": 2, "encoder": "stranger.Class", "vector_size": 192}
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | changes))
    with pytest.raises(JointError, match="--import stranger"):
        KnowledgeBase.open(tmp_path / "kb").search("Paris")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("median", "unknown fusion 'median'"),
        ("os.system", "must be a subclass"),
        ("pathlib.Path", "must be a subclass"),
    ],
)
def test_only_a_fusion_is_taken_for_one(naming, name, message):
    with pytest.raises(JointError, match=message):
        Linker.load(naming(fusion=name))


def test_a_fusion_of_the_wrong_shape_is_named():
    network = checkpoint.load_network(FROZEN / "model.ckpt", fusion=f"{__name__}.OneRow")
    with pytest.raises(JointError, match="OneRow gave a tensor of shape"):
        Linker(network, KnowledgeBase.open(FROZEN / "kb"), FROZEN)("Paris fell.", mentions=[(0, 5)])


@pytest.mark.parametrize(
    ("setting", "name", "message"),
    [("fusion", "Unfinished", "define `forward`"), ("entity_encoder", "Sizeless", "set `size`")],
)
def test_an_unfinished_class_is_told_what_it_lacks(naming, setting, name, message):
    with pytest.raises(JointError, match=message):
        Linker.load(naming(**{setting: f"{__name__}.{name}"}))


def test_a_fusions_weights_may_have_any_name():
    network = checkpoint.load_network(FROZEN / "model.ckpt", fusion=f"{__name__}.Scaled")
    restored = checkpoint.restore({"joint": checkpoint.describe(network), "state_dict": network.state_dict()})
    torch.testing.assert_close(restored.fusion.state_dict(), network.fusion.state_dict())
