import pytest
import torch

from joint.checkpoints.checkpoint import load_network
from joint.paths import SAMPLE, SAMPLE_KB, checkpoint_path
from joint.training.config import TrainingConfig
from joint.training.data.datamodule import JointData
from scripts.evaluation.retrain_variants import VARIANTS, train, variant_of


@pytest.fixture(scope="module")
def before_and_after():
    torch.manual_seed(0)
    networks = [variant_of(checkpoint_path(None), changes) for changes in VARIANTS.values()]
    before = [{name: weight.clone() for name, weight in network.named_parameters()} for network in networks]
    data = JointData(str(SAMPLE / "train.jsonl"), str(SAMPLE / "dev.jsonl"), str(SAMPLE_KB))
    data.setup("fit")
    train(networks, data, data.open_kbs(networks[0].entity_encoder)[0], TrainingConfig(), steps=3)
    return dict(zip(VARIANTS, zip(before, networks, strict=True), strict=True))


@pytest.mark.parametrize("variant", VARIANTS)
def test_only_the_last_step_is_trained_again(before_and_after, variant):
    before, network = before_and_after[variant]
    changed = {name.split(".")[0] for name, weight in network.named_parameters() if not weight.equal(before[name])}
    assert changed - {"fusion"} == {"chain_scorer"}


def test_a_variant_starts_without_what_pooling_and_fusion_taught(before_and_after):
    before, _ = before_and_after["both"]
    released = dict(load_network(checkpoint_path(None)).named_parameters())
    matrices = [name for name in released if name.startswith(("fusion", "chain_scorer")) and released[name].dim() == 2]
    assert matrices
    assert not any(before[name].equal(released[name]) for name in matrices)
