"""Acronyms that a text defines, as in "the World Health Organization (WHO)" (Schwartz and Hearst, 2003)."""

from dataclasses import dataclass

import regex

from joint.document import Span
from joint.lang import ENGLISH

_IN_BRACKETS = regex.compile(r"""\( ?["“]?(?=\S{0,9}\p{Lu})(\p{L}[\w&./-]{0,8}[\w.])["”]? ?[),;]""")
_PLURAL, _ = ENGLISH.plural_endings[0]
_LOOK_BACK = 200  # characters
_WORD = regex.compile(r"[^\s-]+")
_CLAUSE = regex.compile(r"[^();:]*$", regex.REVERSE)


@dataclass
class Acronym:
    long_form: Span
    uses: list[Span]


def find_acronyms(text: str) -> list[Acronym]:
    """Each has the first long form that the text gives it, and is used with or without a plural ending."""
    defined: dict[str, Acronym] = {}
    for match in _IN_BRACKETS.finditer(text):
        short = match[1].removesuffix(_PLURAL).removesuffix(".")
        is_a_name = short.isalpha() and short.istitle()  # as in "the main account manager (Tom)"
        if (
            len(short) > 1
            and not is_a_name
            and short not in defined
            and (long_form := _long_form(text, match.start(), short))
        ):
            defined[short] = Acronym(long_form, [])
    if defined:
        for use in regex.finditer(rf"(?<!\w)(\L<short>)(?:{_PLURAL})?(?!\w)", text, short=list(defined)):
            defined[use[1]].uses.append(use.span())
    return list(defined.values())


def _long_form(text: str, bracket: int, short: str) -> Span | None:
    """The fewest words before the bracket that hold the acronym's letters in order, and start with its first."""
    letters = [letter.lower() for letter in short if letter.isalnum()]
    clause = _CLAUSE.search(text, max(bracket - _LOOK_BACK, 0), bracket)
    assert clause
    words = [word.span() for word in _WORD.finditer(text, *clause.span())][-min(len(letters) + 5, 2 * len(letters)) :]
    for start, _ in reversed(words):
        start += text[start] in "\"“'‘"
        phrase = text[start : words[-1][1]].rstrip("\"”',")
        rest = iter(phrase[1:].lower())
        if phrase[:1].lower() == letters[0] and all(letter in rest for letter in letters[1:]) and short not in phrase:
            return start, start + len(phrase)
    return None
