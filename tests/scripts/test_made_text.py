import json
import re
from random import Random

import pytest

from scripts.data.made_text.grammar import Grammar
from scripts.data.made_text.referents import Names
from scripts.data.made_text.writer import write_document


@pytest.fixture(scope="module")
def documents():
    grammar, names, random = Grammar.load(), Names({"he": ["Olav"], "she": ["Ida"]}, ["Berg", "Shah"]), Random(0)
    return [write_document(grammar, names, random) for _ in range(3000)]


def test_no_notation_is_left_in_the_text(documents):
    assert not [document.text for document in documents if re.search(r"[{}$^«»¶]|<[a-z-]+[ @]", document.text)]
    assert all(len({mention.span for mention in document.mentions}) == len(document.mentions) for document in documents)


def test_it_shares_no_run_of_four_words_with_the_test_cases(documents, data):
    def runs(text):
        words = re.findall(r"\w+", text.lower())
        return {tuple(words[first : first + 4]) for first in range(len(words) - 3)}

    lines = [
        (data / name).read_text("utf-8").splitlines() for name in ("plain-cases/cases.jsonl", "company/gold.jsonl")
    ]
    tested = {run for own in lines for line in own for run in runs(json.loads(line)["text"])}
    assert tested and not {run for document in documents for run in runs(document.text)} & tested
