import json

import pytest

from joint import formats
from joint.quaero.pairing import Costs
from joint.quaero.projection import project, word_errors
from joint.quaero.scoring import score_slots
from joint.quaero.slots import slots_of


@pytest.fixture
def ser(joint, tmp_path):
    def run(said, heard, hypothesis, *more):
        lines = [f"call A {at * 0.4:.1f} 0.4 {word} 0.9\n" for at, word in enumerate(heard.split())]
        for name, text in (("ref.txt", said), ("asr.ctm", ";; a comment\n" + "".join(lines)), ("hyp.txt", hypothesis)):
            (tmp_path / name).write_text(text)
        assert joint("project", tmp_path / "ref.txt", tmp_path / "asr.ctm", "-o", tmp_path / "ref.jsonl", *more)[0] == 0
        scores = json.loads(joint("ser", tmp_path / "ref.jsonl", tmp_path / "hyp.txt", "--json")[1])
        return scores["cost"], scores["references"]

    return run


@pytest.mark.parametrize(
    ("hypothesis", "tolerance", "cost"),
    [
        ("so we met <x> an aly </x> in town", [], 0),
        ("so we <x> met an aly in </x> town", [], 0),
        ("so <x> we met an aly </x> in town", [], 0.5),
        ("so we <x> met an aly </x> in town", ["--tolerance", 0.1], 0.5),
    ],
)
def test_any_boundary_within_the_tolerance_is_free(ser, hypothesis, tolerance, cost):
    assert ser("So we met <x> Annalee </x> in town.", "so we met an aly in town", hypothesis, *tolerance) == (cost, 1)


def test_an_entity_with_no_words_left_is_still_missed(ser):
    assert ser("<x> Ann </x> saw <x> Rome </x> today", "ann saw today", "<x> ann </x> saw today") == (1, 2)


def test_earnings_calls(data):
    (reference,) = formats.read(data / "earnings21" / "4386541.ref.nlp")
    assert ("Collin Jones", "PERSON") in [(mention.text, mention.type) for mention in reference.mentions]
    onto_itself = project(reference, reference.unannotated())
    assert score_slots(slots_of(onto_itself), slots_of(reference), Costs())["ser"] == 0
    for name in ("amazon.nlp", "rev-kaldi.ctm", "librispeech.ctm"):
        (heard,) = formats.read(data / "earnings21" / f"4386541.{name}")
        projected, (errors, words) = project(reference, heard), word_errors(reference, heard)
        assert len(slots_of(projected)) == len(reference.mentions) and 0.05 < errors / words < 0.6
        assert next(m.text.lower() for m in projected.mentions if m.type == "PERSON") in ("collin jones", "colin jones")
