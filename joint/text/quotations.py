"""What stands between quotation marks. Whether anyone says it is for the model to tell."""

from collections.abc import Iterator
from functools import cache

import regex

from joint.document import Span
from joint.lang import ENGLISH, Language

_IN_PARAGRAPH = r"(?!\n[ \t\r]*\n)"
_OPENS_AGAIN = r"(?<=\S)(?=[ \t\r]*\n\s*{}\w)(?P<goes_on>)"  # a speech of several paragraphs closes only the last
_BETWEEN_MARKS = rf"""
      “ (?:{_IN_PARAGRAPH}[^“”])+? (?:”|{_OPENS_AGAIN.format("“")})
    | (?<![\w.!?"]) "(?<!,"(?=\s)) (?:{_IN_PARAGRAPH}[^"])+? (?:{_OPENS_AGAIN.format('"')}|")
    | « (?:{_IN_PARAGRAPH}[^«»])+ »
    | `` (?:{_IN_PARAGRAPH}[^`])+? ''
    # A single mark is mostly an apostrophe, so it closes only after punctuation.
    | (?<![\w.,!?]) ['‘](?=\p{{L}}) (?:{_IN_PARAGRAPH}(?!\s['‘]\w).){{1,1000}}? (?:[.,!?;…—-]['’]|['’](?=[.,]))(?!\w)
"""


@cache
def _quotation(language: Language) -> regex.Pattern[str]:
    """A turn that a dash opens runs to the end of its paragraph, or to the next such turn."""
    opening = rf"{language.speech_dash_pattern} (?<=(?:\A|\n[ \t]*|[.!?…:]\s).) \s? \p{{Lu}}"
    turn = rf"{opening} (?:{_IN_PARAGRAPH}(?!{opening})[^«»]){{0,3000}} (?<=[.!?…])"
    return regex.compile(f"{_BETWEEN_MARKS} | {turn}", regex.VERBOSE | regex.DOTALL)


@cache
def _tag(language: Language) -> regex.Pattern[str]:
    return regex.compile(rf"(?<=[,!?…])\s(?:{language.speech_tag_pattern})[^,.;:!?»]{{0,120}}(?:[,.;:]\s*|(?=»))»?")


def find_quotations(text: str, language: Language = ENGLISH) -> list[Span]:
    """The outermost, with their marks. A speech of several paragraphs is one."""
    spans, goes_on = list[Span](), False
    for match in _quotation(language).finditer(text):
        is_continued = goes_on and text[spans[-1][1] : match.start()].isspace()
        start = spans.pop()[0] if is_continued else match.start()
        spans.append((start, match.end()))
        goes_on = match["goes_on"] is not None
    return [part for span in spans for part in _without_tags(text, span, language)]


def _without_tags(text: str, quotation: Span, language: Language) -> Iterator[Span]:
    """French keeps a tag such as "she said" inside the marks, where nobody says it."""
    start, end = quotation
    for tag in _tag(language).finditer(text, start, end):
        yield start, tag.start()
        start = tag.end()
    if start < end:
        yield start, end
