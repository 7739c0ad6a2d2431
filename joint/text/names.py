"""Finding the names that a text writes out: "Dr. Ida Berg", "Berg, Ida M.", "ida.berg@…" or "Room 12".

A name is found whole, whichever part of it a mention covers, since any other part may rule an entity out.
"""

import unicodedata
from collections.abc import Iterator
from enum import IntEnum, auto
from functools import lru_cache
from typing import NamedTuple

import regex

from joint.document import Span
from joint.lang import en
from joint.lang.pronouns import Pronoun
from joint.text.hyphens import unwrapped
from joint.text.line_labels import find_label
from joint.text.lines import Line
from joint.text.regions import gazetteer

_SPACE = r"(?:[ \u00a0]{1,2}|[ \t]*\r?\n[ \t>]*)"
_PLAIN_WORD = (
    rf"(?:\p{{Lu}}\.|(?:{en.HONORIFIC_PATTERN}|{en.SAINT_PATTERN})\."
    r"|\p{Lu}[\p{L}\p{M}\d]{0,40}(?:[-\u00ad][ \t]*\r?\n[ \t>]*\p{Ll}+)?"
    rf"(?:[-&'’](?!(?:{en.NAME_CLITIC_PATTERN})\b)\w{{1,40}}){{0,3}})"
)
_NUMBER = r"\d{1,4}\p{Lu}?\b(?![:.,/-]\d)"
_MOST_WORDS = 8
_PLAIN = regex.compile(
    rf"(?<!\w|\w@)(?:\d{{4}} )?{_PLAIN_WORD}"
    rf"(?:{_SPACE}(?:{en.PARTICLE_PATTERN} ){{0,2}}{_PLAIN_WORD}|(?<=\.){_PLAIN_WORD}| {_NUMBER}){{0,{_MOST_WORDS}}}"
)
_PART_OF_NAME = r"\p{Lu}[\p{L}\p{M}'’-]{1,40}"
_INVERTED = regex.compile(
    rf"""(?<=^|[:;,"'(\[<•*-]\s{{0,4}}|\b\p{{Ll}}+\s|\n\s{{0,8}})
    (?P<surname>(?:{en.PARTICLE_PATTERN}\ ){{0,2}}{_PART_OF_NAME}(?P<further>\ {_PART_OF_NAME})?) ,{_SPACE}?
    (?P<given>(?:(?:{en.HONORIFIC_PATTERN})\.?\ )?
        (?:\p{{Lu}}\.|{_PART_OF_NAME}(?P<further>\ {_PART_OF_NAME})?)
        (?P<initial>\ ?\p{{Lu}}\b\.?)?)
    (?!\w)(?=["']?\ ?(?P<after>[;,<(\]):/\n]|$|{en.AND}\b|\p{{Lu}}\w+)?)""",
    regex.VERBOSE,
)
_ADDRESS = regex.compile(r"(?<![\w.'+-])(?P<local>[\w.'+-]{1,64})@[\w-]{1,63}(?:\.[\w-]{1,63}){1,6}")
_CITATION = regex.compile(
    rf"""\ et\.?\ al\b | (?<=[(;]\ ?\S{{2,30}}(?:\ (?:{en.AND}|&)\ \S{{2,30}})?)
    (?:\ (?:{en.AND}|&)\ \p{{Lu}}\S+)? ,?\ (?:19|20)\d\d[a-z]?[);,]""",
    regex.VERBOSE,
)
_CAPITALISED = (
    r"(?:\p{Lu}\.(?=[ \p{Lu}])|\p{Ll}{0,2}[\p{Lu}\p{Lo}][\p{L}\p{M}\d]*"
    rf"(?:(?!{en.POSSESSIVE_PATTERN})[-&./'’][\p{{L}}\d]+)*)"
)
_CAPITALISED_RUN = regex.compile(
    rf"(?<![\w@./-]){_CAPITALISED}"
    rf"(?: (?:(?:{en.JOINS_NAME_PATTERN}|{en.PARTICLE_PATTERN}) )?{_CAPITALISED}| \d{{1,4}}\b(?![:./-]\d))*(?![\w@])"
)
_WORD, _DAY_OR_YEAR = regex.compile(r"[^\s>]+"), regex.compile(r"[.,]? \d")
_PART = regex.compile(r"\p{L}+|\d+")
_NOT_COMPARED = regex.compile(rf"\p{{M}}|{en.POSSESSIVE_PATTERN}|['’]")
_PLAIN_LETTERS = str.maketrans("øłđı", "oldi")  # Unicode does not take these apart
_WRAPPED_ROW = 50  # characters


class Form(IntEnum):
    PLAIN = auto()
    INVERTED = auto()  # the surname comes first
    ADDRESS = auto()
    CITED = auto()  # an author in a citation


class Name(NamedTuple):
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
    return _PART.findall(
        _NOT_COMPARED.sub("", unicodedata.normalize("NFKD", text).casefold().translate(_PLAIN_LETTERS))
    )


