import pytest
import torch
from pytorch_lightning import Trainer

from joint import JointError
from joint.training.shared_devices import sharing_strategy


def test_each_device_gets_as_many_processes():
    trainer = Trainer(strategy=sharing_strategy(False, 2, 3), devices=2, logger=False)
    assert trainer.world_size == 6


def test_neighbouring_ranks_share_a_gpu(monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 4)
    strategy = sharing_strategy(True, [1, 3], 2)
    assert [device.index for device in strategy.parallel_devices] == [1, 1, 3, 3]
    assert len(sharing_strategy(True, "auto", 2).parallel_devices) == 8 and strategy.process_group_backend == "gloo"


def test_a_device_needs_a_process():
    with pytest.raises(JointError, match="at least 1, not 0"):
        sharing_strategy(False, "auto", 0)
