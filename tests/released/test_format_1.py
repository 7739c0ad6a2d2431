"""What users stored with commit 9be46c3, and the programs that they wrote against it, keep working."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import torch

from joint import Linker

FROZEN = Path(__file__).with_name("format_1")
RECORDS = [json.loads(line) for line in (FROZEN / "linked.jsonl").read_text("utf-8").splitlines()]
PLAIN_LINKS = {
    "Marie Curie": "Q7186",  # added
    "Paris": "Q90",  # updated
    "Rome": None,  # removed
    "Warsaw": "Q270",
    "Ingrid Halvorsen": "007",
    "Norvane": "001",
    "Tom Okafor": "008",
}


def plain_links(linker):
    found = {m.text: m.entity for document in linker([r["text"] for r in RECORDS]) for m in document.mentions}
    return {name: found.get(name, "no mention") for name in PLAIN_LINKS}


@pytest.mark.parametrize(
    ("checkpoint", "kb"), [(FROZEN / "model.ckpt", "kb"), (FROZEN / "run" / "last.ckpt", "kb"), (None, "released-kb")]
)
def test_checkpoints_and_kbs_give_their_links(checkpoint, kb):
    assert plain_links(Linker.load(checkpoint, FROZEN / kb, precision="fp32")) == PLAIN_LINKS


def test_the_checkpoint_gives_the_scores_that_it_gave(joint):
    model = ["--checkpoint", FROZEN / "model.ckpt", "--kb", FROZEN / "kb", "--precision", "fp32"]
    again = map(json.loads, joint("predict", FROZEN / "linked.jsonl", *model)[1].splitlines())
    now, then = ([c["score"] for record in records for c in record["chains"]] for records in (again, RECORDS))
    assert now == pytest.approx(then, abs=0.02)  # counts are now read in units, and a chain by its witnesses


def test_the_kb_is_whole_and_can_be_changed(joint, tmp_path, write_lines):
    kb = shutil.copytree(FROZEN / "kb", tmp_path / "kb")
    assert joint("kb", "add", kb, write_lines("new.jsonl", [{"id": "Q220", "name": "Rome"}]))[0] == 0
    assert plain_links(Linker.load(FROZEN / "model.ckpt", kb)) == PLAIN_LINKS | {"Rome": "Q220"}
    assert joint("kb", "reindex", kb)[0] == 0
    assert plain_links(Linker.load(kb=kb)) == PLAIN_LINKS | {"Rome": "Q220"}
    curie = json.loads(joint("kb", "search", kb, "Madame_Curie", "--limit", 1, "--json")[1])
    assert json.loads((FROZEN / "update.jsonl").read_text().splitlines()[0]).items() <= curie.items()


def test_the_run_resumes_with_its_optimiser(joint, tmp_path):
    run = shutil.copytree(FROZEN / "run", tmp_path / "run")
    before = torch.load(run / "last.ckpt", weights_only=True)
    two_steps = ["--trainer.max_epochs=15", "--trainer.limit_train_batches=2", f"--data.kb={FROZEN / 'kb'}"]
    assert joint("train", "--resume", run, *two_steps)[0] == 0
    after = torch.load(run / "last.ckpt", weights_only=True)
    assert after["global_step"] == before["global_step"] + 2
    steps = [int(state["step"]) for state in after["optimizer_states"][0]["state"].values()]
    assert steps.count(after["global_step"]) == len(before["optimizer_states"][0]["state"])  # the rest are new weights
    assert plain_links(Linker.load(run / "last.ckpt", FROZEN / "kb", precision="fp32")) == PLAIN_LINKS


def holds(new, old):
    """Whether a JSON value has all of another. Later releases may add fields."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


@pytest.mark.parametrize("name", ["linked.jsonl", "structured.jsonl"])
def test_json_lines_lose_nothing(joint, name):
    written, stored = joint("convert", FROZEN / name)[1], (FROZEN / name).read_text("utf-8")
    assert holds(*([json.loads(line) for line in text.splitlines()] for text in (written, stored)))


@pytest.mark.slow
def test_the_program_still_runs(tmp_path):
    done = subprocess.run([sys.executable, FROZEN / "program.py", FROZEN], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
