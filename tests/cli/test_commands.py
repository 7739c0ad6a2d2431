import json
import subprocess
import sys

import pytest

from joint import formats
from joint.paths import RELEASED_CHECKPOINT, SAMPLE

DEV = SAMPLE / "dev.jsonl"


def test_standard_input_to_a_pipe_gives_json_lines():
    text = "😀 Hello.\r\nMarie Curie was born in Warsaw."
    done = subprocess.run([sys.executable, "-m", "joint", "predict", "-"], input=text.encode(), capture_output=True)
    record = json.loads(done.stdout)
    assert record["text"] == text
    assert {text[m["start"] : m["end"]]: m["entity"] for m in record["mentions"]}["Warsaw"] == "Warsaw"


def test_help_does_not_import_torch():
    subprocess.run([sys.executable, "-c", "import sys, joint.cli; assert 'torch' not in sys.modules"], check=True)


def test_link_to_a_kb_of_ones_own(joint, write_lines, tmp_path):
    entities = [
        {"id": "007", "name": "Zephyr Turbine Works", "description": "A company that makes wind turbines."},
        {"id": "008", "name": "Harbour Bakery", "description": "A bakery."},
    ]
    assert joint("kb", "build", write_lines("kb.jsonl", entities), "-o", tmp_path / "kb")[0] == 0
    record = {"id": 1, "text": "Zephyr Turbine Works left Paris.", "mine": [1]}
    record["mentions"] = [{"start": 0, "end": 20}, {"start": 26, "end": 31}]
    linked = json.loads(joint("predict", write_lines("in.jsonl", [record]), "--kb", tmp_path / "kb")[1])
    assert (linked["id"], linked["mine"], [m["entity"] for m in linked["mentions"]]) == (1, [1], ["007", None])


def test_the_terminal_shows_text_as_text(joint, tmp_path):
    (tmp_path / "a.txt").write_text("\x1b[2J [bold] Marie Curie was born in Warsaw.")
    shown = joint("predict", tmp_path / "a.txt", "--to", "terminal")[1]
    assert "[bold]" in shown and "[Warsaw]" in shown and "\x1b[2J" not in shown


def test_asking_for_given_mentions_where_there_are_none_is_not_silent(joint, tmp_path):
    (tmp_path / "a.txt").write_text("Marie Curie was born in Warsaw.")
    status, output, message = joint("predict", tmp_path / "a.txt", "--mentions", "given")
    assert status == 0 and json.loads(output)["mentions"] and "a.txt gives no mentions" in message


def test_scoring_a_file_equals_scoring_the_model(joint, tmp_path):
    joint("predict", DEV, "--mentions", "find", "-o", tmp_path / "out.jsonl")
    from_file = json.loads(joint("evaluate", DEV, "--predictions", tmp_path / "out.jsonl", "--json")[1])
    from_model = json.loads(joint("evaluate", DEV, "--json")[1])
    assert from_file == {name: from_model[name] for name in from_file}
    assert min(from_file[name] for name in ("mention_f1", "conll_f1", "link_f1")) > 0.6


def test_input_with_no_good_line_leaves_the_old_output(joint, tmp_path):
    (tmp_path / "in.jsonl").write_text('\n{"text": ')
    (tmp_path / "out.jsonl").write_text("old")
    status, _, message = joint("predict", tmp_path / "in.jsonl", "-o", tmp_path / "out.jsonl")
    assert status == 1 and "in.jsonl:2: not valid JSON" in message
    assert (tmp_path / "out.jsonl").read_text() == "old"


def test_rows_that_cannot_be_read_or_written_cost_no_others(joint, tmp_path):
    (tmp_path / "in.csv").write_text('id,text\na,Paris\nb,\nc,"Hi" said Curie\nd,Warsaw\n')
    status, _, message = joint("predict", tmp_path / "in.csv", "-o", tmp_path / "out.conllu")
    assert status == 3 and "document 2 ('b') is left out" in message and "in.csv:4: a double quote" in message
    assert [document.id for document in formats.read(tmp_path / "out.conllu")] == ["a", "d"]


@pytest.mark.parametrize("format", ["conllu", "conll2012", "inline", "hipe", "nif", "html"])
def test_half_an_emoji_costs_no_other_document(joint, tmp_path, write_lines, format):
    source = write_lines("in.jsonl", [{"text": "Paris \ud83d fell."}, {"text": "Warsaw"}])
    status, _, message = joint("predict", source, "--to", format, "-o", tmp_path / "out")
    assert "Warsaw" in (tmp_path / "out").read_text("utf-8")
    assert ("Paris" in (tmp_path / "out").read_text("utf-8")) != (status == 3 and "document 1 is left out" in message)


def test_an_output_is_not_replaced_by_an_empty_one(joint, tmp_path, write_lines):
    (tmp_path / "out.conllu").write_text("old")
    assert joint("predict", write_lines("in.jsonl", [{"text": ""}]), "-o", tmp_path / "out.conllu")[0] == 1
    assert (tmp_path / "out.conllu").read_text() == "old"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["predict", "gone.txt"], "gone.txt: no such file"),
        (["predict", DEV, "--checkpoint", "cut.ckpt"], "cut.ckpt: not a readable checkpoint"),
        (["predict", DEV, "--kb", DEV], "joint kb build"),
        (["predict", DEV, "--device", "toaster"], "cannot use the device"),
        (["predict", DEV, "--device", "meta"], "cannot use the device"),
        (["predict", ".", "-o", "typo.yaml"], "is also an input"),
        (["convert", "typo.yaml", "-o", "typo.yaml"], "is also an input"),
        (["convert", DEV, "-o", "new/"], "give a file name"),
        (["convert", "page.rtf"], "save it as .docx"),
        (["refine", "other.jsonl"], "has no links to refine"),
        (["train", "--config", "typo.yaml"], "windw"),
        (["train", "--model.fusion", "median"], "fusion"),
        (["train", "--data.dev", DEV], "needs --data.train"),
        (["train", "--resume", "."], "not a run's folder"),
    ],
)
def test_a_mistake_gets_one_message(joint, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "cut.ckpt").write_bytes(RELEASED_CHECKPOINT.read_bytes()[:100_000])
    (tmp_path / "typo.yaml").write_text("model:\n  windw: 128\n")
    (tmp_path / "page.rtf").write_text("{\\rtf1 Paris}")
    (tmp_path / "other.jsonl").write_text('{"text": "Paris", "entities": [[0, 5]]}')
    status, output, messages = joint(*arguments)
    assert (status, output) == (1, "") and message in messages and messages.count("joint: ") == 1
