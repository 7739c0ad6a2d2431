import json
import os
import signal
import subprocess
import sys
import time
from itertools import chain, islice

import pytest

import joint
from joint import Linker
from joint.checkpoints.checkpoint import read
from joint.formats.corpora import gum
from joint.paths import CONFIGS
from joint.training.recipes import run_recipe, steps_of
from tests.training import forked


@pytest.fixture(scope="module")
def toy_data(data, tmp_path_factory):
    """The start of each public corpus, and neither a KB nor Wikipedia's links."""
    folder = tmp_path_factory.mktemp("data")
    for name in ("litbank/train", "litbank/dev", "conel/train", "conel/dev"):
        joint.write(
            islice(joint.read(data / f"{name}.jsonl.gz"), 1 if "litbank" in name else 4), folder / f"{name}.jsonl.gz"
        )
    (folder / "gap").mkdir()
    rows = (data / "gap" / "gap-development.tsv").read_text("utf-8").splitlines(keepends=True)
    (folder / "gap" / "gap-development.tsv").write_text("".join(rows[:60]), "utf-8")
    (folder / "gum").mkdir()
    (folder / "gum" / "dep").symlink_to(data / "gum" / "dep")
    splits = (f"# {split}\n * {gum.split_files(f'{split}-open')[0].stem}\n" for split in ("train", "dev"))
    (folder / "gum" / "splits.md").write_text("".join(splits))
    return folder


@pytest.mark.slow
def test_both_recipes_run_from_a_dump_and_go_on_after_a_kill(
    data, toy_data, tiny_encoder, tmp_path, monkeypatch, capfd
):
    options = ["--dump", data / "dumps" / "enwiki-pages-articles-sample.xml.bz2", "--scale=0.001", "--run_dir=run"]
    options += [f"--model.encoder={tiny_encoder}", "--model.size=32", "--model.window=64", "--data.other_kbs=[]"]
    options += ["--trainer.max_steps=2", "--trainer.limit_val_batches=0", "--data.workers=0"]
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("JOINT_DATA", str(toy_data))
    command, folder = [sys.executable, CONFIGS.parent / "train.py", *options], tmp_path / "run"

    never_ending = ["--recipe=accurate", "--training.checkpoint_minutes=0", "--trainer.max_steps=1000"]
    with subprocess.Popen([*command, *never_ending], stdin=subprocess.DEVNULL, start_new_session=True) as killed:
        while killed.poll() is None and not (folder / "accurate" / "last.ckpt").exists():
            time.sleep(0.02)
        os.killpg(killed.pid, signal.SIGKILL)
    steps_before = read(folder / "accurate" / "last.ckpt")["global_step"]

    monkeypatch.setattr(subprocess, "call", forked.call)
    run_recipe([*map(str, options), "--recipe=default"])
    messages = capfd.readouterr().err
    assert messages.count(" is there\n") == 2 and "Restoring states from" in messages
    accurate, default = (read(folder / f"{name}.ckpt")["joint"]["history"] for name in ("accurate", "default"))
    assert [stage["recipe"] for stage in (*accurate, *default)] == ["accurate"] * 6 + ["default"] * 5
    assert accurate[0]["steps"] == max(steps_before, 2) and str(tmp_path) not in json.dumps(accurate + default)
    assert Linker.load(folder / "default.ckpt", folder / "data" / "kb").network.labels.has_links

    group = json.loads((folder / "recipe.json").read_text())["group"].encode()
    logs = [log for log in folder.glob("*/wandb/offline-run-*/*.wandb") if group in log.read_bytes()]
    assert len({log.parents[2] for log in logs}) == 11


def test_each_step_makes_a_file_of_its_own_from_configs_that_exist():
    recipes = [list(steps_of(recipe)) for recipe in ("default", "french")]
    assert all(len({step.result for step in steps}) == len(steps) for steps in recipes)
    used = {name for step in chain(*recipes) if step.stage for name in step.configs or [step.stage]}
    assert used == {file.stem for file in (CONFIGS / "stages").iterdir()}


def test_a_recipe_names_what_it_lacks(joint, tmp_path):
    assert "choose from accurate, default" in joint("train", "--recipe", "best")[2]
    assert "dump.xml: no such file" in joint("train", "--recipe", "default", "--dump", tmp_path / "dump.xml")[2]
    (tmp_path / "recipe.json").write_text('{"group": "a", "scale": 0.5}')
    assert "was begun with --scale 0.5" in joint("train", "--recipe", "default", "--run_dir", tmp_path)[2]
