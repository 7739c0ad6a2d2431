"""Finding the names that a text writes out: "Dr. Ida Berg", "Berg, Ida M.", "ida.berg@…" or "Room 12".

A name is found whole, whichever part of it a mention covers, since any other part may rule an entity out.
"""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import lru_cache

import regex

from joint.document import Span
from joint.text.hyphens import unwrapped
from joint.text.line_labels import find_label
from joint.text.lines import Line
from joint.text.name_words import CALENDAR, JOBS, LEGAL_FORMS, OPENERS, is_first_name
from joint.text.pronouns import TITLES, Pronoun
from joint.text.regions import gazetteer

_PARTICLE = r"(?:de|da|del|der|van|von|al|bin)"
_SPACE = r"(?:[ \u00a0]{1,2}|[ \t]*\r?\n[ \t>]*)"
_PLAIN_WORD = (
    r"(?:\p{Lu}\.|(?:Mrs?|Ms|Dr|Prof|St)\.|\p{Lu}[\p{L}\p{M}\d]{0,40}(?:[-\u00ad][ \t]*\r?\n[ \t>]*\p{Ll}+)?"
    r"(?:[-&'’](?!(?:s|ll|d|m|ve)\b)\w{1,40}){0,3})"
)
_NUMBER = r"\d{1,4}\p{Lu}?\b(?![:.,/-]\d)"
_MOST_WORDS = 8
_PLAIN = regex.compile(
    rf"(?<![\w@])(?:\d{{4}} )?{_PLAIN_WORD}"
    rf"(?:{_SPACE}(?:{_PARTICLE} )?{_PLAIN_WORD}|(?<=\.){_PLAIN_WORD}| {_NUMBER}){{0,{_MOST_WORDS}}}"
)
_SURNAME = rf"(?:{_PARTICLE} )?\p{{Lu}}[\p{{L}}\p{{M}}'’-]{{1,40}}"
_INVERTED = regex.compile(
    rf"""(?<=^|[:;,"'(\[<•*-]\s{{0,4}}|\b\p{{Ll}}+\s|\n\s{{0,8}})
    (?P<surname>{_SURNAME}),{_SPACE}
    (?P<given>\p{{Lu}}(?:\.|[\p{{Ll}}\p{{M}}-]{{1,30}}|\p{{Lu}}{{2,30}})(?:\ ?\p{{Lu}}\b\.?)?)
    (?!\w)(?=["']?\ ?(?P<after>[;,<(\]):/\n]|$|and\b|\p{{Lu}}\w+)?)""",
    regex.VERBOSE,
)
_ADDRESS = regex.compile(r"(?<![\w.'+-])(?P<local>[\w.'+-]{1,64})@[\w-]{1,63}(?:\.[\w-]{1,63}){1,6}")
_CITATION = regex.compile(
    r"""\ et\.?\ al\b | (?<=[(;]\ ?\S{2,30}(?:\ (?:and|&)\ \S{2,30})?)
    (?:\ (?:and|&)\ \p{Lu}\S+)? ,?\ (?:19|20)\d\d[a-z]?[);,]""",
    regex.VERBOSE,
)
_WORD, _DAY_OR_YEAR = regex.compile(r"[^\s>]+"), regex.compile(r"[.,]? \d")
_PART = regex.compile(r"\p{L}+|\d+")
_NOT_COMPARED = regex.compile(r"\p{M}|['’]s\b|['’]")
_FILLERS = frozenset({"the", "of", "and", "for", "jr", "sr"})
_WRAPPED_ROW = 50  # characters


class Form(Enum):
    PLAIN = auto()
    INVERTED = auto()  # the surname comes first
    ADDRESS = auto()
    CITED = auto()  # an author in a citation


@dataclass(frozen=True)
class Name:
    words: tuple[str, ...]  # in lower case, the given name first, and with no title
    form: Form = Form.PLAIN
    gender: Pronoun = Pronoun.NONE  # by its title
    codes: tuple[str, ...] = ()  # its words in capitals, which have no other spelling

    @property
    def is_full(self) -> bool:
        return sum(map(str.isalpha, self.words)) > 1


def _parts_of(text: str) -> list[str]:
    """Return the runs of letters and of digits, in lower case and without accents."""
    if text.isascii() and (words := text.lower().split()) and all(map(str.isalpha, words)):  # as most are
        return words
    return _PART.findall(_NOT_COMPARED.sub("", unicodedata.normalize("NFKD", text).casefold()))


@lru_cache(2**16)
def parse_name(text: str) -> Name:
    """Read a name that stands by itself, as in a table's cell."""
    if address := "@" in text and _ADDRESS.fullmatch(text):
        return Name(tuple(filter(str.isalpha, _parts_of(address["local"]))), Form.ADDRESS)
    inverted = "," in text and _INVERTED.fullmatch(text)
    if inverted and inverted["given"].lower().strip(".") not in LEGAL_FORMS | _FILLERS:
        return replace(parse_name(f"{inverted['given']} {inverted['surname']}"), form=Form.INVERTED)
    words, gender = [part for part in _parts_of(text) if part not in _FILLERS], Pronoun.NONE
    for at in reversed(range(len(words) - 1)):
        if words[at] in TITLES or words[at] in JOBS:
            words, gender = words[at + 1 :], TITLES.get(words[at], gender)
            break
    if len(words) > 1 and words[-1] in LEGAL_FORMS:
        words.pop()
    codes = ("".join(_parts_of(word)) for word in text.split() if word.isupper())
    return Name(tuple(words), gender=gender, codes=tuple(code for code in codes if len(code) > 1))


