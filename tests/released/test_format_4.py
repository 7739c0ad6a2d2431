"""What users stored with commit de9cf54 keeps working."""

import json
from pathlib import Path

import pytest

from joint import Document, Linker
from tests.released.test_format_1 import holds

FROZEN = Path(__file__).with_name("format_4")
KB = FROZEN.with_name("format_3") / "kb"
RECORDS = [json.loads(line) for line in (FROZEN / "linked.jsonl").read_text("utf-8").splitlines()]


@pytest.fixture(scope="module")
def old():
    return Linker.load(FROZEN / "model.ckpt", KB, precision="fp32")


@pytest.mark.parametrize("record", RECORDS, ids=range(len(RECORDS)))
def test_the_checkpoint_gives_the_chains_and_links_that_it_gave(old, record):
    now = [(m.start, m.end, m.chain, m.entity) for m in old(record["text"]).mentions]
    assert [(m["start"], m["end"], m["chain"], m["entity"]) for m in record["mentions"]] == now
    assert holds(Document.from_dict(record).to_dict(), record)


def test_its_links_hold_in_a_long_document(old):
    text = RECORDS[0]["text"] + "\n\n"
    once, often = (
        {(m.text, m.entity) for m in old(own).mentions if m.entity and m.kind == "name"} for own in (text, text * 300)
    )
    assert once and once <= often
