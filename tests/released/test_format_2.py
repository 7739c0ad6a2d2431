"""What users stored with commit d5fbb32, and the programs that they wrote against it, keep working."""

import subprocess
import sys
from pathlib import Path

from joint import Linker
from joint.checkpoints.checkpoint import read
from joint.model.config import ModelConfig
from joint.model.labels import Labels
from joint.training.starting import starting_network
from tests.released.test_format_1 import PLAIN_LINKS, plain_links

FROZEN = Path(__file__).with_name("format_2")


def test_the_checkpoint_and_the_kb_give_their_links_and_stay_as_they_are():
    before = sorted(FROZEN.rglob("*"))
    assert plain_links(Linker.load(FROZEN / "model.ckpt", FROZEN / "kb", precision="fp32")) == PLAIN_LINKS
    assert sorted(FROZEN.rglob("*")) == before


def test_a_fresh_linker_has_todays_settings_and_the_old_mentions():
    path = FROZEN / "model.ckpt"
    old, fresh = (starting_network(ModelConfig(), str(path), Labels(), fresh_linker) for fresh_linker in (False, True))
    assert (old.config.spelt, fresh.config.spelt) == (read(path)["joint"]["config"]["spelt"], ModelConfig.spelt)
    assert old.mention_scorer.shortcuts.weight.min() < 0 == fresh.mention_scorer.shortcuts.weight.min()
    assert old.detector.proposer.width.equal(fresh.detector.proposer.width)


def test_the_program_still_runs(tmp_path):
    done = subprocess.run([sys.executable, FROZEN / "program.py", FROZEN], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
