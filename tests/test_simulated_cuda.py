"""The CUDA path, on a simulated device that refuses what a real one would. It is no run on a GPU."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

PROGRAM = """
import simcuda, subprocess, sys
from pathlib import Path
from joint import Linker
from joint.cli import main
from joint.paths import SAMPLE
from joint.training.cli import train

tiny = sys.argv[1:]
quick = ["--trainer.logger=false", "--trainer.limit_val_batches=2", "--trainer.val_check_interval=2"]
TEXT = "Marie Curie left Warsaw. She never returned."


def trained(*arguments):
    trainer = train([*arguments, *quick]).trainer
    assert trainer.strategy.root_device.type == "cuda" and "dev/score" in trainer.callback_metrics
    return trainer


def training():
    assert trained(*tiny, "--trainer.max_steps=2", "--run_dir=new").precision == "bf16-mixed"


def resuming():
    assert trained("--resume=new", "--trainer.max_steps=4").global_step == 4


def lora():
    trained(*tiny, "--model.lora_rank=2", "--trainer.max_steps=2", "--data.workers=0", "--run_dir=lora")
    assert Linker.load("lora/model.ckpt", "sample", "cuda")(TEXT).text == TEXT


def fine_tuning():
    data = [f"--data.train={SAMPLE / 'dev.jsonl'}", "--data.kb=wikipedia", "--training.tables=1", "--data.workers=1"]
    trained("--config=configs/finetune.yaml", *data, "--trainer.max_steps=4", "--run_dir=tuned")


def prediction():
    for kb in ("sample", "wikipedia"):
        linker = Linker.load(kb=kb, device="cuda")
        links = [mention.entity for mention in linker(TEXT).mentions]
        assert linker.network.device.type == "cuda" and links == ["Marie_Curie", "Warsaw", "Marie_Curie"], links


def sharing():
    Path("texts.jsonl").write_text(f'{{"text": "{TEXT}"}}\\n' * 4)
    options = ["--kb=sample", "--device=cuda", "--processes-per-device=2", "-o", "linked.jsonl"]
    subprocess.run([sys.executable, "run.py", "predict", "texts.jsonl", *options], check=True)
    assert Path("linked.jsonl").read_text().count('"label": "Marie Curie"') == 4


def doctor():
    assert main(["doctor"]) == 0


for part in (training, resuming, lora, fine_tuning, prediction, sharing, doctor):
    part()
    print("passed:", part.__name__, flush=True)
"""


@pytest.fixture(scope="module")
def outcome(tiny, tmp_path_factory):
    """The simulator must be imported before torch, so all parts run in one other process, with the hub out of reach."""
    if not os.environ.get("JOINT_SIMULATED_CUDA"):
        pytest.skip("needs the simulator: set JOINT_SIMULATED_CUDA to its folder")
    folder = tmp_path_factory.mktemp("cuda")
    environment = os.environ | {"HF_HUB_OFFLINE": "1", "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    subprocess.run([Path(os.environ["JOINT_SIMULATED_CUDA"], "build.sh"), folder], env=environment, check=True)
    in_mixed_precision = tiny[: tiny.index("--trainer.precision")]
    command = [sys.executable, "-c", PROGRAM, *in_mixed_precision]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


@pytest.mark.parametrize("part", ["training", "resuming", "lora", "fine_tuning", "prediction", "sharing", "doctor"])
def test_it_runs_on_cuda(outcome, part):
    assert f"passed: {part}\n" in outcome.stdout, outcome.stderr[-3000:]
