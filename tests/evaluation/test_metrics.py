import json
import re
from collections import defaultdict
from itertools import permutations

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torchmetrics.functional.classification import binary_calibration_error

from joint import Document, Mention
from joint.document import Layer
from joint.evaluation.calibration import BINS, Calibration
from joint.evaluation.coreference import LEA, MUC, BCubed, CEAFe
from joint.evaluation.protocols import AnswerKey
from joint.evaluation.scorecard import Scorecard

METRICS = {"muc": MUC, "bcub": BCubed, "ceafe": CEAFe, "lea": LEA}


def bracket_clusters(path):
    clusters, opened = defaultdict(list), defaultdict(list)
    rows = [line.split()[-1] for line in path.read_text().splitlines() if line.strip() and line[0] != "#"]
    for position, column in enumerate(rows):
        for opens, id, closes in re.findall(r"(\(?)(\d+)(\)?)", column):
            if opens:
                opened[id].append(position)
                clusters.setdefault(id, [])
            if closes:
                clusters[id].append((opened[id].pop(), position))
    return list(clusters.values())


def test_coreference_metrics_equal_the_reference_scorer(data):
    folder = data / "coref-scorer"
    expected, ours = {}, {}
    for case, spec in json.loads((folder / "expected.json").read_text()).items():
        for name in METRICS.keys() & spec["expected_R_P_F"].keys():
            scores = METRICS[name]()(
                bracket_clusters(folder / spec["response"]), bracket_clusters(folder / spec["key"])
            )
            for part, value in zip(("recall", "precision", "f1"), spec["expected_R_P_F"][name], strict=True):
                expected[case, name, part], ours[case, name, part] = value, float(scores[part])
    assert len(expected) > 200
    assert ours == pytest.approx(expected, abs=1e-4)


partitions = st.dictionaries(st.integers(0, 9), st.integers(0, 3), min_size=1).map(
    lambda of: [{m for m in of if of[m] == cluster} for cluster in set(of.values())]
)


@given(partitions, partitions)
def test_ceaf_finds_the_best_alignment(predicted, gold):
    few, many = sorted((predicted, gold), key=len)
    best = max(
        sum(2 * len(a & b) / (len(a) + len(b)) for a, b in zip(few, chosen, strict=True))
        for chosen in permutations(many, len(few))
    )
    assert float(CEAFe()(predicted, gold)["recall"]) == pytest.approx(best / len(gold))


@given(st.lists(st.tuples(st.integers(0, 99).map(lambda n: (n + 0.5) / 100), st.booleans()), min_size=2))
def test_calibration_error_equals_that_of_torchmetrics(links):
    metric = Calibration()
    metric.update(links[:1])
    metric.update(links[1:])
    expected = binary_calibration_error(*map(torch.tensor, zip(*links, strict=True)), n_bins=BINS)
    assert float(metric.compute()["error"]) == pytest.approx(float(expected), abs=1e-5)


def letters(*mentions, layers=(Layer.SINGLETONS, Layer.CHAINS, Layer.LINKS)):
    marked = [Mention(at, at + 1, chain=chain, entity=entity) for at, chain, entity in mentions]
    return Document("abcdef", mentions=marked, layers=frozenset(layers))


def score(predicted, gold, resolve=str):
    scorecard, key = Scorecard(), AnswerKey(gold, resolve)
    scorecard.add_structure(predicted, key)
    scorecard.add_links(predicted, key)
    return scorecard.compute()


def test_links_are_scored_in_kb():
    gold = letters((0, 0, "old name"), (1, 1, "not in the KB"), (2, 2, None), (3, 3, "B"))
    predicted = letters((0, 0, "A"), (1, 1, None), (2, 2, "B"), (3, 3, None), (4, 4, "A"))
    scores = score(predicted, gold, {"old name": "A", "A": "A", "B": "B"}.get)
    assert (scores["link_precision"], scores["link_recall"]) == pytest.approx((1 / 3, 1 / 2))


def test_what_the_gold_does_not_annotate_is_not_scored():
    gold = letters((0, 0, None), (1, 0, None), layers=[Layer.CHAINS])
    scores = score(letters((0, 0, "A"), (1, 0, "A"), (2, 1, None)), gold)
    assert scores["mention_f1"] == scores["conll_no_singletons_f1"] == 1
    assert not {"link_f1", "conll_f1"} & scores.keys()
