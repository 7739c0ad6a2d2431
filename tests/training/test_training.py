import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import time

import pytest
import torch
import yaml

from joint import JointError, KnowledgeBase, Linker
from joint.checkpoints.checkpoint import read
from joint.paths import SAMPLE, SAMPLE_KB
from joint.training.cli import train
from joint.training.module import JointModule
from tests.wandb_log import read_offline_run

DEV = SAMPLE / "dev.jsonl"


@pytest.fixture(scope="module")
def run(tiny, tmp_path_factory):
    """A run as a user starts it. It is a process of its own, so that wandb finishes its log."""
    folder = tmp_path_factory.mktemp("runs") / "first"
    command = [sys.executable, "-m", "joint", "train", *tiny, "--run_dir", folder, "--trainer.max_epochs", "1"]
    environment = os.environ | {"WANDB_RUN_ID": "from-a-sweep"}
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, env=environment)
    assert done.returncode == 0, done.stderr
    assert "Runners-up" in done.stdout
    return folder


def test_a_tiny_model_overfits_mentions_chains_and_links(tiny, joint, tmp_path, write_lines):
    """Only the context tells which Paris is meant, and only a chain links a pronoun."""
    stories = {
        "[Ida:1] met [Omar:2] in [Paris:3]. [She:1] thanked [him:2].": ["berg", "haddad", "texas"],
        "[Omar:1] left [Paris:2] with [Una:3]. [He:1] missed [it:2].": ["haddad", "france", None],
    }
    rows = {"berg": "Ida", "haddad": "Omar", "texas": "Paris", "france": "Paris"}
    descriptions = {"texas": "A small American town.", "france": "The French capital."}
    kb = write_lines("kb.jsonl", [{"id": id, "name": rows[id], "description": descriptions.get(id)} for id in rows])
    gold = write_lines("gold.jsonl", [marked(story, entities) for story, entities in stories.items()])

    noise = ("word_dropout", "chain_noise", "kb_dropout", "given_mentions")
    settings = [f"--data.train=[{{source: {gold}, repeat: 100}}]", f"--data.dev={gold}", f"--data.kb={kb}"]
    settings += ["--data.batch_size=2", "--data.workers=0", "--trainer.max_epochs=1", "--model.dropout=0"]
    train([*tiny, *QUICK, *settings, *(f"--training.{name}=0" for name in noise), f"--run_dir={tmp_path}"])
    assert joint("kb", "build", kb, "-o", tmp_path / "kb", "--checkpoint", tmp_path / "model.ckpt")[0] == 0
    model = ["--checkpoint", tmp_path / "model.ckpt", "--kb", tmp_path / "kb"]
    scores = json.loads(joint("evaluate", gold, *model, "--json")[1])
    assert [scores[name] for name in ("mention_f1", "conll_f1", "link_f1")] == pytest.approx([1, 1, 1])
    assert scores["dictionary_link_f1"] < 0.7


def marked(story, entities):
    """Make a record of a text whose mentions are written as [words:chain]."""
    text, mentions = "", []
    for before, words, chain in re.findall(r"([^[]*)(?:\[(\w+):(\d)\])?", story):
        text += before + words
        if words:
            place = {"start": len(text) - len(words), "end": len(text)}
            mentions.append(place | {"chain": int(chain), "entity": entities[int(chain) - 1]})
    return {"text": text, "mentions": mentions}


@pytest.mark.slow
def test_a_checkpoint_records_its_stages_and_their_data_but_no_path(run, tmp_path):
    again = [f"--training.start_from={run / 'model.ckpt'}", "--trainer.max_steps=1", "--data.workers=0"]
    train([*again, *QUICK, f"--run_dir={tmp_path}"])
    train([f"--resume={tmp_path}", "--trainer.max_steps=2"])
    first, second = history = read(tmp_path / "model.ckpt")["joint"]["history"]
    assert {"name": "dev.jsonl", "sha256": hashlib.sha256(DEV.read_bytes()).hexdigest()} in first["data"]
    assert first["steps"] > second["steps"] and second["training"]["start_from"] == "model.ckpt"
    assert "/" not in json.dumps(history)


@pytest.mark.slow
def test_the_exported_model_is_the_best_checkpoint(run):
    best = JointModule.load_from_checkpoint(run / "best.ckpt", weights_only=True).network
    exported = Linker.load(run / "model.ckpt", "sample", precision="fp32").network
    torch.testing.assert_close(exported.state_dict(), best.state_dict(), rtol=1e-3, atol=1e-4)
    assert exported.entity_encoder.fingerprint == best.entity_encoder.fingerprint
    assert yaml.safe_load((run / "config.yaml").read_text())["model"]["size"] == 48


