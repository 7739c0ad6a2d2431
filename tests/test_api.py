import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import joint as package
from joint import Document, JointError, KnowledgeBase, Linker, Mention, evaluate, read, write
from joint.paths import SAMPLE

DEV = SAMPLE / "dev.jsonl"
CURIE = "Marie Curie was born in Warsaw. She won the Nobel Prize twice."


@pytest.mark.parametrize("name", ["a.jsonl", "a.jsonl.gz", "new/a.out"])
def test_what_is_written_is_read_back(linker, tmp_path, name):
    documents = linker([CURIE, ""])
    write(iter(documents), tmp_path / name)
    assert list(read(tmp_path / name, format="jsonl")) == documents


def test_a_document_as_a_dictionary(linker):
    document = linker(Document(CURIE, "a", words=[(0, 5), (6, 11)], sentences=[(0, 31)], speakers=["Ann"]))
    assert document.mentions and Document.from_dict(document.to_dict()) == document
    assert json.loads(json.dumps(document.to_dict())) == document.to_dict()


def test_writing_warns_of_what_is_lost_and_a_failure_keeps_the_old_file(linker, tmp_path):
    with pytest.warns(UserWarning, match="conll2012 cannot hold them: links"):
        write(linker(CURIE), tmp_path / "a.conll")
    write(linker(CURIE), tmp_path / "a.html")
    with pytest.raises(JointError, match="must be a Document, not str"):
        write([linker("Rome"), "Paris"], tmp_path / "a.html")
    assert "Marie_Curie" in (tmp_path / "a.html").read_text("utf-8")


def test_reading_a_folder_and_a_table(tmp_path):
    (tmp_path / "a.txt").write_text("One")
    (tmp_path / "b.csv").write_text("Key;Text\n007;Two\n")
    assert [document.text for document in read(tmp_path)] == ["One", "Two"]
    assert next(read(tmp_path / "b.csv", columns={"id": "Key"})).id == "007"


def test_evaluate_gives_what_the_command_does(linker, joint, tmp_path):
    gold = list(read(DEV))
    assert evaluate(gold, linker) == json.loads(joint("evaluate", DEV, "--kb", "sample", "--json")[1])
    predicted = linker([document.text for document in gold])
    write(predicted, tmp_path / "out.jsonl")
    printed = json.loads(joint("evaluate", DEV, "--predictions", tmp_path / "out.jsonl", "--json")[1])
    assert evaluate(gold, predicted) == evaluate(DEV, tmp_path / "out.jsonl") == printed
    small = KnowledgeBase.build({"id": "Warsaw", "name": "Warsaw"}, tmp_path / "kb")
    assert evaluate(gold, predicted, kb=small)["link_false_negatives"] == 0 < printed["link_false_negatives"]


@pytest.mark.parametrize(
    "mistake",
    [
        lambda linker: Document(None),
        lambda linker: Document(b"bytes"),
        lambda linker: Document("Paris", mentions=[(0, 5)]),
        lambda linker: Document("Paris", mentions=None),
        lambda linker: Document("Paris", mentions=[Mention("0", 5)]),
        lambda linker: Document("Paris", words=["Paris"]),
        lambda linker: Document("Paris", words=[(0.0, 5.0)]),
        lambda linker: Document("Paris", sentences=[0, 5]),
        lambda linker: Document("Paris", layers=None),
        lambda linker: Document.from_dict("Paris"),
        lambda linker: Document.from_dict({"text": None, 1: 2}),
        lambda linker: linker(None),
        lambda linker: linker({"text": CURIE}),
        lambda linker: linker([CURIE, float("nan")]),
        lambda linker: linker(CURIE, strategy=["vote"]),
        lambda linker: linker.pipe({"text": CURIE}),
        lambda linker: linker.pipe(pd.DataFrame({"text": [CURIE]})),
        lambda linker: linker.pipe(3),
        lambda linker: linker.pipe([CURIE], batch_characters="0"),
        lambda linker: linker.refine(Document(CURIE), strategy="joint"),
        lambda linker: Linker.load(threshold="0.5"),
        lambda linker: Linker.load(checkpoint=3),
        lambda linker: Linker.load(kb=[{"id": 1, "name": "One"}]),
        lambda linker: Linker.load(device=[]),
        lambda linker: Document("Paris", extra=None),
        lambda linker: read(None),
        lambda linker: read(""),
        lambda linker: read("missing.txt"),
        lambda linker: read(DEV, format="os"),
        lambda linker: write("a.jsonl", [Document(CURIE)]),
        lambda linker: write([], "a.docx"),
        lambda linker: evaluate([CURIE], linker),
        lambda linker: evaluate([Document(CURIE)], linker),
        lambda linker: evaluate(DEV, [Document(CURIE)]),
        lambda linker: evaluate(DEV, DEV, gold_mentions=True),
    ],
)
def test_a_mistake_raises_joint_error(linker, mistake):
    with pytest.raises(JointError):
        mistake(linker)


def test_a_column_of_texts_is_a_stream(linker):
    assert [document.text for document in linker.pipe(pd.Series(["Paris", "Rome"]))] == ["Paris", "Rome"]


def test_gold_made_in_python_has_the_layers_that_it_shows():
    start, end = np.array([0, 6])
    gold = Document("Warsaw is big.", np.int64(3), [Mention(start, end, entity="W", chain=0)])
    assert evaluate(gold, gold)["link_f1"] == 1
    record = json.loads(json.dumps(gold.to_dict()))
    assert record["id"] == 3 and Document.from_dict(record | {"layers": None}) == gold


def test_the_version(joint, capsys):
    with pytest.raises(SystemExit):
        joint("--version")
    assert capsys.readouterr().out == f"joint {package.__version__}\n"


def test_prediction_imports_nothing_of_training(tmp_path):
    script = f"""
import sys, joint.cli
assert joint.cli.main(["predict", {str(DEV)!r}, "--kb", "sample", "-o", "out.jsonl"]) == 0
loaded = {{"datasets", "wandb", "pytorch_lightning", "lightning_fabric", "matplotlib"}} & sys.modules.keys()
assert not loaded, loaded
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
