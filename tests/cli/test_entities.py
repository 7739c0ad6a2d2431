"""Tables of mentions and of entities."""

import csv
import gc
import io
import tracemalloc

import pandas as pd
import pytest

import joint as library
from joint import Candidate, Chain, Document, KnowledgeBase, Linker, Mention

TEXTS = [
    "From: Ida Berg\nDate: Monday, 3 March 2025\nSubject: Renewal\n\n"
    "I met Priya Raman, and Priya works for Quillon Freight.",
    "Ida Berg flew to Aberdeen on Tuesday. She saw Ms Raman there, who says that Quillon will sign.",
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("entities")
    linker = Linker.load(kb=KnowledgeBase.build([{"id": "007", "name": "Ida Berg"}], folder / "kb"))
    library.write(linker([Document(text, f"note {n}") for n, text in enumerate(TEXTS)]), folder / "linked.jsonl")
    return folder


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_csv_parquet_and_the_frame_hold_the_same_rows(joint, folder, tmp_path):
    frame = library.to_frame(library.read(folder / "linked.jsonl"))
    she = frame[frame.text == "She"].iloc[0]
    assert (she.document, she.kind, she.entity, she["name"]) == ("note 1", "pronoun", "007", "Ida Berg")
    assert she.sentence.startswith("She saw") and TEXTS[1][she.start : she.end] == "She"
    for name in ("a.csv", "a.parquet"):
        assert joint("convert", folder / "linked.jsonl", "-o", tmp_path / name)[0] == 0
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "a.parquet"), frame)
    written = pd.read_csv(tmp_path / "a.csv", dtype={"entity": str})
    pd.testing.assert_frame_equal(written.iloc[:, :11], frame.iloc[:, :11], check_dtype=False)


@pytest.mark.parametrize("formula", ["=1+1", "+1", "-1", "@A1", "\t=1", " =1", "＝1"])
def test_a_formula_stays_text_in_csv(tmp_path, formula):
    document = Document(formula, formula, [Mention(0, len(formula), entity=formula, name=formula)])
    library.write(document, tmp_path / "a.csv")
    [row] = rows((tmp_path / "a.csv").read_text("utf-8"))
    assert all(row[column].startswith("'") for column in ("document", "text", "entity", "name", "sentence"))
    assert library.to_frame(document).text[0] == formula


def test_counts_and_one_entitys_mentions(joint, folder):
    row, outsider, *_ = rows(joint("entities", folder / "linked.jsonl")[1])
    assert list(row.values())[:6] == ["007", "Ida Berg", "4", "2", "2", "note 0|note 1"]
    assert (outsider["entity"], outsider["identity"]) == ("", "new:priya-raman")
    assert outsider["examples"].startswith("I met Priya Raman, and")
    assert library.entities(library.read(folder / "linked.jsonl")).mentions[0] == 4
    for query in ("007", "ida berg"):
        found = rows(joint("entities", folder / "linked.jsonl", query)[1])
        assert [row["text"] for row in found] == ["Ida Berg", "I", "Ida Berg", "She"]
    assert "Aberdeen" in joint("entities", folder / "linked.jsonl", "007", "--to", "terminal")[1]
    assert "nothing has the id" in joint("entities", folder / "linked.jsonl", "nobody")[2]


def test_unknown_names_are_grouped_and_the_kb_takes_the_table(joint, folder, tmp_path):
    joint("entities", folder / "linked.jsonl", "--unknown", "-o", tmp_path / "new.csv")
    found = [(row["name"], row["type"], row["mentions"]) for row in rows((tmp_path / "new.csv").read_text())]
    assert found == [
        ("Priya Raman", "person", "3"),
        ("Quillon Freight", "organization", "2"),
        ("Aberdeen", "place", "1"),
    ]
    kb = KnowledgeBase.build([{"id": "007", "name": "Ida Berg"}], tmp_path / "kb")
    assert joint("kb", "add", kb.folder, tmp_path / "new.csv")[0] == 0
    assert KnowledgeBase.open(kb.folder).search("Quillon", 1)[0].name == "Quillon Freight"


def test_a_short_name_that_fits_two_people_joins_neither():
    names = ["Ida Berg", "Ida Holm", "Ida"]
    documents = [Document(name, mentions=[Mention(0, len(name), type="person", kind="name")]) for name in names]
    assert sorted(library.entities(documents, unknown=True)["name"]) == sorted(names)


def test_a_name_that_fits_two_rows_is_not_unknown():
    chains = [Chain(0, score=0.05, candidates=[Candidate("1", 0.5), Candidate("2", 0.45)]), Chain(1, score=0.9)]
    mentions = [Mention(0, 3, chain=0, kind="name"), Mention(8, 12, chain=1, kind="name")]
    assert library.entities(Document("Ida met Omar", None, mentions, chains), unknown=True)["name"].tolist() == ["Omar"]


def test_a_mention_takes_a_few_bytes_of_memory():
    def peak(count):
        mentions = [Mention(4 * n, 4 * n + 3, entity="1", kind="name") for n in range(200)]
        gc.collect()  # it empties Python's free lists, whose state would count otherwise
        tracemalloc.start()
        library.entities(Document("Ida " * 200, mentions=mentions) for _ in range(count))
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    peak(1)
    assert peak(120) - peak(30) < 90 * 200 * 10  # under ten bytes a mention


def test_the_least_score_counts_in_a_table_of_mentions(joint, folder):
    strict = rows(joint("convert", folder / "linked.jsonl", "--to", "csv", "--min-score", "1")[1])
    assert (strict[0]["entity"], strict[0]["identity"]) == ("007", "new:ida-berg")


def test_a_table_of_mentions_is_not_taken_for_documents(joint, folder, tmp_path):
    joint("convert", folder / "linked.jsonl", "-o", tmp_path / "a.csv")
    assert "is a table of mentions" in joint("convert", tmp_path / "a.csv")[2]


def test_text_that_was_never_linked_is_refused(joint, write_lines):
    status, _, message = joint("entities", write_lines("a.jsonl", [{"text": "Oslo"}]))
    assert status == 1 and "holds no linked documents" in message