@pytest.mark.slow
def test_wandb_logs_offline(run):
    config, history = read_offline_run(run)
    assert config["model"]["size"] == 48 and config["trainer"]["max_epochs"] == 1
    assert {"train/loss", "train/chain_link_loss", "dev/conll_f1", "dev/candidates_pooled_recall"} <= history
    assert next(run.glob("wandb/offline-run-*")).name.endswith("-from-a-sweep")
    table = json.loads(next(run.glob("wandb/offline-run-*/files/media/table/dev/examples*")).read_text())
    assert table["columns"][1] == "chain" and table["data"]


@pytest.mark.slow
def test_wandb_gets_no_word_of_a_users_own_data(tiny, tmp_path, write_lines):
    record = {"id": "Quillon-id", "text": "Quillon fell.", "mentions": [{"start": 0, "end": 7, "entity": "Paris"}]}
    mine = write_lines("mine.jsonl", [record])
    data = [f"--data.train={mine}", f"--data.dev={mine}", "--data.kb=sample", f"--run_dir={tmp_path / 'run'}"]
    cli = train([*tiny, *data, "--trainer.max_epochs=1", "--data.workers=0"])
    print("Quillon")
    cli.trainer.logger.experiment.finish()
    logged = [file.read_bytes() for file in (tmp_path / "run" / "wandb").rglob("*") if file.is_file()]
    assert any(b"dev/score" in content for content in logged) and not any(b"Quillon" in content for content in logged)


@pytest.mark.slow
def test_a_kb_that_does_not_fit_names_the_command_that_mends_it(run, joint, tmp_path):
    (tmp_path / "kb.jsonl").write_bytes(SAMPLE_KB.read_bytes())
    joint("kb", "build", tmp_path / "kb.jsonl", "-o", tmp_path / "my kb")
    (tmp_path / "kb.jsonl").unlink()
    with pytest.raises(JointError, match="joint kb reindex") as refusal:
        Linker.load(run / "model.ckpt", tmp_path / "my kb")
    assert joint(*shlex.split(str(refusal.value).partition("with: joint ")[2]))[0] == 0
    text = "Marie Curie lived in Paris."
    assert Linker.load(run / "model.ckpt", tmp_path / "my kb")(text) == Linker.load(run / "model.ckpt", "sample")(text)


@pytest.mark.slow
def test_seeds_repeat_and_runs_resume(tiny, tmp_path):
    def quick(name, *more):
        short = ["--trainer.logger", "false", "--trainer.limit_train_batches", "3", "--trainer.limit_val_batches", "1"]
        train([*tiny, *short, "--trainer.max_epochs", "1", "--run_dir", str(tmp_path / name), *more])
        return read(tmp_path / name / "last.ckpt")["state_dict"]["network.detector.proposer.width"]

    assert torch.equal(quick("a"), quick("b"))
    assert not torch.equal(quick("c", "--seed_everything", "1"), quick("d"))
    with pytest.raises(JointError, match="holds a run already"):
        quick("a")
    resumed = train(["--resume", str(tmp_path / "a"), "--trainer.max_epochs", "2"])
    assert resumed.trainer.fit_loop.epoch_loop.batch_progress.current.completed == 3
    assert read(tmp_path / "a" / "last.ckpt")["global_step"] == 6


QUICK = ["--trainer.logger=false", "--trainer.limit_val_batches=2"]
SMALL = [f"--data.train={DEV}", f"--data.dev={DEV}", "--data.kb=sample"]  # twelve documents


@pytest.mark.slow
def test_one_kb_serves_different_document_encoders(tiny_encoder, tmp_path):
    kb = KnowledgeBase.build(SAMPLE_KB, tmp_path / "kb")
    model = [f"--model.encoder={tiny_encoder}", "--model.size=32", "--model.window=48", f"--data.kb={kb.folder}"]
    module = train([*model, *QUICK, "--trainer.max_epochs=2", "--training.head_lr=5e-3", f"--run_dir={tmp_path}"]).model
    assert module.kb.folder == kb.folder
    for checkpoint in (None, tmp_path / "model.ckpt"):
        document = Linker.load(checkpoint, kb)("Marie Curie left.", mentions=[(0, 11)])
        assert document.mentions[0].entity == "Marie_Curie"


