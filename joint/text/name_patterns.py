"""The patterns by which a text writes a name out."""

from functools import cache
from typing import NamedTuple

import regex

from joint.lang import Language
from joint.lang.names import CLITIC_PATTERN, PARTICLE_PATTERN, POSSESSIVE_PATTERN, SAINT_PATTERN

ADDRESS = regex.compile(r"(?<![\w.'+-])(?P<local>[\w.'+-]{1,64})@[\w-]{1,63}(?:\.[\w-]{1,63}){1,6}")

_SPACE = r"(?:[ \u00a0]{1,2}|[ \t]*\r?\n[ \t>]*)"
_NUMBER = r"\d{1,4}\p{Lu}?\b(?![:.,/-]\d)"
_PART_OF_NAME = r"\p{Lu}[\p{L}\p{M}'’-]{1,40}"
_MOST_WORDS = 8


class NamePatterns(NamedTuple):
    plain: regex.Pattern[str]  # "Dr. Ida Berg"
    inverted: regex.Pattern[str]  # "Berg, Ida M."
    citation: regex.Pattern[str]  # what follows a cited author
    in_mention: regex.Pattern[str]  # "Bank of England"
    elision: regex.Pattern[str]


@cache
def name_patterns(language: Language) -> NamePatterns:
    and_word = f"(?:{language.and_word}|&)"
    citation = rf"""\ et\.?\ al\b | (?<=[(;]\ ?\S{{2,30}}(?:\ {and_word}\ \S{{2,30}})?)
        (?:\ {and_word}\ \p{{Lu}}\S+)? ,?\ (?:19|20)\d\d[a-z]?[);,]"""
    return NamePatterns(
        plain=regex.compile(_plain(language)),
        inverted=regex.compile(_inverted(language), regex.VERBOSE),
        citation=regex.compile(citation, regex.VERBOSE),
        in_mention=regex.compile(_in_mention(language)),
        elision=regex.compile(rf"\b{language.elision_pattern}"),
    )


def _plain(language: Language) -> str:
    word = (
        rf"(?!{language.elision_pattern})(?:\p{{Lu}}\.|(?:{language.honorific_pattern}|{SAINT_PATTERN})\."
        r"|\p{Lu}[\p{L}\p{M}\d]{0,40}(?:[-\u00ad][ \t]*\r?\n[ \t>]*\p{Ll}+)?"
        rf"(?:[-&'’](?!(?:{CLITIC_PATTERN})\b)\w{{1,40}}){{0,3}})"
    )
    further = rf"{_SPACE}(?:{PARTICLE_PATTERN} ){{0,2}}{word}|(?<=\.){word}| {_NUMBER}"
    return rf"(?<!\w|\w@)(?:\d{{4}} )?{word}(?:{further}){{0,{_MOST_WORDS}}}"


def _inverted(language: Language) -> str:
    return rf"""(?<=^|[:;,"'(\[<•*-]\s{{0,4}}|\b\p{{Ll}}+\s|\n\s{{0,8}})
        (?P<surname>(?:{PARTICLE_PATTERN}\ ){{0,2}}{_PART_OF_NAME}(?P<further>\ {_PART_OF_NAME})?) ,{_SPACE}?
        (?P<given>(?:(?:{language.honorific_pattern})\.?\ )?
            (?:\p{{Lu}}\.|{_PART_OF_NAME}(?P<further>\ {_PART_OF_NAME})?)
            (?P<initial>\ ?\p{{Lu}}\b\.?)?)
        (?!\w)(?=["']?\ ?(?P<after>[;,<(\]):/\n]|$|{language.and_word}\b|\p{{Lu}}\w+)?)"""


def _in_mention(language: Language) -> str:
    elision = language.elision_pattern
    word = (
        rf"(?!{elision})(?:\p{{Lu}}\.(?=[ \p{{Lu}}])|\p{{Ll}}{{0,2}}[\p{{Lu}}\p{{Lo}}][\p{{L}}\p{{M}}\d]*"
        rf"(?:(?!{POSSESSIVE_PATTERN})[-&./'’][\p{{L}}\d]+)*)"
    )
    joint = rf" (?:(?:{language.joins_name_pattern}|{PARTICLE_PATTERN}) )?(?:{elision} ?)?"
    return rf"(?<![\w@./-]){word}(?:{joint}{word}| \d{{1,4}}\b(?![:./-]\d))*(?![\w@])"
