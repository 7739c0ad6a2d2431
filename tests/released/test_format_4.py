"""What users stored with commit de9cf54 keeps working."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from joint import Document, Linker
from joint.model.config import ModelConfig
from joint.model.labels import Labels
from joint.training.starting import starting_network
from tests.released.test_format_1 import PLAIN_LINKS, holds, plain_links

FROZEN = Path(__file__).with_name("format_4")
KB = FROZEN / "kb"
RECORDS = [json.loads(line) for line in (FROZEN / "linked.jsonl").read_text("utf-8").splitlines()]


@pytest.fixture(scope="module")
def old():
    return Linker.load(FROZEN / "model.ckpt", KB, precision="fp32")


@pytest.mark.parametrize("record", RECORDS, ids=range(len(RECORDS)))
def test_the_checkpoint_gives_the_chains_and_links_that_it_gave(old, record):
    document = old(record["text"])
    now = [(m.start, m.end, m.chain, m.entity) for m in document.mentions]
    assert [(m["start"], m["end"], m["chain"], m["entity"]) for m in record["mentions"]] == now
    # A chain's score now has its names' vote as a floor.
    scores = [chain["score"] for chain in record["chains"] if chain["entity"]]
    assert scores and [chain.score for chain in document.chains if chain.entity] == pytest.approx(scores, abs=5e-3)
    assert holds(Document.from_dict(record).to_dict(), record)


def test_its_links_hold_in_a_long_document(old):
    text = RECORDS[0]["text"] + "\n\n"
    once, often = (
        {(m.text, m.entity) for m in old(own).mentions if m.entity and m.kind == "name"} for own in (text, text * 300)
    )
    assert once and once <= often


def test_the_kb_is_whole_and_stays_as_it_is(old):
    before = sorted(FROZEN.rglob("*"))
    assert plain_links(old) == PLAIN_LINKS and old.kb.get("Q7186").attributes == {"field": "physics"}
    assert old.network.config.language == old.kb.info()["language"] == "en"
    assert sorted(FROZEN.rglob("*")) == before


def test_a_fresh_linker_has_todays_settings_and_the_old_mentions():
    path = str(FROZEN / "model.ckpt")
    old, fresh = (starting_network(ModelConfig(), path, Labels(), fresh_linker) for fresh_linker in (False, True))
    assert (old.config.spelt, fresh.config.spelt) == (0, ModelConfig.spelt)
    assert old.mention_scorer.shortcuts.weight.min() < -1 < fresh.mention_scorer.shortcuts.weight.min()
    assert old.detector.proposer.width.equal(fresh.detector.proposer.width)


@pytest.mark.parametrize("program", ["knowledge_bases.py", "links.py"])
@pytest.mark.slow
def test_the_programs_still_run(program, tmp_path):
    done = subprocess.run([sys.executable, FROZEN / program, FROZEN], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
