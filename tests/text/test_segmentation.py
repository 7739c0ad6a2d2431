from joint.text.segmentation import find_sentence_starts, find_words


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
