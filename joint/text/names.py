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
from joint.lang import ENGLISH, Language
from joint.lang.names import DEGREES, GENERATIONS, POSSESSIVE_PATTERN, is_first_name
from joint.lang.pronouns import Pronoun
from joint.text.hyphens import unwrapped
from joint.text.line_labels import find_label
from joint.text.lines import Line
from joint.text.name_patterns import ADDRESS, name_patterns
from joint.text.regions import gazetteer

_WORD, _DAY_OR_YEAR = regex.compile(r"[^\s>]+"), regex.compile(r"[.,]? \d")
_PART = regex.compile(r"\p{L}+|\d+")
_NOT_COMPARED = regex.compile(rf"\p{{M}}|{POSSESSIVE_PATTERN}|['’]")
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
def parse_name(text: str, language: Language = ENGLISH) -> Name:
    """Read a name that stands by itself, as in a table's cell."""
    if address := "@" in text and ADDRESS.fullmatch(text):
        return Name(tuple(filter(str.isalpha, _parts_of(address["local"].partition("+")[0]))), Form.ADDRESS)
    inverted = "," in text and name_patterns(language).inverted.fullmatch(text)
    if inverted and inverted["given"].lower().strip(".") not in {*language.legal_forms, *DEGREES, *GENERATIONS}:
        return _uninverted(inverted, language)
    unelided = name_patterns(language).elision.sub(" ", text)
    parts = [part for part in _parts_of(unelided) if part not in language.name_fillers]
    words, gender = _without_titles([*parts[:1], *(GENERATIONS.get(part, part) for part in parts[1:])], language)
    if len(words) > 1 and (words[-1] in language.legal_forms or words[-1] in DEGREES):
        words.pop()
    codes = ("".join(_parts_of(word)) for word in text.split() if word.isupper())
    return Name(tuple(words), gender=gender, codes=tuple(code for code in codes if len(code) > 1))


def _uninverted(match: regex.Match, language: Language) -> Name:
    return parse_name(f"{match['given']} {match['surname']}", language)._replace(form=Form.INVERTED)


def _without_titles(words: list[str], language: Language) -> tuple[list[str], Pronoun]:
    """Return the name in "Sales Director Ida Berg" or "Ida Berg VP Sales", and the gender that its title tells."""
    job = next(
        (at for at, word in enumerate(words) if word in language.jobs or word in language.deputy_jobs), len(words)
    )
    is_name_first = len(words) > 2 and (is_first_name(words[0]) or words[2] in language.deputy_jobs)
    if is_name_first and words[0] not in language.titles:
        return words[: max(job, 2)], Pronoun.NONE
    for at in reversed(range(len(words) - 1)):
        if words[at] in language.titles or words[at] in language.jobs:
            return words[at + 1 :], language.titles.get(words[at], Pronoun.NONE)
    return words, Pronoun.NONE


def find_names(text: str, lines: list[Line], language: Language = ENGLISH) -> Iterator[tuple[Span, Name]]:
    """Yield them in text order. None overlaps another."""
    for start, end in _runs_of_lines(lines):
        run, free_from = text[start:end], 0
        for (first, last), name in sorted(
            [*_addresses(run, language), *_inverted(run, language)], key=lambda found: found[0]
        ):
            if first >= free_from:
                yield from _plain(run, free_from, first, start, language)
                yield (start + first, start + last), name
                free_from = last
        yield from _plain(run, free_from, len(run), start, language)


def name_around_head(mention: str, head: int, language: Language = ENGLISH) -> Span | None:
    """Return the name in a mention that holds the offset of its head. Within a mention, "of" does not end a name."""
    runs = name_patterns(language).in_mention.finditer(mention.replace("\n", " "))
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


def _addresses(text: str, language: Language) -> Iterator[tuple[Span, Name]]:
    for address in ADDRESS.finditer(text) if "@" in text else ():
        yield address.span(), parse_name(address[0], language)


