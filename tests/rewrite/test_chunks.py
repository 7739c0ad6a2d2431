import json
from random import Random

import pytest

from joint import Chain, Document, JointError, Mention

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
