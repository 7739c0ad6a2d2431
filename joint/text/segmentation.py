"""Words and sentences for raw text, as offsets into it.

Words mark where a mention may start and end, so they follow Universal Dependencies ("Eisner", "'s").
A mention never crosses a sentence break, so a doubtful break is not made.
"""

from collections.abc import Iterator
from functools import cache
from itertools import pairwise

import regex

from joint.document import Span
from joint.lang import ENGLISH, Language, en
from joint.text.lines import find_lines, first_words

MAX_SENTENCE_WORDS = 250  # spans cost the square of this, so text without punctuation needs breaks too
_LONG_SENTENCE = 80  # words

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
_STOPS = frozenset(".!?…。！？")
_CLOSERS = frozenset("\"'”’)]»")


@cache
def _word(language: Language) -> regex.Pattern[str]:
    clitic = rf"(?i:{language.clitic_pattern})\b"
    return regex.compile(
        rf"""
          (?m:^)[> \t]*>(*SKIP)(*FAIL)                                        # the margin of a quoted reply
        | (?:https?://|www\.)\S{{0,200}}[\w/]
        | (?:\p{{L}}\.){{2,8}} | {language.abbreviation_pattern}              # U.S.  Dr.
        | (?!{language.one_letter_word_pattern}\.)\p{{Lu}}\.(?=\s)            # J.
        | \d{{1,20}}(?:[.,:]\d{{1,20}}){{1,8}}
        | {clitic} | {language.elision_pattern}
        | (?:(?!{clitic})[\w--[{_UNSPACED}]]){{1,60}}
        | \.{{2,8}} | -{{2,8}}
        | (?=[^\s\p{{Cc}}\p{{Cf}}])\X                                         # any other whole grapheme
        """,
        regex.VERBOSE | regex.V1,
    )


@cache
def _uncased_abbreviation(language: Language) -> regex.Pattern[str]:
    return regex.compile(rf"{language.abbreviation_pattern}|\p{{L}}\.|\.+", regex.IGNORECASE)


def find_words(text: str, language: Language = ENGLISH) -> list[Span]:
    return [match.span() for match in _word(language).finditer(text)]


def find_sentence_starts(
    text: str, words: list[Span], language: Language = ENGLISH, line_starts: set[int] | None = None
) -> Iterator[int]:
    """Yield the index of each word, after the first, that starts a sentence, a line or a table's cell."""
    if line_starts is None:
        line_starts = first_words(find_lines(text, language), words)
    first, stopped, was_asked = 0, False, False
    for index, ((start, end), (next_start, _)) in enumerate(pairwise(words), 1):
        word, gap = text[start:end], text[end:next_start]
        opens_line = index - 1 in line_starts
        was_asked |= opens_line and word == f"{en.QUESTION}."  # so "A." is a transcript's label, and no initial
        is_label = was_asked and opens_line and word in (f"{en.QUESTION}.", f"{en.ANSWER}.")
        stopped = is_label or word in _STOPS or (stopped and word in _CLOSERS)
        ended = stopped and (bool(gap) or word == "。") and text[next_start] not in language.spaced_closers
        ended = ended and (not text[next_start].islower() or _ends_uncased(text, words[first:index], language))
        starts_cell = word == "|" and gap == " "
        if ended or starts_cell or index in line_starts or index - first >= MAX_SENTENCE_WORDS:
            first, stopped = index, False
            yield index


def _ends_uncased(text: str, sentence: list[Span], language: Language) -> bool:
    """Whether it ends before a word in lower case, as it does if its writer starts sentences so."""
    *words, _ = (text[start:end] for start, end in sentence)
    opening = next((word for word in words if word[0].isalpha()), "")
    is_abbreviated = words and _uncased_abbreviation(language).fullmatch(text, sentence[-2][0], sentence[-1][1])
    return (opening.islower() or len(words) > _LONG_SENTENCE) and not is_abbreviated


def find_sentences(text: str, language: Language = ENGLISH) -> list[Span]:
    words = find_words(text, language)
    firsts = [0, *find_sentence_starts(text, words, language), len(words)] if words else []
    return [(words[first][0], words[stop - 1][1]) for first, stop in pairwise(firsts)]


def split_words_at(words: list[Span], spans: list[Span], text: str) -> list[Span]:
    """Cut and add words so that each of `spans` holds whole words, and at least one."""
    covered = bytearray(len(text))
    for start, end in words:
        covered[start:end] = b"\1" * (end - start)
    cuts = {offset for span in (*words, *spans) for offset in span}
    for start, end in spans:
        if not any(covered[start:end]):
            covered[start:end] = b"\1" * (end - start)
    return [(start, end) for start, end in pairwise(sorted(cuts)) if covered[start]]
