import itertools
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from joint.text.hyphens import rejoined, unbroken
from joint.text.lines import find_lines
from joint.text.segmentation import find_sentence_starts, find_words

PROSE = (
    "The harbour board met Ingrid Halvorsen of Norvane Freight in the old customs house, and she asked for two more "
    "berths before the herring season. Nobody on the board could say where they would go."
)


def sentences(text):
    words = find_words(text)
    firsts = [0, *find_sentence_starts(text, words), len(words)]
    return [" ".join(text[a:b] for a, b in words[first:stop]) for first, stop in itertools.pairwise(firsts)]


@given(st.integers(24, 110), st.sampled_from(["\n", "\r\n", "\n> ", "\n    "]))
def test_wrapped_prose_reads_as_it_does_unwrapped(width, line_end):
    wrapped = line_end.lstrip("\r\n") + line_end.join(textwrap.wrap(PROSE, width))
    assert len(find_lines(wrapped)) == 1
    assert sentences(wrapped) == sentences(PROSE)


@pytest.mark.parametrize(
    "lines",
    [
        ["Could you pass this on to Ravi", "Maya Lindqvist"],
        ["Kind regards,", "Odile Marchand", "Senior Procurement Manager, Northern Region", "Tessaly Shipping"],
        ["Autumn Trading Statement", "Norvane has had a good year."],
        ["- ring the supplier about the late order", "- ask Ravi about the new delivery dates"],
        ["## Berths and moorings in the old harbour", "Norvane has asked for two more this year."],
        ["ravi: is the crane working again or not", "maya: only the small one is for today"],
        ["Subject: the invoice that we sent you in May", "Thanks for paying the first half of it."],
        ["Pears", "Plums", "Figs"],
    ],
)
def test_lines_that_are_meant_are_sentences_of_their_own(lines):
    text = "\n".join(lines)
    assert [line.text for line in find_lines(text)] == lines
    assert len(sentences(text)) == len(lines)


def test_cells_are_apart():
    assert sentences("| Ravi | Maya Lindqvist |") == ["|", "Ravi |", "Maya Lindqvist |"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("to Stock-\nholm by", "to Stockholm by"),
        ("to Stock-\r\n> holm by", "to Stockholm by"),
        ("to Stock\u00adholm by", "to Stockholm by"),
        ("IN STOCK-\nHOLM", "IN STOCKHOLM"),
        ("an Oslo-\nbased firm", "an Oslo - based firm"),
        ("the Anglo-\nSaxon age", "the Anglo - Saxon age"),
    ],
)
def test_a_broken_word_is_one_word_and_a_compound_is_not(linker, text, expected):
    assert " ".join(linker.network.preprocess(linker(text).unannotated(), True).words) == expected


@given(st.text("ab-\n\r> \u00adA.|\t:", max_size=40))
def test_any_layout_gives_words_in_order(text):
    words = rejoined(find_words(text), text, len)
    assert all(start < end for start, end in words)
    assert all(end <= start for (_, end), (start, _) in itertools.pairwise(words))
    assert all(unbroken(text[start:end]) for start, end in words)
