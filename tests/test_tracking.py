import pytest

from joint.paths import SAMPLE
from joint.tracking import wandb_settings
from joint.training.examples import are_public


@pytest.mark.parametrize(("machine", "mode"), [("wandb.example:8080", "online"), ("wandb.example", "offline")])
def test_a_login_is_found_under_the_servers_name_and_port(tmp_path, monkeypatch, machine, mode):
    (tmp_path / "netrc").write_text(f"machine {machine}\n  login user\n  password key\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.setenv("WANDB_BASE_URL", "https://wandb.example:8080")
    assert wandb_settings()["mode"] == mode


def test_only_the_named_corpora_are_public(tmp_path, monkeypatch):
    monkeypatch.setenv("JOINT_DATA", str(tmp_path))
    assert are_public(["gum:dev", SAMPLE / "dev.jsonl", "$JOINT_DATA/litbank/dev.jsonl.gz", "wikipedia"])
    for own in ("reviewed.jsonl", "$JOINT_DATA/mail.jsonl", "$JOINT_DATA/litbank/../mail.jsonl"):
        assert not are_public(["gum:dev", own])
