import pytest

from joint.text.segmentation import find_sentence_starts, find_sentences, find_words


def test_segmentation():
    text = "Dr. J. Watson didn’t see the U.S. team's 2.5 km. “Why?” he asked.\r\n\r\nnext"
    words = find_words(text)
    expected = "Dr. J. Watson did n’t see the U.S. team 's 2.5 km . “ Why ? ” he asked . next"
    assert " ".join(text[start:end] for start, end in words) == expected
    assert [text[slice(*words[index])] for index in find_sentence_starts(text, words)] == ["“", "next"]


def test_a_transcripts_label_is_no_initial():
    text = "A. Berg was sworn.\nQ. Who drove?\nA. I did."
    words = find_words(text)
    starts = [text[slice(*words[index])] for index in find_sentence_starts(text, words)]
    assert starts == ["Q.", "Who", "A.", "I"]


@pytest.mark.parametrize(
    "sentences",
    [
        ["we met dr. j. watson in the u.s. today.", "did he come?", "no!", "he left."],
        ["It costs approx. three pounds.", '"Why?" he asked.'],
        ["Then " + "on and " * 50 + "on.", "and then.", "the end"],
    ],
)
def test_a_sentence_starts_in_lower_case_where_its_writer_does_so(sentences):
    text = " ".join(sentences)
    assert [text[start:end] for start, end in find_sentences(text)] == sentences