@pytest.mark.parametrize(("workers", "accumulated"), [(0, 1), (1, 2)])
@pytest.mark.slow
def test_a_run_stopped_within_an_epoch_ends_as_an_unbroken_one(tiny, tmp_path, monkeypatch, workers, accumulated):
    settings = [*tiny, *QUICK, *SMALL, "--trainer.max_epochs=3", "--data.batch_size=2", f"--data.workers={workers}"]
    settings += ["--training.checkpoint_minutes=0", f"--trainer.accumulate_grad_batches={accumulated}"]
    train([*settings, f"--run_dir={tmp_path / 'unbroken'}"])

    def failing(module, batch, index, step=JointModule.training_step):
        if (module.current_epoch, index) == (1, 3):
            raise RuntimeError("the power failed")
        return step(module, batch, index)

    with monkeypatch.context() as patch, pytest.raises(RuntimeError, match="the power failed"):
        patch.setattr(JointModule, "training_step", failing)
        train([*settings, f"--run_dir={tmp_path / 'broken'}"])
    progress = read(tmp_path / "broken" / "last.ckpt")["loops"]["fit_loop"]["epoch_loop.batch_progress"]
    assert progress["current"]["processed"] == 4 - accumulated
    train([f"--resume={tmp_path / 'broken'}"])
    unbroken, resumed = (read(tmp_path / name / "last.ckpt") for name in ("unbroken", "broken"))
    assert resumed["global_step"] == unbroken["global_step"]
    torch.testing.assert_close(resumed["state_dict"], unbroken["state_dict"], rtol=0, atol=1e-3)


@pytest.mark.slow
def test_a_frozen_encoder_stays_and_gradient_checkpointing_changes_nothing(tiny, tmp_path):
    def trained(name, *options):
        arguments = [*tiny, *QUICK, "--trainer.max_steps=3", f"--run_dir={tmp_path / name}", *options]
        return train(arguments).model.network

    plain, recomputed = trained("a"), trained("b", "--training.gradient_checkpointing=true")
    assert recomputed.encoder.transformer.is_activation_checkpointing
    torch.testing.assert_close(recomputed.state_dict(), plain.state_dict(), rtol=0, atol=1e-4)
    frozen, still = trained("c", "--training.freeze_encoder=true"), trained("d", "--training.encoder_lr=0")
    torch.testing.assert_close(frozen.encoder.transformer.state_dict(), still.encoder.transformer.state_dict())
    assert not frozen.encoder.transformer.training and frozen.word_norm[0].bias.any()


@pytest.mark.parametrize("limit", ["max_steps", "max_time"])
@pytest.mark.slow
def test_a_run_in_stages_takes_the_steps_of_an_unbroken_one(tiny, tmp_path, monkeypatch, limit):
    seeds = []

    def recording(module, batch, index, step=JointModule.training_step):
        time.sleep(0 if seeds else 1)  # the first step uses up the time
        seeds.append(batch.seed)
        return step(module, batch, index)

    monkeypatch.setattr(JointModule, "training_step", recording)
    settings = [*tiny, *QUICK, *SMALL, "--trainer.max_epochs=2", "--data.batch_size=3"]
    short, long = {"max_steps": (2, -1), "max_time": ("00:00:00:01", "01:00:00:00")}[limit]
    train([*settings, f"--trainer.{limit}={short}", f"--run_dir={tmp_path / 'stages'}"])
    assert 0 < len(seeds) < 4
    train([f"--resume={tmp_path / 'stages'}", f"--trainer.{limit}={long}"])
    train([*settings, f"--run_dir={tmp_path / 'unbroken'}"])
    assert seeds[:8] == seeds[8:]


@pytest.mark.slow
def test_a_refused_resume_leaves_the_run_as_it_was(tiny, tmp_path, capsys):
    frozen = ["--training.freeze_encoder=true", "--training.encoder_lr=1e-4"]
    train([*tiny, *QUICK, *frozen, "--trainer.max_steps=1", f"--run_dir={tmp_path}"])
    resume = [f"--resume={tmp_path}", "--trainer.max_steps=2"]
    for setting, message in (("training.freeze_encoder=false", "had frozen"), ("model.size=64", "cannot change")):
        with pytest.raises(JointError, match=message):
            train([*resume, f"--{setting}"])
    assert train([*resume, "--data.batch_size=8"]).trainer.global_step == 2
    assert "The batches have changed" in capsys.readouterr().err
