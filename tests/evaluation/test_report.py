import json
import re
from dataclasses import replace

import numpy as np
import pytest

from joint import Document, JointError, KnowledgeBase, Mention, evaluate, read, write
from joint.document import Layer
from joint.evaluation import scoring
from joint.evaluation.bootstrap import Bootstrap
from joint.evaluation.overlap import count_by_overlap
from joint.paths import SAMPLE

TEXT = "old Paris and Rome and oil"
OLD_PARIS, PARIS, ROME, OIL = (0, 9), (4, 9), (14, 18), (23, 26)


def marked(*mentions, layer=Layer.PARTIAL):
    return Document(TEXT, mentions=list(mentions), layers=frozenset({layer, Layer.LINKS}))


def link(span, entity, **fields):
    return Mention(*span, entity=entity, **fields)


def outcomes(scores, name="link"):
    return [scores[f"{name}_{count}"] for count in ("true_positives", "false_positives", "false_negatives")]


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    return KnowledgeBase.build(
        [{"id": id, "name": id} for id in ("Paris", "Rome", "Oil")], tmp_path_factory.mktemp("kb")
    )


def test_subjects_and_unverified_mentions_are_neither_right_nor_wrong():
    unscored = link(ROME, "Rome", extra={"subject": True}), link(OIL, None, extra={"unverified": True})
    predicted = marked(link(PARIS, "Paris", score=1), link(ROME, "Oil", score=1), link(OIL, "Oil", score=1))
    whole = marked(link(PARIS, "Paris"), *unscored, layer=Layer.SINGLETONS)
    assert outcomes(evaluate(whole, predicted)) == [1, 2, 1]  # there, such fields are the user's own
    scores = evaluate(marked(link(PARIS, "Paris"), *unscored), predicted)
    assert outcomes(scores) == [1, 0, 0] and scores["calibration_error"] == 0
    assert outcomes(scores, "mention") == [3, 0, 0]


def test_candidate_recall_leaves_out_subjects(linker):
    mentions = [Mention(0, 6, entity="Warsaw"), Mention(11, 16, entity="Marie_Curie", extra={"subject": True})]
    gold = Document("Warsaw has trams.", mentions=mentions, layers={Layer.PARTIAL, Layer.LINKS})
    scores = evaluate(gold, linker, gold_mentions=True)
    assert "Marie_Curie" in linker.kb and scores["candidates_aliases_recall"] == 1


@pytest.mark.parametrize(
    ("predicted", "expected"),
    [
        ([link(OLD_PARIS, "Paris", anchor=PARIS)], [1, 0, 0]),
        ([link(OLD_PARIS, "Rome", anchor=PARIS)], [0, 1, 1]),
        ([link(OLD_PARIS, "Paris")], [0, 0, 1]),
        ([link(OLD_PARIS, "Paris", anchor=PARIS), link(PARIS, None)], [1, 0, 0]),
        ([link(OLD_PARIS, "Paris", anchor=PARIS), link(PARIS, "Rome")], [0, 1, 1]),
        (
            [link((0, 18), "Rome", anchor=PARIS, score=0.5), link(OLD_PARIS, "Paris", anchor=PARIS, score=0.9)],
            [1, 0, 0],
        ),
    ],
)
def test_a_partial_corpus_is_scored_at_anchors(predicted, expected):
    assert outcomes(evaluate(marked(link(PARIS, "Paris")), marked(*predicted))) == expected


def test_a_whole_corpus_is_not_scored_at_anchors():
    gold = marked(link(PARIS, "Paris"), layer=Layer.SINGLETONS)
    assert outcomes(evaluate(gold, marked(link(OLD_PARIS, "Paris", anchor=PARIS)))) == [0, 1, 1]


def test_overlap():
    gold = marked(link(PARIS, "Paris"), link(ROME, "Rome"), link(OIL, "Oil"))
    predicted = marked(link(OLD_PARIS, "Paris"), link(PARIS, "Paris"), link((9, 14), "Rome"), link(OIL, "Rome"))
    assert count_by_overlap(predicted, gold) == (1, 2, 2)
    assert count_by_overlap(predicted, gold, is_wanted=lambda mention: mention.text.istitle()) == (1, 1, 1)
    assert count_by_overlap(predicted, gold, {"Paris": "Paris"}.get) == (1, 2, 0)


