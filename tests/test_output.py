"""No writer replaces a review, and files can be added to one."""

from pathlib import Path

import pytest

import joint as library
from joint import Document, JointError, Mention


def review(**marks):
    """Its first document is untouched."""
    marks = marks or {"entity": "Paris", "confirmed": True}
    untouched = Document("Rome", "a", [Mention(0, 4, chain=0, entity="Rome", score=0.5)])
    mentions = [Mention(0, 5, chain=0, **marks), Mention(7, 9, chain=1, placed=True)]
    return [untouched, Document("Paris. It is old.", "b", mentions)]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("command", [["convert"], ["predict", "--kb", "sample"], ["entities"], ["refine"]])
def test_no_command_replaces_a_review(joint, command):
    library.write(review(), "review.jsonl")
    library.write(review()[0], "other.jsonl")
    before = Path("review.jsonl").read_bytes()
    status, _, message = joint(*command, "other.jsonl", "-o", "review.jsonl")
    assert status == 1 and "corrections that would be lost" in message and Path("review.jsonl").read_bytes() == before


@pytest.mark.parametrize("name", ["review.jsonl", "review.jsonl.gz", "review.out"])
def test_write_needs_every_correction_or_leave_to_drop_them(name):
    library.write(review(), name)
    merged = review()
    merged[1].mentions[1].chain = 0
    for documents in (review()[:1], review(entity="Rome", confirmed=True), review(placed=True), merged):
        with pytest.raises(JointError, match="corrections that would be lost"):
            library.write(documents, name)
    library.write([Document("Oslo"), *reversed(review())], name)
    library.write(review()[:1], name, drop_corrections=True)
    assert len(list(library.read(name, format="jsonl"))) == 1


def test_a_correction_that_is_saved_meanwhile_is_kept():
    def slowly():
        library.write(review(), "review.jsonl")
        yield review()[0]

    library.write(review()[0], "review.jsonl")
    with pytest.raises(JointError, match="was corrected while this ran"):
        library.write(slowly(), "review.jsonl")
    assert list(library.read("review.jsonl"))[1].mentions[0].confirmed


def test_files_are_added_in_place_with_each_document_once(joint, tmp_path):
    Path("files").mkdir()
    Path("files/a.txt").write_text("Paris is old.")
    Path("files/b.csv").write_text("text\nRome\n")
    joint("predict", "files", "--kb", "sample", "-o", "linked.jsonl")
    documents = list(library.read("linked.jsonl"))
    documents[0].mentions[0].entity, documents[0].mentions[0].confirmed = "ours", True
    library.write(documents, "linked.jsonl")

    Path("files/b.csv").write_text("text\nRome\nRome\n")
    Path("files/c.txt").write_text("Paris is old.")
    for inputs in (["linked.jsonl", "files"], [tmp_path / "files", "linked.jsonl"]):
        assert joint("predict", *inputs, "--kb", "sample", "-o", "linked.jsonl")[0] == 0
        documents = list(library.read("linked.jsonl"))
        assert [Path(d.extra["source_file"]).name for d in documents] == ["a.txt", "b.csv", "b.csv", "c.txt"]
        assert documents[0].mentions[0].entity == "ours"


def test_gold_is_not_linked_in_place(joint, write_lines):
    gold = write_lines("gold.jsonl", [{"text": "Paris", "mentions": [{"start": 0, "end": 5, "entity": "ours"}]}])
    assert "is also an input" in joint("predict", gold, "--kb", "sample", "-o", gold)[2]
