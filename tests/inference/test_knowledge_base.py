import numpy as np
import pandas as pd
import pytest

from joint import Entity, JointError, KnowledgeBase, Linker

RECORDS = [
    {"id": "007", "name": "Zephyr Works", "description": "Makes wind turbines.", "aliases": ["ZW"], "popularity": 3},
    {"id": "8", "name": "Harbour Bakery"},
]
ENTITIES = [Entity("007", "Zephyr Works", "Makes wind turbines.", 3, ["ZW"]), Entity("8", "Harbour Bakery")]
FRAME = pd.DataFrame(RECORDS)


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    return KnowledgeBase.build(RECORDS, tmp_path_factory.mktemp("kb"))


@pytest.mark.parametrize(
    ("source", "options"),
    [
        (iter(ENTITIES), {}),
        (
            [
                RECORDS[0] | {"aliases": ("ZW",), "popularity": np.int64(3)},
                {"ID": 8, "Name": "Harbour Bakery", "url": pd.NA},
            ],
            {},
        ),
        (FRAME.convert_dtypes(), {}),
        (FRAME.set_index("id"), {}),
        (FRAME.rename(columns={"id": "SKU"}), {"columns": {"id": "SKU"}}),
    ],
)
def test_records_and_frames_give_the_same_kb(source, options, tmp_path):
    assert list(KnowledgeBase.build(source, tmp_path / "kb", **options)) == ENTITIES


def test_a_linker_follows_the_changes_to_its_kb(tmp_path):
    FRAME.to_csv(tmp_path / "a.csv", index=False)
    kb = KnowledgeBase.build(tmp_path / "a.csv", tmp_path / "kb")
    linker = Linker.load(kb=kb)

    def link():
        return linker("Ingrid Halvorsen resigned.").mentions[0].entity

    assert link() is None
    assert kb.add([{"id": 9, "name": "Ingrid Halvorsen"}, {"id": 8, "name": "Quay Bakery"}]) == (1, 1)
    assert link() == "9" and KnowledgeBase.open(tmp_path / "kb").get(8).name == "Quay Bakery"
    assert kb.remove("9") == 1 and link() is None and "9" not in kb and len(kb) == 2


def test_search_finds_the_starts_of_words_whatever_their_accents(tmp_path):
    names = ["Salvo Alto", "Alma Vik", "Rita Ørsted", "Rui Éstevão", "Rune Orsk"]
    kb = KnowledgeBase.build([{"id": name, "name": name} for name in names], tmp_path)
    kb.remove("Rune Orsk")
    assert [kb.search(query, 1)[0].id for query in ("Est", "ors", "esteva ru")] == [names[3], names[2], names[3]]


def test_search(kb):
    assert [kb.search(query, limit=1)[0].id for query in ("8", "zw", "turbines")] == ["8", "007", "007"]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda kb: kb.add([{"id": 1, "name": "A"}, {"id": 2}]), "record 2: an entity needs `name`"),
        (lambda kb: kb.add([("1", "A")]), "record 1 must be a dictionary"),
        (lambda kb: kb.add(None), "must be files, records or a DataFrame"),
        (lambda kb: kb.add(pd.concat([FRAME, FRAME], axis=1)), "two columns are called 'id'"),
        (lambda kb: kb.add(RECORDS, column={}), "unknown option 'column'"),
        (lambda kb: kb.add(RECORDS, columns={"SKU": "id"}), "unknown field 'SKU'"),
        (lambda kb: kb.remove(["8", "missing"]), "has no entity 'missing'"),
        (lambda kb: kb.remove(None), "must be a string"),
        (lambda kb: kb.search(None), "must be a string"),
        (lambda kb: kb.search("a", limit="3"), "whole number"),
        (lambda kb: KnowledgeBase.build([], kb.folder), "no entities"),
        (lambda kb: KnowledgeBase.build(RECORDS, kb.folder, documents=kb.folder / "kb.json"), "are for files"),
        (lambda kb: KnowledgeBase.open(None), "must be a path"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(kb, mistake, message):
    with pytest.raises(JointError, match=message):
        mistake(kb)
    assert list(KnowledgeBase.open(kb.folder)) == ENTITIES