def test_intervals_are_over_documents_and_gains_are_paired(kb):
    # The dictionary misses "old Paris" in every second document, and the system misses only those too.
    gold = [marked(link(ROME, "Rome"), link(OLD_PARIS if number % 2 else PARIS, "Paris")) for number in range(20)]
    predicted = [marked(*(replace(m, entity=None) if m.span == OLD_PARIS else m for m in d.mentions)) for d in gold]
    scores = evaluate(gold, predicted, kb=kb)
    expected = Bootstrap(20).estimate(np.array([[2, 0, 0], [1, 0, 1]] * 10), "f1")
    for key in ("link_f1", "dictionary_link_f1"):
        assert [scores[key + end] for end in ("", "_low", "_high")] == pytest.approx(list(vars(expected).values()))
    assert expected.low < expected.high and scores["link_f1_gain_low"] == scores["link_f1_gain_high"] == 0
    perfect = evaluate(gold, gold, kb=kb)
    assert [perfect["link_f1_gain"], perfect["link_f1_gain_low"]] == pytest.approx([1 / 7, 1 - expected.high])


def test_no_kb_gives_no_dictionary_and_one_document_no_interval(kb):
    gold = marked(link(PARIS, "Paris"))
    two, one = evaluate([gold, gold], [gold, gold]), evaluate(gold, gold, kb=kb)
    assert "link_f1_low" in two and not any("dictionary" in key or "gain" in key for key in two)
    assert one["link_f1_gain"] == 0 and not any(key.endswith(("_low", "_high")) for key in one)
    with pytest.raises(JointError, match="needs a Linker"):
        evaluate(gold, gold, link="all")


def test_the_dictionary_finds_its_own_spans_if_the_system_did(kb):
    gold = marked(link(OLD_PARIS, "Paris"), layer=Layer.SINGLETONS)
    assert outcomes(evaluate(gold, gold, kb=kb, link="all"), "dictionary_link") == [0, 0, 1]
    assert outcomes(evaluate(gold, marked(link(ROME, "Rome")), kb=kb, link="all"), "dictionary_link") == [0, 3, 1]
    assert outcomes(evaluate(gold, marked(link(ROME, "Rome")), kb=kb, link="names"), "dictionary_link") == [0, 2, 1]


@pytest.mark.parametrize(
    ("layer", "flags", "expected"),
    [(Layer.PARTIAL, [], "all"), (Layer.SINGLETONS, [], "names"), (Layer.PARTIAL, ["--link", "names"], "names")],
)
def test_the_policy_follows_the_corpus(joint, tmp_path, monkeypatch, layer, flags, expected):
    def spy(*arguments, link, predict=scoring.predict):
        policies.append(link)
        return predict(*arguments, link=link)

    policies = []
    monkeypatch.setattr(scoring, "predict", spy)
    gold = Document("warsaw", mentions=[Mention(0, 6, entity="Warsaw")], layers=frozenset({layer, Layer.LINKS}))
    write(gold, tmp_path / "gold.jsonl")
    scores = json.loads(joint("evaluate", tmp_path / "gold.jsonl", *flags, "--json")[1])
    assert policies == [expected, expected]
    assert scores["dictionary_link_f1"] == scores["dictionary_gold_mention_link_f1"] == (expected == "all")


def test_the_command_shows_the_dictionary_and_intervals(joint, linker, tmp_path):
    gold = list(read(SAMPLE / "dev.jsonl"))
    predicted = linker([document.text for document in gold])
    write(predicted, tmp_path / "out.jsonl")
    shown = joint("evaluate", SAMPLE / "dev.jsonl", "--predictions", tmp_path / "out.jsonl", "--kb", linker.kb.folder)[
        1
    ]
    scores = evaluate(gold, predicted, kb=linker.kb)
    for key in ("mention_f1", "conll_f1", "link_f1", "dictionary_link_f1", "link_f1_gain"):
        value, low, high = (100 * scores[key + end] for end in ("", "_low", "_high"))
        assert low < value < high and f"{value:.1f} [{low:.1f}, {high:.1f}]" in re.sub(" +", " ", shown)


def test_gold_links_that_the_kb_lacks_are_counted(kb):
    scores = evaluate(marked(link(PARIS, "Paris"), link(ROME, "Roma"), link(OIL, None)), marked(), kb=kb)
    assert (scores["gold_links_outside_kb"], scores["gold_links"]) == (1, 2)