def _inverted(text: str, language: Language) -> Iterator[tuple[Span, Name]]:
    """Tell "Berg, Ida" from "Thanks, Ida", from "Tom, Ida and Una" and from "Dayton, Ohio"."""
    at, lists_inverted_names = 0, "," in text and _is_header_of_inverted_names(text, language)
    while match := name_patterns(language).inverted.search(text, at):
        if _is_inverted(match, lists_inverted_names, language):
            yield match.span(), _uninverted(match, language)
            at = match.end()
        else:
            at = match.start("given")


def _is_header_of_inverted_names(text: str, language: Language) -> bool:
    """With only commas between them, they come in pairs of words, which are not all first names."""
    label = find_label(text) if ":" in text[:20] else None
    header = label.header or label.name.lower().removeprefix("x-") if label else None
    if not label or header not in ("from", "to", "cc", "bcc"):
        return False
    if header == "from" or ";" in text:
        return True
    items = [item.split() or [""] for item in text[label.end :].lower().split(",")]
    are_pairs = len(items) % 2 == 0 and not any(language.and_word in item for item in items)
    return are_pairs and any(len(item) == 1 and not is_first_name(item[0]) for item in items[::2])


def _is_inverted(match: regex.Match, is_in_header: bool, language: Language) -> bool:
    surname, given = match["surname"].lower(), match["given"].lower()
    before, after = _before(match), match["after"]
    if (
        after or ""
    ).istitle() and after.lower() not in language.openers:  # the second part is the start of a longer name
        return False
    if match["further"]:  # as two full names are, unless semicolons or a header say otherwise
        is_set_off = before.endswith((";", ":", '"')) and after in (";", "<", "(", "", "\n")
        return is_set_off and (is_in_header or ";" in (after, before[-1])) and not _are_two_full_names(surname, given)
    if is_in_header:
        return True
    if not (_may_be_in_name(surname, language) and _may_be_in_name(given, language)):
        return False
    if match["initial"] or given.endswith("."):
        return True
    is_item = not before or before.endswith((":", ";", '"', "•", "*", "-"))
    if after in (";", "<") or before.endswith(";"):
        return is_item or not is_first_name(surname)
    is_by_lexicon = is_first_name(given) and not is_first_name(surname) and not gazetteer().at([given], 0)[0]
    return is_by_lexicon and is_item and after in ("", "\n", "(")


def _are_two_full_names(one: str, other: str) -> bool:
    return " " in other and " " in one and is_first_name(one.split()[0])


def _before(match: regex.Match) -> str:
    return match.string[max(match.start() - 3, 0) : match.start()].rstrip()


def _may_be_in_name(word: str, language: Language) -> bool:
    return word not in language.openers and not language.calendar.fullmatch(word.strip("."))


def _plain(text: str, start: int, end: int, offset: int, language: Language) -> Iterator[tuple[Span, Name]]:
    for run in name_patterns(language).plain.finditer(text, start, end):
        kept: list[Span] = []
        for word in (*_WORD.finditer(text, *run.span()), None):
            if word and not _is_outside(text, word.start(), word.end(), language, is_first=not kept):
                kept.append(word.span())
            elif kept:
                first, last, kept = kept[0][0], kept[-1][1], []
                name = parse_name(unwrapped(text[first:last]), language)
                if any(map(str.isalpha, name.words)):
                    is_cited = name_patterns(language).citation.match(text, last) is not None
                    yield (offset + first, offset + last), name._replace(form=Form.CITED) if is_cited else name


def _is_outside(text: str, start: int, end: int, language: Language, is_first: bool) -> bool:
    """Whether a word has a capital for another reason, as "Dear", "I" and "Monday" do. "He" can be a surname."""
    key, before = text[start:end].lower(), text[max(start - 4, 0) : start]
    if key == text[start:end] or _may_be_in_name(key, language):
        return False
    if language.calendar.fullmatch(key.strip(".")):
        return bool(language.never_a_name.fullmatch(key) or _DAY_OR_YEAR.match(text, end))
    opens_sentence = is_first or "\n" in before or before.endswith(". ")
    return not is_first_name(key) and (
        opens_sentence or bool(regex.fullmatch(language.one_letter_word_pattern, key.upper()))
    )
