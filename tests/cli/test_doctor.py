import pytest
import torch

from joint.training import device_check

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("precision", ["fp32", "bf16"])
def test_the_doctor_passes_a_sound_installation(joint, monkeypatch, precision):
    monkeypatch.setattr(device_check, "has_bf16", lambda _: precision == "bf16")
    status, output, _ = joint("doctor", "--device", "cpu")
    assert status == 0 and output.count("\nok: ") == 4 and f"training on cpu in {precision}" in output
    assert "ok: an approximate index" in output and "torch 2." in output and "\nFAISS 1." in output


def test_the_doctor_fails_a_device_that_gives_other_results(joint, monkeypatch):
    decisions, losses = iter([{1, 2}, {1, 3}]), iter([([9, 8], torch.ones(2)), ([9, 8], -torch.ones(2))])
    monkeypatch.setattr(device_check, "_decisions", lambda _: next(decisions))
    monkeypatch.setattr(device_check, "_train", lambda *_, **__: next(losses))
    status, output, _ = joint("doctor", "--device", "cpu")
    assert status == 1 and output.count("\nFAILED: ") == 2


def test_the_doctor_names_a_device_that_is_not_there(joint):
    status, _, message = joint("doctor", "--device", "cuda:99")
    assert status == 1 and "cannot use the device 'cuda:99'" in message
