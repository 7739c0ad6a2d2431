import json
import subprocess
import sys

import numpy as np
import pytest
from scipy import stats

from joint.evaluation.bootstrap import Bootstrap, measure
from joint.evaluation.protocols import AnswerKey
from joint.paths import SAMPLE
from joint.study import changes
from joint.study.cases import Case, Run
from joint.study.study import Study, Table
from joint.study.tables import to_latex, to_markdown
from tests.votes.test_votes import chain_of
from tests.wandb_log import read_offline_run

AIDA_RECALL = {
    "rel": [87.0, 86.6, 87.9, 90.5, 87.0, 87.7, 84.0],
    "spel": [81.4, 81.0, 82.7, 89.1, 83.0, 84.5, 75.9],
    "genre": [82.4, 85.3, 84.3, 92.3, 89.2, 92.7, 81.4],
    "refined": [90.1, 90.2, 89.9, 94.1, 92.3, 92.7, 88.2],
}


@pytest.mark.parametrize("name", AIDA_RECALL)
@pytest.mark.parametrize("corpus", ["aida", "wiki-fair"])
def test_scores_equal_elevants(data, joint, corpus, name):
    folder = data / corpus
    ours = json.loads(joint("evaluate", folder / "gold.jsonl", "--predictions", folder / f"{name}.jsonl", "--json")[1])
    published = json.loads((folder / "published-scores.json").read_text())[name]["all"]
    assert ours["protocol"] == "ELEVANT"
    assert ours["link_f1"] == pytest.approx(published["f1"], abs=1e-3)
    if corpus == "aida":
        counts = ["true_positives", "false_positives", "false_negatives"]
        assert [ours[f"link_{count}"] for count in counts] == [published[count] for count in counts]


@pytest.mark.parametrize("name", AIDA_RECALL)
@pytest.mark.slow
def test_recall_on_aida(data, joint, tmp_path, name):
    files = data / "aida" / "gold.jsonl", "--predictions", data / "aida" / f"{name}.jsonl"
    joint("analyze", *files, "--chains", "gold", "-o", tmp_path)
    tables = json.loads((tmp_path / "report.json").read_text())["tables"]
    quintiles = tables["quintiles"][:5]
    recalls = [tables["recall"][0]["all"], tables["recall"][0]["C(ref)"], *(row["recall"] for row in quintiles)]
    assert [round(100 * recall["value"], 1) for recall in recalls] == AIDA_RECALL[name]
    assert [row["references"] for row in quintiles] == [903, 220, 323, 220, 931]


def study_of(gold, alone, together):
    run = Run.of_links(chain_of(alone), chain_of(gold), "exact", nil_votes=False)
    run.outputs["joint"] = chain_of(together)
    return Study([Case(AnswerKey(chain_of(gold)), run, run)])


@pytest.mark.parametrize(
    ("gold", "alone", "together", "expected"),
    [
        ("AAAA", "B-AB", "AAAA", [changes.LATER_FIRST, changes.LATER_OTHER, changes.EARLIER]),
        ("AA", "BC", "AA", [changes.ONLY_TOGETHER] * 2),
        ("-A", "BA", "--", [changes.TO_NIL, None]),
        ("AA", "BB", "CC", []),
    ],
)
def test_corrections_by_configuration(gold, alone, together, expected):
    assert [change.configuration for change in study_of(gold, alone, together).changes["joint"]] == expected


def test_the_oracle_needs_one_right_mention():
    assert study_of("AAAC", "BAB-", "BBBB").counts("e", "oracle", "").tolist() == [[3, 0, 1]]


def test_the_bootstrap_agrees_with_scipy():
    random = np.random.default_rng(1)
    baseline = random.integers(5, 40, (30, 3))
    better = baseline + np.array([1, 0, -1])
    ours = Bootstrap(30).estimate(baseline, "f1")
    theirs = stats.bootstrap(
        [np.arange(30)], lambda rows: measure(baseline[rows].sum(0), "f1"), method="percentile", rng=random
    )
    assert (ours.low, ours.high) == pytest.approx(tuple(theirs.confidence_interval), abs=0.006)
    # The gain is far smaller than the spread between documents, so only a paired test sees it.
    assert Bootstrap(30).compare(better, baseline)[1] < 0.01
    assert Bootstrap(30).compare(baseline, baseline)[1] == 1


@pytest.mark.slow
def test_analyze_our_model(joint, tmp_path):
    dev = SAMPLE / "dev.jsonl"
    options = ["--train", SAMPLE / "train.jsonl", "-o", tmp_path, "--wandb"]
    subprocess.run([sys.executable, "-m", "joint", "analyze", dev, *options], check=True)
    tables = json.loads((tmp_path / "report.json").read_text())["tables"]
    f1 = {(row["score"], row["strategy"], row["subset"]): row["f1"] for row in tables["subsets"]}
    for strategy in ("joint", "vote-length"):
        scores = json.loads(joint("evaluate", dev, "--strategy", strategy, "--json")[1])
        assert f1["F1ᵉ", strategy, "all"]["value"] == pytest.approx(scores["gold_mention_link_f1"])
        assert f1["F1ᵐ⁺ᵉ", strategy, "all"]["value"] == pytest.approx(scores["link_f1"])
    assert f1["F1ᵉ", "joint", "unseen"]["value"] > 0.5
    assert {"tables/strategies", "plots/quintiles"} <= read_offline_run(tmp_path)[1]
    assert {"report.md", "changes.md", "quintiles.png", "oracle.tex"} <= {path.name for path in tmp_path.rglob("*")}


def test_tables_keep_text_as_text():
    table = Table("t", ["a"], [["<b>|x_y\n\\input{z}"]])
    assert r"| \<b\>\|x\_y \\input{z} |" in to_markdown(table)
    assert r"\textbackslash{}input\{z\}" in to_latex(table)


def test_refine_writes_elevants_format_back(joint, write_lines):
    mentions = [{"span": [0, 11], "id": "Q7186", "linked_by": "them"}, {"span": [24, 30], "id": "<NO_MAPPING>"}]
    record = {"id": 3, "text": "Marie Curie was born in Warsaw. She was a physicist.", "title": "T"}
    refined = json.loads(joint("refine", write_lines("in.jsonl", [record | {"entity_mentions": mentions}]))[1])
    added = {"span": [32, 35], "id": "Q7186", "recognized_by": "joint", "linked_by": "joint"}
    assert refined == record | {"entity_mentions": [*mentions, added]}


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({"id": "b", "text": "Paris"}, "document a is missing"),
        ({"id": "a", "text": "Parus"}, "the text of document a differs from character 3"),
        ({"id": "a", "text": "Paris", "entity_mentions": [{"span": [0, 9], "id": "Q90"}]}, "(document a): mention"),
    ],
)
def test_files_that_do_not_match_name_the_document(joint, write_lines, record, message):
    gold = write_lines("gold.jsonl", [{"id": "a", "text": "Paris", "labels": [{"span": [0, 5], "entity_id": "Q90"}]}])
    status, _, messages = joint("evaluate", gold, "--predictions", write_lines("theirs.jsonl", [record]))
    assert status == 1 and message in messages
