import pytest

from joint import Document, KnowledgeBase, evaluate
from joint.evaluation.dictionary import Dictionary

ENTITIES = [
    {"id": "planet", "name": "Mercury (planet)", "aliases": {"Mercury": 2, "mercury": 2}},
    {"id": "metal", "name": "Mercury", "aliases": {"quicksilver": 0, "Mercury": 2}, "popularity": 9},
    {"id": "city", "name": "Paris"},
    {"id": "prince", "name": "Paris of Troy", "aliases": {"Paris": 1}, "popularity": 9},
    {"id": "famous", "name": "Georgia", "popularity": 2},
    {"id": "obscure", "name": "Georgia", "popularity": 1},
    {"id": "state", "name": "New York"},
    {"id": "paper", "name": "New York Times"},
    {"id": "square", "name": "Times Square"},
    {"id": "novel", "name": "It"},
]


@pytest.fixture(scope="module")
def dictionary(tmp_path_factory):
    return Dictionary(KnowledgeBase.build(ENTITIES, tmp_path_factory.mktemp("kb")).store)


@pytest.mark.parametrize(
    ("text", "under_all", "under_names"),
    [
        ("MERCURY", "planet", "planet"),  # 2 + 2 against 2 + 1.5
        ("Paris", "city", "city"),
        ("Georgia", "famous", "famous"),
        ("quicksilver", "metal", None),
        ("It", "novel", None),
        ("the New York Times's", None, "paper"),
        ("New-York", None, None),
        ("Troy", None, None),
    ],
)
def test_given_mentions(dictionary, text, under_all, under_names):
    gold = Document.from_dict({"text": text, "mentions": [{"start": 0, "end": len(text), "entity": "the answer"}]})
    found = [dictionary.link_mentions(gold, link).mentions[0].entity for link in ("all", "names")]
    assert found == [under_all, under_names]


def test_raw_text_takes_the_longest_match_from_the_left(dictionary):
    def links(link):
        text = "so " * 997 + "the New York Times Square sold quicksilver to Parisians."  # across two batches of words
        return [(m.text, m.entity) for m in dictionary.link_text(Document(text), link).mentions]

    assert links("all") == [("New York Times", "paper"), ("quicksilver", "metal")]
    assert links("names") == [("the New York Times", "paper")]


def test_the_published_score_on_ncbi(data, tmp_path):
    gold = data / "ncbi-disease" / "dev.jsonl.gz"
    kb = KnowledgeBase.build(data / "ncbi-disease" / "medic.jsonl.gz", tmp_path / "kb")
    assert evaluate(gold, gold, kb=kb)["dictionary_link_f1"] == pytest.approx(0.700, abs=5e-4)