@lru_cache(2**16)
def parse_name(text: str) -> Name:
    """Read a name that stands by itself, as in a table's cell."""
    if address := "@" in text and _ADDRESS.fullmatch(text):
        return Name(tuple(filter(str.isalpha, _parts_of(address["local"].partition("+")[0]))), Form.ADDRESS)
    inverted = "," in text and _INVERTED.fullmatch(text)
    if inverted and inverted["given"].lower().strip(".") not in {*en.LEGAL_FORMS, *en.DEGREES, *en.GENERATIONS}:
        return _uninverted(inverted)
    parts = [part for part in _parts_of(text) if part not in en.NAME_FILLERS]
    words, gender = _without_titles([*parts[:1], *(en.GENERATIONS.get(part, part) for part in parts[1:])])
    if len(words) > 1 and (words[-1] in en.LEGAL_FORMS or words[-1] in en.DEGREES):
        words.pop()
    codes = ("".join(_parts_of(word)) for word in text.split() if word.isupper())
    return Name(tuple(words), gender=gender, codes=tuple(code for code in codes if len(code) > 1))


def _uninverted(match: regex.Match) -> Name:
    return parse_name(f"{match['given']} {match['surname']}")._replace(form=Form.INVERTED)


def _without_titles(words: list[str]) -> tuple[list[str], Pronoun]:
    """Return the name in "Sales Director Ida Berg" or "Ida Berg VP Sales", and the gender that its title tells."""
    job = next((at for at, word in enumerate(words) if word in en.JOBS or word in en.DEPUTY_JOBS), len(words))
    is_name_first = len(words) > 2 and (en.is_first_name(words[0]) or words[2] in en.DEPUTY_JOBS)
    if is_name_first and words[0] not in en.TITLES:
        return words[: max(job, 2)], Pronoun.NONE
    for at in reversed(range(len(words) - 1)):
        if words[at] in en.TITLES or words[at] in en.JOBS:
            return words[at + 1 :], en.TITLES.get(words[at], Pronoun.NONE)
    return words, Pronoun.NONE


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


def name_around_head(mention: str, head: int) -> Span | None:
    """Return the name in a mention that holds the offset of its head. Within a mention, "of" does not end a name."""
    runs = _CAPITALISED_RUN.finditer(mention.replace("\n", " "))
    return next((run.span() for run in runs if run.start() <= head < run.end()), None)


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
    at, lists_inverted_names = 0, "," in text and _is_header_of_inverted_names(text)
    while match := _INVERTED.search(text, at):
        if _is_inverted(match, lists_inverted_names):
            yield match.span(), _uninverted(match)
            at = match.end()
        else:
            at = match.start("given")


def _is_header_of_inverted_names(text: str) -> bool:
    """With only commas between them, they come in pairs of words, which are not all first names."""
    label = find_label(text) if ":" in text[:20] else None
    header = label.name.lower().removeprefix("x-") if label else None
    if not label or header not in ("from", "to", "cc", "bcc"):
        return False
    if header == "from" or ";" in text:
        return True
    items = [item.split() or [""] for item in text[label.end :].lower().split(",")]
    are_pairs = len(items) % 2 == 0 and not any(en.AND in item for item in items)
    return are_pairs and any(len(item) == 1 and not en.is_first_name(item[0]) for item in items[::2])


def _is_inverted(match: regex.Match, is_in_header: bool) -> bool:
    surname, given = match["surname"].lower(), match["given"].lower()
    before, after = _before(match), match["after"]
    if (after or "").istitle() and after.lower() not in en.OPENERS:  # the second part is the start of a longer name
        return False
    if match["further"]:  # as two full names are, unless semicolons or a header say otherwise
        is_set_off = before.endswith((";", ":", '"')) and after in (";", "<", "(", "", "\n")
        return is_set_off and (is_in_header or ";" in (after, before[-1])) and not _are_two_full_names(surname, given)
    if is_in_header:
        return True
    if not (_may_be_in_name(surname) and _may_be_in_name(given)):
        return False
    if match["initial"] or given.endswith("."):
        return True
    is_item = not before or before.endswith((":", ";", '"', "•", "*", "-"))
    if after in (";", "<") or before.endswith(";"):
        return is_item or not en.is_first_name(surname)
    is_by_lexicon = en.is_first_name(given) and not en.is_first_name(surname) and not gazetteer().at([given], 0)[0]
    return is_by_lexicon and is_item and after in ("", "\n", "(")


def _are_two_full_names(one: str, other: str) -> bool:
    return " " in other and " " in one and en.is_first_name(one.split()[0])


def _before(match: regex.Match) -> str:
    return match.string[max(match.start() - 3, 0) : match.start()].rstrip()


def _may_be_in_name(word: str) -> bool:
    return word not in en.OPENERS and not en.CALENDAR.fullmatch(word.strip("."))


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
                    yield (offset + first, offset + last), name._replace(form=Form.CITED) if is_cited else name


def _is_outside(text: str, start: int, end: int, is_first: bool) -> bool:
    """Whether a word has a capital for another reason, as "Dear", "I" and "Monday" do. "He" can be a surname."""
    key, before = text[start:end].lower(), text[max(start - 4, 0) : start]
    if key.isdigit() or _may_be_in_name(key):
        return False
    if en.CALENDAR.fullmatch(key.strip(".")):
        return bool(en.NEVER_A_NAME.fullmatch(key) or _DAY_OR_YEAR.match(text, end))
    opens_sentence = is_first or "\n" in before or before.endswith(". ")
    return not en.is_first_name(key) and (opens_sentence or key == en.ONE_LETTER_WORD.lower())
