import json
from random import Random

import pytest

from joint import Chain, Document, JointError, Mention, read
from tests.marked import marked

TEXT = "Ida Berg rang at noon. It was raining. She left early."


def linked():
    own = {"chain": 0, "entity": "1", "name": "Ida Berg", "chain_score": 1.0}
    mentions = [Mention(0, 8, kind="name", **own), Mention(39, 42, kind="pronoun", **own)]
    return Document(TEXT, "a", mentions, [Chain(0, "1", name="Ida Berg", label="Ida Berg")], extra={"team": "x"})


def test_a_chunk_knows_whom_its_pronoun_stands_for():
    first, second = linked().chunks(8)
    assert (first.text, first.entities) == ("Ida Berg rang at noon. It was raining.", ["1"])
    assert (second.start, second.end, second.resolved, second.names) == (39, 54, "Ida Berg left early.", ["Ida Berg"])
    assert [chunk.entities for chunk in linked().chunks(1)] == [["1"], [], ["1"]]


@pytest.mark.parametrize("seed", range(10))
def test_chunks_hold_every_word_once_and_are_cut_between_sentences(seed):
    random = Random(seed)
    sentences = ["The " + "😀 word " * random.randint(1, 8) + "ends." for _ in range(30)]
    text = "".join(sentence + random.choice([" ", "\n\n", "  "]) for sentence in sentences)
    chunks = Document(text).chunks(limit := random.randint(5, 60))
    assert [word for chunk in chunks for word in chunk.text.split()] == text.split()
    assert all(chunk.text == text[chunk.start : chunk.end] and chunk.text.endswith("ends.") for chunk in chunks)
    assert all(len(chunk.text.split()) <= limit or chunk.text in sentences for chunk in chunks)


def test_the_command_writes_a_line_a_chunk(joint, write_lines):
    output = joint("convert", write_lines("a.jsonl", [linked().to_dict()]), "--to", "chunks", "--max-words", "8")[1]
    records = list(map(json.loads, output.splitlines()))
    assert records == [{"document": "a", **vars(chunk), "team": "x"} for chunk in linked().chunks(8)]


@pytest.mark.parametrize("size", [0, 2.5, "9"])
def test_a_bad_size_is_refused(size):
    with pytest.raises(JointError, match="whole number"):
        linked().chunks(size)


MINUTES = """# Board meeting

## Budget

[Ida Berg|a=007]: The budget is late. [Wei Chen|c=008~0.4] has it.
[Omar Haddad|b]: Then we wait. Nothing else can be done.
[Ida Berg|a]: Agreed.

## Staff

[Omar Haddad|b]: Two have left."""


def test_chunks_are_cut_at_headings_and_turns_and_name_both():
    chunks = marked(MINUTES).chunks(16)
    assert [(chunk.text.split("\n")[-1][:9], chunk.headings, chunk.speakers) for chunk in chunks] == [
        ("Ida Berg:", ["Board meeting", "Budget"], ["Ida Berg"]),
        ("Ida Berg:", ["Board meeting", "Budget"], ["Omar Haddad", "Ida Berg"]),
        ("Omar Hadd", ["Board meeting", "Staff"], ["Omar Haddad"]),
    ]
    assert chunks[1].text.startswith("Omar Haddad:") and len(marked(MINUTES).chunks(1000)) == 2


def test_the_rest_of_a_long_turn_has_its_speaker():
    chunks = marked(MINUTES).chunks(6)
    assert [chunk.speakers for chunk in chunks if chunk.text.startswith("Nothing")] == [["Omar Haddad"]]


def test_only_sure_links_count_by_default():
    first = marked(MINUTES).chunks(16)[0]
    assert (first.entities, first.scores, first.new_ids) == (["007"], [0.95], ["new:wei-chen"])
    assert marked(MINUTES).chunks(16, min_score=0.3)[0].scores == [0.95, 0.4]


def test_no_chunk_holds_two_messages():
    text = (
        "From: [Ida Berg|a]\nTo: [Omar|b]\n\nYes.\n\n-----Original Message-----\nFrom: [Omar|b]\nTo: [Ida|a]\n\nWell?"
    )
    assert [(chunk.text[-4:], chunk.speakers) for chunk in marked(text).chunks()] == [
        ("Yes.", ["Ida Berg"]),
        ("ell?", ["Omar"]),
    ]


def test_a_pages_menus_are_left_out(tmp_path):
    links = "<a href=/>Home</a> <a href=/x>Our team</a>"
    page = f"<nav><h1>Go</h1>{links}</nav><h1>Lunch</h1><div class=menu>Soup <b class=nav><a>and</a></b> bread.</div>"
    page += f"<div id=footer>{links}</div>"
    (tmp_path / "a.html").write_text(page)
    [document] = read(tmp_path / "a.html")
    assert [(chunk.text.split(), chunk.headings) for chunk in document.chunks()] == [
        (["Lunch", "Soup", "and", "bread."], ["Lunch"])
    ]
    assert "Our team" in document.text
