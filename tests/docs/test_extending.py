import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs" / "extending.md").read_text("utf-8")
FEATURE = """
import torch
from joint import Linker
from joint.checkpoints.checkpoint import load_network
from joint.training.cli import train
from tests.released.test_model import differences

def weights(network):
    layer = network.chain_scorer.pair
    return layer.weight[:, list(layer.inputs).index("ends_in_a_number")]

linker = Linker.load(kb="sample", precision="fp32")
assert not weights(linker.network).any() and not differences(linker)
data = ["--data.train=apollo.jsonl", "--data.dev=apollo.jsonl", "--data.kb=apollo.csv", "--training.kb_dropout=0"]
train(["--config=configs/finetune.yaml", *data, "--trainer.max_epochs=1", "--trainer.logger=false", "--run_dir=run"])
assert weights(load_network("run/model.ckpt")).any()
"""


def block(heading, language):
    return re.search(rf"## {heading}\n.*?```{language}\n(.*?)```", PAGE, re.DOTALL)[1]


def run(command, folder, **options):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture
def patched(tmp_path):
    """A copy of the source, which Python finds first when it runs there."""

    def apply(heading):
        shutil.copytree(ROOT / "joint", tmp_path / "joint")
        for name in ("checkpoints", "configs", "tests"):
            (tmp_path / name).symlink_to(ROOT / name)
        run(["git", "apply"], tmp_path, input=block(heading, "diff"))
        return tmp_path

    return apply


def test_a_fusion(tmp_path, joint):
    (tmp_path / "gated.py").write_text(block("A fusion", "python"))
    commands = block("A fusion", "sh").replace("max_steps 20", "max_steps 4")
    linked = json.loads(run(["bash", "-ec", commands], tmp_path).splitlines()[-1])
    assert {m["text"]: m["entity"] for m in linked["mentions"]}["She"] == "Marie_Curie"
    status, _, message = joint("predict", tmp_path / "gated.py", "--checkpoint", tmp_path / "gated-run" / "model.ckpt")
    assert status == 1 and "--import gated" in message


def test_an_entity_encoder(tmp_path, tiny):
    (tmp_path / "trigrams.py").write_text(block("An entity encoder", "python"))
    commands = block("An entity encoder", "sh").replace("joint train", " ".join(["joint train", *tiny]))
    assert "Marie Curie" in run(["bash", "-ec", commands], tmp_path).splitlines()[-1]


def test_a_feature(patched):
    folder = patched("A feature")
    (folder / "apollo.csv").write_text("id,name\n13,Apollo 13\n11,Apollo 11\n")
    record = {"text": "Apollo 13 came home.", "mentions": [{"start": 0, "end": 9, "entity": "13"}]}
    (folder / "apollo.jsonl").write_text(json.dumps(record))
    run([sys.executable, "-c", FEATURE], folder)


def test_a_format(patched):
    folder = patched("A format")
    (folder / "a.lines").write_text("One.\nTwo.\n")
    records = map(json.loads, run([sys.executable, "-m", "joint", "convert", "a.lines"], folder).splitlines())
    assert [(record["id"], record["text"]) for record in records] == [("a.lines:1", "One."), ("a.lines:2", "Two.")]


def test_a_language(patched):
    folder = patched("A language")
    (folder / "a.jsonl").write_text(json.dumps({"text": "Parla dell'isola.", "language": "it"}))
    words = run([sys.executable, "-m", "joint", "convert", "a.jsonl", "--to", "jsonlines"], folder)
    assert json.loads(words)["sentences"] == [["Parla", "dell'", "isola", "."]]