def find_names(text: str, lines: list[Line]) -> Iterator[tuple[Span, Name]]:
    """Yield them in text order. None overlaps another."""
    for start, end in _runs_of_lines(lines):
        run, free_from = text[start:end], 0
        for (first, last), name in sorted([*_addresses(run), *_inverted(run)], key=lambda found: found[0]):
            if first >= free_from:
                yield from _plain(run, free_from, first, start)
                yield (start + first, start + last), name
                free_from = last
        yield from _plain(run, free_from, len(run), start)


def _runs_of_lines(lines: list[Line]) -> Iterator[Span]:
    """A name may run on after a line that was cut short, even where the layout alone does not show a wrap."""
    start = None
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        start = line.start if start is None else start
        if not (following and _runs_on(line.text, following)):
            yield start, line.end
            start = None


def _runs_on(line: str, following: Line) -> bool:
    if following.follows_blank or not (line[-1].isalpha() or line[-1] in ",;") or find_label(following.text):
        return False
    words = line.split()
    ends_in_mid_sentence = len(words) > 2 and any(map(str.islower, words)) and not following.text.istitle()
    return len(line) >= _WRAPPED_ROW or ends_in_mid_sentence


def _addresses(text: str) -> Iterator[tuple[Span, Name]]:
    for address in _ADDRESS.finditer(text) if "@" in text else ():
        yield address.span(), parse_name(address[0])


def _inverted(text: str) -> Iterator[tuple[Span, Name]]:
    """Tell "Berg, Ida" from "Thanks, Ida", from "Tom, Ida and Una" and from "Dayton, Ohio"."""
    at, label = 0, find_label(text) if ":" in text[:20] else None
    is_in_header = bool(label and label.name.lower().removeprefix("x-") in ("from", "to", "cc", "bcc"))
    while match := _INVERTED.search(text, at):
        surname, given, after = match["surname"].lower(), match["given"], (match["after"] or "").strip()
        is_listed = is_in_header or after in (";", "<") or _before(match).endswith(";")
        has_initial = regex.search(r"\b\p{Lu}\.$", given) is not None
        is_by_lexicon = is_first_name(given.split()[0].lower()) and not is_first_name(surname)
        is_by_words = has_initial or (is_by_lexicon and not gazetteer().at([given], 0)[0] and _stands_apart(match))
        runs_on = after.istitle() and after.lower() not in OPENERS
        if (is_listed or is_by_words) and not runs_on and _may_be_in_name(surname) and _may_be_in_name(given.lower()):
            name = parse_name(f"{given} {match['surname']}")
            yield match.span(), replace(name, form=Form.INVERTED)
            at = match.end()
        else:
            at = match.start("given")


def _stands_apart(match: regex.Match) -> bool:
    """In a form or a list, and not at the start of a clause, as in "In Leeds, Ida said"."""
    is_item = _before(match).endswith((":", "(", "•", "*", "-")) or match.string == match[0]
    return is_item and match["after"] is not None


def _before(match: regex.Match) -> str:
    return match.string[max(match.start() - 3, 0) : match.start()].rstrip()


def _may_be_in_name(word: str) -> bool:
    return word not in OPENERS and not CALENDAR.fullmatch(word.strip("."))


def _plain(text: str, start: int, end: int, offset: int) -> Iterator[tuple[Span, Name]]:
    for run in _PLAIN.finditer(text, start, end):
        kept: list[Span] = []
        for word in (*_WORD.finditer(text, *run.span()), None):
            if word and not _is_outside(text, word.start(), word.end(), is_first=not kept):
                kept.append(word.span())
            elif kept:
                first, last, kept = kept[0][0], kept[-1][1], []
                name = parse_name(unwrapped(text[first:last]))
                if any(map(str.isalpha, name.words)):
                    is_cited = _CITATION.match(text, last) is not None
                    yield (offset + first, offset + last), replace(name, form=Form.CITED) if is_cited else name


def _is_outside(text: str, start: int, end: int, is_first: bool) -> bool:
    """Whether a word has a capital for another reason, as "Dear", "I" and "Monday" do. "He" can be a surname."""
    key, before = text[start:end].lower(), text[max(start - 4, 0) : start]
    if key.isdigit() or _may_be_in_name(key):
        return False
    if CALENDAR.fullmatch(key.strip(".")):
        return key.endswith(("day", "days")) or key in ("am", "pm") or bool(_DAY_OR_YEAR.match(text, end))
    return not is_first_name(key) and (is_first or key == "i" or "\n" in before or before.endswith(". "))
