import json
import random
from itertools import permutations

import pytest

from joint.evaluation.slot_errors import SlotErrorRate
from joint.quaero import pairing
from joint.quaero.pairing import Costs, overlapping, pair_slots
from joint.quaero.slots import Slot


def nested_slots(draw):
    slots = []
    for _ in range(draw.randrange(5)):
        start = draw.randrange(7)
        end = start + draw.randint(1, 4)
        if not any(s.start < start < s.end < end or start < s.start < end < s.end for s in slots):
            slots.append(Slot(start, end, draw.choice("ab")))
    return slots


def brute_force(references, hypotheses, costs):
    def cost(reference, hypothesis):
        if hypothesis is None:
            return costs.deletion
        if max(reference.start, hypothesis.start) >= min(reference.end, hypothesis.end):
            return float("inf")
        wrong = (
            reference.type != hypothesis.type,
            (reference.start, reference.end) != (hypothesis.start, hypothesis.end),
        )
        return [[0, costs.boundary], [costs.type, costs.type_and_boundary]][wrong[0]][wrong[1]] - costs.insertion

    choices = permutations([*hypotheses, *[None] * len(references)], len(references))
    return costs.insertion * len(hypotheses) + min(sum(map(cost, references, choice)) for choice in choices)


@pytest.mark.parametrize("costs", [Costs(), Costs(0.3, 1.1, 0.9, 0.1, 2.5)])
def test_the_pairing_costs_what_brute_force_finds(costs, monkeypatch):
    monkeypatch.setattr(pairing, "_BATCH", 2)
    draw = random.Random(0)
    for _ in range(400):
        references, hypotheses = nested_slots(draw), nested_slots(draw)
        pairs = pair_slots(overlapping(references, hypotheses), costs)
        assert sum(costs.of(pair.outcome) for pair in pairs) == pytest.approx(
            brute_force(references, hypotheses, costs)
        )
        assert sum(bool(p.reference) + bool(p.hypothesis) for p in pairs) == len(references) + len(hypotheses)


def test_it_is_a_torchmetric():
    metric = SlotErrorRate()
    metric.update([Slot(0, 2, "a")], [Slot(0, 1, "a")])
    metric.update([], [Slot(0, 1, "a")])
    assert metric.compute()["error_rate"] == 0.75


@pytest.mark.parametrize(
    ("level", "expected"),
    [
        ("NE-COARSE-LIT", [1343, 288, 257, 1600, 275.0]),
        ("NE-FINE-LIT", [1255, 408, 345, 1600, 367.5]),
        ("NE-FINE-METO", [74, 29, 38, 112, 61.0]),
        ("NE-FINE-COMP", [520, 245, 190, 710, 290.0]),
        ("NE-NESTED", [33, 65, 49, 82, 101.0]),
    ],
)
def test_hipes_official_counts(data, joint, level, expected):
    files = data / "hipe" / "HIPE-data-v1.3-test-fr.tsv", data / "hipe" / "team10_bundle1_fr_1.tsv"
    scores = json.loads(joint("ser", *files, "--level", level, "--by-position", "--json")[1])
    assert [scores[key] for key in ("tp", "fp", "fn", "references", "cost")] == expected


@pytest.fixture
def compare(joint, tmp_path):
    def run(command, first, second, *more):
        for name, text in (("a.txt", first), ("b.txt", second)):
            (tmp_path / name).write_text(text, encoding="utf-8")
        status, output, messages = joint(command, tmp_path / "a.txt", tmp_path / "b.txt", "--json", *more)
        return messages if status else json.loads(output)

    return run


def test_every_sort_of_error(compare):
    reference = "<pers.ind> a </pers.ind> <org.ent> b </org.ent> <event> c d </event> <x> e f </x> <y> g </y> h"
    hypothesis = (
        "<pers.ind>a</pers.ind><org.adm>b</org.adm>\r\n<EVENT>c</event> d <amount>e</amount> f g <event>h</event>"
    )
    scores = compare("ser", reference, hypothesis, "--beta", 2)
    assert set(scores["counts"].values()) == {1} and scores["ser"] == 4 / 5 and len(scores["errors"]) == 5
    assert (scores["by_type"]["org"]["f"], scores["by_subtype"]["org.ent"]["f"]) == (1, 0)
    assert compare("ser", reference, hypothesis, "--cost", "t=0", "--cost", "D=3")["ser"] == 5.5 / 5


def test_different_words_name_their_lines(compare):
    message = compare("ser", "a\n\n<event> b </event>", "a c")
    assert "a.txt:3" in message and "b.txt:1" in message
    assert compare("ser", "a\n\n<event> b </event>", "a <event> cc </event>", "--by-position")["ser"] == 0
    assert "as many words" in compare("ser", "a b", "a", "--by-position")


def test_agreement_for_each_choice_of_markable(compare):
    scores = compare("agree", "<x> a </x> <y> b c </y> d", "<x> a </x> <y> b </y> c d")
    # By hand, as (observed - chance) / (1 - chance): spans (1/3, 1/3), words (3/4, 5/16), n-grams (8/10, 66/100).
    assert scores["markables"] == {"marked_spans": 3, "words": 4, "ngrams": 10} and scores["f"] == 0.5
    assert scores["kappa"] == pytest.approx({"marked_spans": 0, "words": 7 / 11, "ngrams": 14 / 34})
