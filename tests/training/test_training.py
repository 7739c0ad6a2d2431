import json
import shlex
import subprocess
import sys

import pytest
import torch
import yaml

from joint import JointError, Linker
from joint.model.checkpoint import read
from joint.paths import SAMPLE, SAMPLE_KB
from joint.training.cli import train
from joint.training.module import JointModule
from tests.wandb_log import read_offline_run

DEV = SAMPLE / "dev.jsonl"


@pytest.fixture(scope="module")
def run(tiny, tmp_path_factory):
    """A run as a user starts it. It is a process of its own, so that wandb finishes its log."""
    folder = tmp_path_factory.mktemp("runs") / "first"
    command = [sys.executable, "-m", "joint", "train", *tiny, "--run_dir", folder, "--trainer.max_epochs", "4"]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "Runners-up" in done.stdout
    return folder


def test_the_model_learns(run, joint):
    scores = json.loads(joint("evaluate", DEV, "--checkpoint", run / "model.ckpt", "--json")[1])
    assert scores["mention_f1"] > 0.3 and scores["gold_mention_link_f1"] > 0.4


def test_the_exported_model_is_the_best_checkpoint(run):
    best = JointModule.load_from_checkpoint(run / "best.ckpt", weights_only=True).network
    exported = Linker.load(run / "model.ckpt", precision="fp32")._network
    torch.testing.assert_close(exported.state_dict(), best.state_dict(), rtol=1e-3, atol=1e-4)
    assert exported.space.fingerprint == best.space.fingerprint
    assert yaml.safe_load((run / "config.yaml").read_text())["model"]["size"] == 48


def test_wandb_logs_offline(run):
    config, history = read_offline_run(run)
    assert config["model"]["size"] == 48 and config["trainer"]["max_epochs"] == 4
    assert {"train/loss", "train/chain_link_loss", "dev/conll_f1", "dev/candidates_pooled_recall"} <= history
    table = json.loads(next(run.glob("wandb/offline-run-*/files/media/table/dev/examples*")).read_text())
    assert table["columns"][1] == "chain" and table["data"]


def test_a_kb_that_does_not_fit_names_the_command_that_mends_it(run, joint, tmp_path):
    (tmp_path / "kb.jsonl").write_bytes(SAMPLE_KB.read_bytes())
    joint("kb", "build", tmp_path / "kb.jsonl", "-o", tmp_path / "my kb")
    (tmp_path / "kb.jsonl").unlink()
    with pytest.raises(JointError, match="joint kb reindex") as refusal:
        Linker.load(run / "model.ckpt", tmp_path / "my kb")
    assert joint(*shlex.split(str(refusal.value).partition("with: joint ")[2]))[0] == 0
    text = "Marie Curie lived in Paris."
    assert Linker.load(run / "model.ckpt", tmp_path / "my kb")(text) == Linker.load(run / "model.ckpt")(text)


def test_seeds_repeat_and_runs_resume(tiny, tmp_path):
    def quick(name, *more):
        short = ["--trainer.logger", "false", "--trainer.limit_train_batches", "3", "--trainer.limit_val_batches", "1"]
        train([*tiny, *short, "--trainer.max_epochs", "1", "--run_dir", str(tmp_path / name), *more])
        return read(tmp_path / name / "last.ckpt")["state_dict"]["network.proposer.width"]

    assert torch.equal(quick("a"), quick("b"))
    assert not torch.equal(quick("c", "--seed_everything", "1"), quick("d"))
    with pytest.raises(JointError, match="holds a run already"):
        quick("a")
    resumed = train(["--resume", str(tmp_path / "a"), "--trainer.max_epochs", "2"])
    assert resumed.trainer.fit_loop.epoch_loop.batch_progress.current.completed == 3
    assert read(tmp_path / "a" / "last.ckpt")["global_step"] == 6


def test_fine_tuning_keeps_what_the_model_knew_and_learns_new_types(tmp_path, write_lines, linker):
    record = {"text": "Marie Curie flew the Kestrel.", "mentions": [{"start": 17, "end": 28, "type": "drone"}]}
    names = {"text": "Paris fell.", "mentions": [{"start": 0, "end": 5, "entity": "Paris"}]}
    mine = str(write_lines("mine.jsonl", [record, names | {"layers": ["mentions", "names-only", "links"]}]))
    data = ["--data.train", mine, "--data.dev", mine, "--data.kb", str(SAMPLE_KB), "--trainer.logger", "false"]
    train(["--config", "configs/finetune.yaml", *data, "--trainer.max_epochs", "1", "--run_dir", str(tmp_path / "run")])
    tuned = Linker.load(tmp_path / "run" / "model.ckpt")
    assert tuned._network.labels.types == [*linker._network.labels.types, "drone"]
    assert not torch.equal(tuned._network.proposer.width, linker._network.proposer.width)
    assert [m.entity for m in tuned("Marie Curie said that she won.").mentions] == ["Marie_Curie", "Marie_Curie"]
