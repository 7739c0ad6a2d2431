"""Words that a hyphen breaks at the end of a line."""

from bisect import bisect_left
from collections.abc import Callable

import regex

from joint.document import Span

BREAK = r"[-‐\u00ad][ \t]*\r?\n[> \t]*|\u00ad"
_BREAKS = regex.compile(BREAK)
_MARGIN = regex.compile(r"\n[> \t]*")
_BROKEN = regex.compile(rf"(?<=(?<!\w)(\p{{L}}{{1,40}}))(?:{BREAK})(?=(\p{{L}}{{1,40}}))")


def unbroken(word: str) -> str:
    return word if word.isalnum() else _BREAKS.sub("", word) or word


def unwrapped(phrase: str) -> str:
    """On one line. A hyphen at a line's end stays only before a capital, as in "Jean-Paul"."""
    if phrase.isprintable() and "  " not in phrase:
        return phrase.strip()
    whole = _BREAKS.sub(lambda match: "-" * phrase[match.end() : match.end() + 2].istitle(), phrase)
    return " ".join(_MARGIN.sub(" ", whole).split())


def rejoined(words: list[Span], text: str, count_tokens: Callable[[str], int]) -> list[Span]:
    """The words, with each broken one as one span.

    "Copen-hagen" is one word and "Paris-based" two. A vocabulary tells which: a real word needs no more tokens whole.
    """
    joined: list[Span] = []
    done = 0
    for match in _BROKEN.finditer(text) if "\n" in text or "\u00ad" in text else ():
        left, right = match[1], match[2]
        is_one_case = right[0].islower() or (left + right).isupper()
        is_word = is_one_case and count_tokens(left + right) <= count_tokens(left) + count_tokens(right)
        second = bisect_left(words, (match.end(), 0))
        starts_word = second < len(words) and words[second][0] == match.end()  # and is not inside an address
        if starts_word and (is_word or "\u00ad" in match[0]):
            joined += words[done : bisect_left(words, (match.start(), 0))]
            joined[-1] = joined[-1][0], words[second][1]
            done = second + 1
    return joined + words[done:]
