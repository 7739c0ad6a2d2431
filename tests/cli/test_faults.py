"""Kills, full disks, bad records and several processes, with real processes."""

import csv
import json
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest
import torch

from joint import Document, JointError, formats
from joint.checkpoints.checkpoint import read
from joint.document import MAX_CHARACTERS
from joint.formats import jsonl
from joint.kb.store import EntityStore
from joint.model.network import Network
from joint.paths import SAMPLE, SAMPLE_KB
from joint.training import module
from joint.training.cli import train

resource = pytest.importorskip("resource", reason="needs POSIX signals and limits")

JOINT = [sys.executable, "-m", "joint"]
SHORT = ["--trainer.limit_train_batches", "2", "--trainer.limit_val_batches", "1"]
DEV = list(formats.read(SAMPLE / "dev.jsonl"))
DIES_WHILE_SAVING = """
import os, pathlib, signal, sys
from joint.cli import main

def write_bytes(path, data, write=pathlib.Path.write_bytes):
    if "last.ckpt" in path.name and path.with_name("last.ckpt").exists():
        write(path, data[: len(data) // 2])
        os.kill(os.getpid(), signal.SIGKILL)
    return write(path, data)

pathlib.Path.write_bytes = write_bytes
main(sys.argv[1:])
"""


def succeed(*command):
    done = subprocess.run(list(map(str, command)), stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


@contextmanager
def full_disk(after):
    """Writes fail once a file has that many bytes."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (after, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def ids_in(path):
    return [document.id for document in formats.read(path)]


@pytest.mark.slow
def test_training_killed_while_saving_resumes_into_the_same_wandb_run(tiny, tmp_path):
    arguments = ["train", *tiny, *SHORT, "--run_dir", str(tmp_path), "--trainer.max_epochs", "3"]
    assert subprocess.run([sys.executable, "-c", DIES_WHILE_SAVING, *arguments]).returncode == -signal.SIGKILL
    assert read(tmp_path / "last.ckpt")["global_step"] == 2
    succeed(*JOINT, "train", "--resume", tmp_path)
    assert read(tmp_path / "last.ckpt")["global_step"] == 6 and not list(tmp_path.glob(".*.tmp"))
    logs = [folder.name.rpartition("-")[2] for folder in tmp_path.glob("wandb/offline-run-*")]
    assert logs == 2 * [(tmp_path / "wandb-id.txt").read_text()]


@pytest.mark.slow
def test_a_full_disk_leaves_the_last_checkpoint_whole(tiny, tmp_path):
    train([*tiny, *SHORT, "--run_dir", str(tmp_path), "--trainer.max_epochs", "1", "--trainer.logger", "false"])
    before = {path: path.read_bytes() for path in tmp_path.glob("*.ckpt")}
    with full_disk(after=min(map(len, before.values()))), pytest.raises(JointError, match="left as it was"):
        train(["--resume", str(tmp_path), "--trainer.max_epochs", "2"])
    assert before == {path: path.read_bytes() for path in tmp_path.glob("*.ckpt*")}


@pytest.mark.parametrize("room", [100, 200_000, 2_000_000])
def test_a_full_disk_leaves_the_kb_whole(joint, write_lines, tmp_path, room):
    joint("kb", "build", write_lines("one.jsonl", [{"id": "1", "name": "One"}]), "-o", tmp_path / "kb")
    before = sorted((tmp_path / "kb").rglob("*"))
    with full_disk(after=room):
        assert joint("kb", "build", SAMPLE_KB, "-o", tmp_path / "kb")[0] == 1
    assert [entity.id for entity in EntityStore(tmp_path / "kb")] == ["1"]
    assert sorted((tmp_path / "kb").rglob("*")) == before


def test_a_loss_that_is_not_finite_names_the_documents(tiny, tmp_path, write_lines, monkeypatch):
    monkeypatch.setattr(module, "compute_losses", lambda *_: {"span": torch.tensor(torch.nan)})
    data = str(write_lines("a.jsonl", [{"id": "culprit", "text": "Paris", "mentions": [{"start": 0, "end": 5}]}]))
    with pytest.raises(JointError, match=r"not finite on \['culprit'\]"):
        train([*tiny, "--data.train", data, "--data.dev", data, f"--run_dir={tmp_path}", "--trainer.logger=false"])


@pytest.mark.slow
def test_two_training_processes_score_as_one(joint, tmp_path, write_lines):
    """On corpora that leave heads unused, and a dev set that two processes cannot share evenly."""
    spans = {"text": "Paris fell.", "mentions": [{"start": 0, "end": 5}], "layers": ["mentions", "names-only"]}
    mixed = write_lines("mixed.jsonl", [*map(jsonl.to_record, DEV[3:5]), spans, spans, {"text": "", "mentions": []}])
    dev = write_lines("dev.jsonl", map(jsonl.to_record, DEV[:3]))
    data = ["--data.train", mixed, "--data.dev", dev, "--data.kb", SAMPLE_KB, "--run_dir", tmp_path / "run"]
    logger = json.dumps({"class_path": "CSVLogger", "init_args": {"save_dir": str(tmp_path)}})
    trainer = {"devices": 2, "accelerator": "cpu", "max_epochs": 1, "precision": 32, "logger": logger}
    succeed(
        *JOINT, "train", "--config", "configs/finetune.yaml", *data, *(f"--trainer.{k}={v}" for k, v in trainer.items())
    )

    assert read(tmp_path / "run" / "last.ckpt")["global_step"] == 3
    with next(tmp_path.rglob("metrics.csv")).open() as table:
        logged = list(csv.DictReader(table))[-1]
    model = ["--checkpoint", tmp_path / "run" / "best.ckpt", "--precision", "fp32", "--kb", "sample"]
    alone = json.loads(joint("evaluate", dev, *model, "--json")[1])
    del alone["protocol"], alone["documents"], alone["gold_links"], alone["gold_links_outside_kb"]
    # Validation has no dictionary and no intervals.
    alone = {
        k: v for k, v in alone.items() if not (k.startswith("dictionary_") or k.endswith(("_gain", "_low", "_high")))
    }
    assert {name: float(logged[f"dev/{name}"]) for name in alone} == pytest.approx(alone, abs=1e-6)
    assert alone["mention_true_positives"] > 0


@pytest.mark.slow
def test_prediction_that_is_killed_resumes_with_nothing_lost_or_doubled(joint, tmp_path, write_lines):
    source = write_lines("in.jsonl", [{"id": number, "text": DEV[number % 9].text} for number in range(200)])
    arguments = ["predict", source, "-o", tmp_path / "out.jsonl"]
    with subprocess.Popen([*JOINT, *arguments, "--batch-characters", "0"]) as process:
        while process.poll() is None and sum(path.stat().st_size for path in tmp_path.glob(".out*/*")) < 50_000:
            time.sleep(0.01)
        process.kill()
    (shard,) = tmp_path.glob(".out*/*.jsonl")
    kept = shard.read_bytes().replace(b'"layers"', b'"earlier": true, "layers"', 1)
    shard.write_bytes(kept[:-10])  # as if it had died in the middle of a line
    assert not (tmp_path / "out.jsonl").exists()

    assert joint(*arguments)[0] == 0
    assert ids_in(tmp_path / "out.jsonl") == list(range(200))
    assert next(formats.read(tmp_path / "out.jsonl")).extra == {"earlier": True}
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.jsonl", "out.jsonl"]


def test_changed_input_is_not_resumed(joint, tmp_path, write_lines):
    def interrupted(*_):
        raise KeyboardInterrupt

    source = write_lines("in.jsonl", [{"id": "old", "text": "Paris"}])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("joint.inference.bulk.Shards.lines", interrupted)
        assert joint("predict", source, "-o", tmp_path / "out.jsonl")[0] == 130
    write_lines("in.jsonl", [{"id": "newer", "text": "Paris"}])
    joint("predict", source, "-o", tmp_path / "out.jsonl")
    assert ids_in(tmp_path / "out.jsonl") == ["newer"]


def test_a_run_can_be_continued_into_another_format(joint, tmp_path, write_lines):
    def interrupted(*_):
        raise KeyboardInterrupt

    source = write_lines("in.jsonl", [{"id": id, "text": text} for id, text in enumerate(["Paris", "", "Rome"])])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("joint.inference.bulk.Shards.lines", interrupted)
        joint("predict", source, "--to", "conllu", "-o", tmp_path / "out.jsonl")
    assert "Continued" in joint("predict", source, "-o", tmp_path / "out.jsonl")[2]
    assert ids_in(tmp_path / "out.jsonl") == [0, 1, 2]


@pytest.mark.slow
def test_two_predicting_processes_write_each_document_once(tmp_path, write_lines):
    records = [{"id": number, "text": document.text} for number, document in enumerate(DEV[:7])]
    source = write_lines("in.jsonl", [*records[:2], {"text": 3}, *records[2:]])
    done = subprocess.run(
        [*JOINT, "predict", source, "--devices", "2", "-o", tmp_path / "out.jsonl"], capture_output=True
    )
    assert (done.returncode, done.stderr.count(b"in.jsonl:3")) == (3, 1)
    assert [(d.id, d.text) for d in formats.read(tmp_path / "out.jsonl")] == [tuple(r.values()) for r in records]


def test_bad_records_are_reported_and_the_rest_is_linked(joint, tmp_path):
    lines = [
        b'{"id": 1, "text": "Paris"}',
        b'{"text": ',
        b"[]",
        b'{"text": "\xe9"}',
        b"[" * 10**5,
        b'{"id": 2, "text": ""}',
    ]
    (tmp_path / "a.jsonl").write_bytes(b"\n".join(lines))
    (tmp_path / "b.txt").write_bytes(b"\xff")
    (tmp_path / "c.csv").write_bytes(b"id,text\nx,one,too many\ny,caf\xe9\n3,Warsaw\n")
    status, output, messages = joint("predict", tmp_path)
    assert (status, [json.loads(line)["id"] for line in output.splitlines()]) == (3, [1, 2, "3"])
    places = *(f"a.jsonl:{line}" for line in range(2, 6)), "b.txt", "c.csv:2", "c.csv:3"
    assert all(f"{place}: " in messages for place in places)


@pytest.mark.parametrize("output", [None, "out.jsonl", "out.ttl"])
def test_a_document_that_runs_out_of_memory_is_named_and_skipped(joint, write_lines, tmp_path, monkeypatch, output):
    def forward(self, inputs, *arguments, forward=Network.forward, **options):
        return torch.empty(2**55) if "Big" in inputs.texts else forward(self, inputs, *arguments, **options)

    monkeypatch.setattr(Network, "forward", forward)
    source = write_lines("in.jsonl", [{"id": text, "text": text} for text in ("Paris", "Big", "Rome")])
    status, printed, messages = joint(
        "predict", source, "--kb", "sample", *["-o", tmp_path / str(output)] * bool(output)
    )
    ids = ids_in(tmp_path / output) if output else [json.loads(line)["id"] for line in printed.splitlines()]
    assert (status, ids) == (3, ["Paris", "Rome"])
    assert "'Big' cannot be linked: memory ran out" in messages and "Documents linked: 2." in messages


@pytest.mark.parametrize("command", ["predict", "convert", "kb build"])
def test_a_failed_write_names_the_path(joint, write_lines, tmp_path, command):
    source = write_lines("in.jsonl", [{"id": "1", "name": "Paris", "text": "Paris " * 100}])
    arguments = [*command.split(), source, *["--kb", "sample"] * (command == "predict"), "-o"]
    assert f"{source / 'out'}: cannot be written (" in joint(*arguments, source / "out")[2]
    with full_disk(after=500):
        status, _, message = joint(*arguments, tmp_path / "out")
    assert status == 1 and f"{tmp_path / 'out'}: cannot be written (" in message


def test_the_output_cannot_be_an_input(joint, write_lines):
    source = write_lines("in.jsonl", [{"text": 3}])
    assert "is also an input" in joint("predict", source, "-o", source)[2]


def test_a_text_past_the_limit_is_refused(linker):
    with pytest.raises(JointError, match="split this one"):
        linker("a" * (MAX_CHARACTERS + 1))


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    (tmp_path / "a.txt").write_bytes(b"a" * 2 * MAX_CHARACTERS + b"\xff")
    with pytest.raises(JointError, match=r"a\.txt: .*split this one"):
        list(formats.read(tmp_path / "a.txt"))


@pytest.mark.parametrize("text", ["marie curie went to warsaw and " * 300, "x" * 30_000, "東京都" * 1000])
def test_text_without_punctuation_or_spaces_is_read_to_its_end(linker, text):
    document = linker(Document(f"{text}\n\nMarie Curie was born in Warsaw."))
    assert document.mentions[-1].text == "Warsaw"
