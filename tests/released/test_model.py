"""The released model predicts what it did when it was released."""

import json
from dataclasses import replace
from itertools import zip_longest

import pytest
import torch

import joint
from joint.model import network
from joint.model.linking import scorer
from joint.model.linking.fusion import AttentionFusion
from tests.released.golden import GOLDEN, predictions

ROUNDING = 2e-3
FLOORS = {  # a point under what it scores
    "mention_f1": 0.871,
    "conll_f1": 0.72,
    "gold_mention_link_f1": 0.435,
    "link_f1": 0.408,
    "candidates_pooled_recall": 0.801,
}


def differences(linker):
    found, golden = predictions(linker), [json.loads(line) for line in GOLDEN.read_text().splitlines()]
    expected = [[*row[:-2], *(pytest.approx(score, abs=ROUNDING) for score in row[-2:])] for row in golden]
    return [(row, wanted) for row, wanted in zip_longest(found, expected) if row != wanted]


@pytest.fixture(scope="module")
def exact():
    return joint.Linker.load(kb="sample", precision="fp32")


def test_predictions_on_the_sample(exact):
    assert not differences(exact)


@pytest.mark.slow
def test_scores_on_a_fifth_of_gum_dev(data, tmp_path):
    kb = joint.KnowledgeBase.build(data / "kb" / "wikipedia-core.jsonl.gz", tmp_path / "kb")
    scores = joint.evaluate(list(joint.read("gum:dev"))[::5], joint.Linker.load(kb=kb, precision="fp32"))
    assert not {name: scores[name] for name, floor in FLOORS.items() if scores[name] < floor}


def without_comparisons(*arguments, compare=scorer.compare):
    context, others = compare(*arguments)
    return context, [features.map(torch.zeros_like) for features in others]


def without_votes(*arguments, pool=network.pool):
    pooled = pool(*arguments)
    return replace(pooled, pool=pooled.pool.map(torch.zeros_like))


@pytest.mark.parametrize(
    "breakage",
    [
        (scorer, "compare", without_comparisons),
        (network, "pool", without_votes),
        (AttentionFusion, "forward", lambda self, mentions, chains: chains.mean(mentions.values)),
    ],
    ids=["scorer", "pooling", "fusion"],
)
@pytest.mark.slow
def test_the_golden_predictions_notice_a_broken(breakage, exact, monkeypatch):
    monkeypatch.setattr(*breakage)
    assert differences(exact)
