"""What users stored with commit 4226a3c, and the programs that they wrote against it, keep working."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from joint import Document, Linker
from tests.released.test_format_1 import holds

FROZEN = Path(__file__).with_name("format_3")
RECORDS = [json.loads(line) for line in (FROZEN / "linked.jsonl").read_text("utf-8").splitlines()]


@pytest.mark.parametrize("record", RECORDS, ids=range(len(RECORDS)))
def test_the_checkpoint_gives_the_chains_and_scores_that_it_gave(record):
    linker = Linker.load(FROZEN / "model.ckpt", FROZEN / "kb", precision="fp32")
    document = linker(record["text"])
    now = [(m.start, m.end, m.chain, m.entity) for m in document.mentions]
    assert [(m["start"], m["end"], m["chain"], m["entity"]) for m in record["mentions"]] == now
    # A mention's score now holds the doubt about its chain, and a chain's has its names' vote as a floor.
    scores = [chain["score"] for chain in record["chains"] if chain["entity"]]
    assert scores and [chain.score for chain in document.chains if chain.entity] == pytest.approx(scores, abs=5e-3)
    assert holds(Document.from_dict(record).to_dict(), record)


def test_the_program_still_runs(tmp_path):
    done = subprocess.run([sys.executable, FROZEN / "program.py", FROZEN], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
