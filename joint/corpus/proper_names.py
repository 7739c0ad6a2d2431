"""The names of people, organisations, places and products in a document's mentions."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import regex

from joint.document import Mention, Span
from joint.kb.indexes.aliases import normalize
from joint.lang import LANGUAGES, Language
from joint.lang.names import is_first_name
from joint.lang.pronouns import Pronoun
from joint.text.hyphens import unwrapped
from joint.text.layout import Layout
from joint.text.line_labels import is_field_name
from joint.text.name_patterns import ADDRESS
from joint.text.names import Form, Name, find_names, name_around_head, parse_name
from joint.text.regions import gazetteer
from joint.votes.alignment import head_of, kind_of

PERSON, ORGANIZATION, PLACE, PRODUCT, OTHER = "person", "organization", "place", "product", "other"
_TYPES = {
    **dict.fromkeys(["person", "pers"], PERSON),
    **dict.fromkeys(["organization", "organisation", "org"], ORGANIZATION),
    **dict.fromkeys(["place", "loc"], PLACE),
    **dict.fromkeys(["object", "substance", "product", "prod"], PRODUCT),
}
_NO_NAME = frozenset({"time", "amount"})
_LEGAL_FORMS = {form for language in LANGUAGES for form in (*language.legal_forms, *language.legal_forms_in_full)}
_BEFORE_ADDRESS = regex.compile(r"""["']?\s*[<(\[]\s*(?:mailto:)?""")
_ROUTING = regex.compile(r"(?<=\w)(?:/[\w &-]{1,40}(?=[/@])|/\p{Lu}{2,}\b|@\p{Lu}\w+)+")  # "Ida Berg/HOU/Acme@Acme"
_TITLE_BEFORE_NAME = regex.compile(r"\p{Ll}[\w-]+ (?=\p{Lu}\S+ \p{Lu})")
_INITIALS = regex.compile(r"(?:\p{Lu}\.){2,}")
_INITIALS_BEFORE = regex.compile(rf"(?<=({_INITIALS.pattern}) )")
_SMALL_WORD = regex.compile(r"(?<![\w@./])\p{Ll}+\b(?![@/])")


class ProperName(NamedTuple):
    spelling: str  # with no title, and with the given name first
    parsed: Name
    type: str
    address: str | None = None  # in lower case

    @property
    def key(self) -> str:
        """It is the same for a name's spellings."""
        return self.spelling.lower() if self.parsed.form == Form.ADDRESS else "".join(words_of(self.spelling))

    @property
    def is_full(self) -> bool:
        """Tell "Ida Berg" from "Ida", from "I. Berg" and from "iberg@…"."""
        return sum(len(word) > 1 or self.type != PERSON for word in self.parsed.words) > 1

    @property
    def has_legal_form(self) -> bool:
        return normalize(self.spelling.rpartition(" ")[2]) in _LEGAL_FORMS


def words_of(name: str) -> tuple[str, ...]:
    """Return a name's words, normalised so that its spellings give the same."""
    if (initials := _INITIALS.match(name)) and (countries := _countries_called(initials[0])):
        name = countries[0] + name[initials.end() :]
    words = [word for word in map(normalize, name.split()) if word]
    while len(words) > 1 and words[-1] in _LEGAL_FORMS:
        words.pop()
    return tuple(words)


def _countries_called(initials: str) -> list[str]:
    return [region.name for region in gazetteer().abbreviated(initials) if not region.country]


def type_of(mention: Mention) -> str:
    return _TYPES.get(_family(mention), OTHER)


def as_proper_name(spelling: str, type: str, language: Language) -> ProperName:
    if ADDRESS.fullmatch(spelling):
        return ProperName(spelling, parse_name(spelling, language), PERSON, spelling.lower())
    if type == PERSON:
        return ProperName(spelling, parse_name(spelling, language), type)
    regions = gazetteer().abbreviated(spelling) if "." in spelling else gazetteer().by_name.get(spelling.lower())
    spelling = regions[0].name if regions and language.code == "en" else spelling
    return ProperName(spelling, Name(words_of(spelling)), type)


def proper_names(layout: Layout) -> Iterator[tuple[Mention, ProperName]]:
    """Yield each name with the mention that fits it best, and with any that only adds a title.

    Within a longer name, only a place counts.
    """
    text, names = layout.document.text, dict[Span, tuple[Mention, ProperName]]()
    titled = defaultdict[Span, list[Mention]](list)
    for span, mention, name in sorted(_candidates(layout), key=lambda found: _misfit(*found[:2]), reverse=True):
        if span in names and names[span][1].type == PERSON and names[span][0].end == span[1]:
            titled[span].append(names[span][0])
        names[span] = mention, name
    outer, owner = (0, 0), None
    for start, end in sorted(names, key=lambda span: (span[0], -span[1])):
        mention, name = names[start, end]
        if start < outer[1] and (name.type != PLACE or names[outer][1].type == PERSON):
            continue
        outer = outer if start < outer[1] else (start, end)
        if owner and owner.address == name.address:
            name = owner
        elif name.type == PERSON and (address := _address_after(end, text)):
            name = owner = name._replace(address=address)
        if name.parsed.words or name.address:
            yield from ((each, name) for each in (*titled[start, end], mention))


def _address_after(offset: int, text: str) -> str | None:
    gap = _BEFORE_ADDRESS.match(text, offset)
    address = ADDRESS.match(text, gap.end()) if gap else None
    return address[0].lower() if address else None


def _misfit(name: Span, mention: Mention) -> int:
    return abs(name[0] - mention.start) + abs(name[1] - mention.end)


def _candidates(layout: Layout) -> Iterator[tuple[Span, Mention, ProperName]]:
    text, language = layout.document.text, layout.language
    groups = {chain.id for chain in layout.document.chains if chain.members}
    mentions = [m for m in layout.document.mentions if m.chain not in groups and kind_of(m, language) != "pronoun"]
    written = list(find_names(text, layout.lines, language)) if mentions else []
    label_ends, words = dict(_field_labels(layout)), set(_SMALL_WORD.findall(text))
    for mention in mentions:
        head, _ = head_of(mention, language)
        at = bisect_right(written, head, key=lambda found: found[0][0]) - 1
        span, name = written[at] if at >= 0 and head < written[at][0][1] else (None, None)
        field = _field_of_header(head, layout)
        # The model may mark only a part of an address, or of "Berg, Ida M.".
        is_inverted = name and name.form == Form.INVERTED and (field == "people" or type_of(mention) != PLACE)
        if span and name and (name.form == Form.ADDRESS or is_inverted):
            surname, _, given = " ".join(text[slice(*span)].split()).partition(",")
            found = span, _titled(f"{given} {surname}", PERSON, language)
        else:
            found = _name_in(mention, head, text, language)
        if not found[1] or found[0][1] <= label_ends.get(found[0][0], 0):
            continue
        span, proper = found[0], found[1]
        is_common_word = proper.type == OTHER and proper.spelling.lower() in words
        is_code = field == "other" and not (proper.type == PERSON and proper.is_full)  # such as a time zone
        if not (is_common_word or is_code):
            yield span, mention, proper


def _field_labels(layout: Layout) -> Iterator[Span]:
    """The labels at the starts of lines, such as "Owner:", but for those of speakers."""
    in_header = {line.start for message in layout.messages for line in message.header}
    for line, label in zip(layout.lines, layout.line_labels, strict=True):
        is_field = label and (label.heads_name or not label.may_be_speaker or line.start in in_header)
        if label and is_field and line.start not in layout.label_ends and not label.has_stamp:
            yield line.start, line.start + label.span[1]


def _field_of_header(offset: int, layout: Layout) -> str | None:
    """Return "people", "subject" or "other", or None outside a mail's header."""
    message = layout.message_at(offset)
    if not (message.header and offset < message.header[-1].end):
        return None
    if message.subject and message.subject[0] <= offset < message.subject[1]:
        return "subject"
    return "people" if any(start <= offset < end for start, end in (*message.senders, *message.recipients)) else "other"


def _family(mention: Mention) -> str:
    return (mention.type or "").partition(".")[0].lower()


def _name_in(mention: Mention, head: int, text: str, language: Language) -> tuple[Span, ProperName | None]:
    """Return the capitalised words around its head or, in "French president Ida Berg", those that follow it."""
    type, is_name = type_of(mention), kind_of(mention, language) == "name"
    if type == PERSON and (title := _TITLE_BEFORE_NAME.match(text, head, mention.end)):
        head, is_name = title.end(), True
    words = mention.text.replace("@", " ") if is_name and _family(mention) not in _NO_NAME else ""
    if words and "/" in mention.text and (route := _ROUTING.search(mention.text)):
        words, head = words[: route.start()], min(head, mention.start + route.start() - 1)
    span = name_around_head(words.replace("/", ",") if type == PERSON else words, head - mention.start, language)
    if not span or (mention.start + span[0] and _ROUTING.match(text, mention.start + span[0] - 1)):
        return mention.span, None
    initials = _INITIALS_BEFORE.match(words, span[0]) if type == ORGANIZATION else None  # as in "U.S. Steel"
    start, end = mention.start + (initials.start(1) if initials else span[0]), mention.start + span[1]
    end = at if (at := text.find("@", start, end)) > 0 else end
    return (start, end), _titled(unwrapped(text[start:end]), type, language)


def _titled(written: str, type: str, language: Language) -> ProperName | None:
    """A person's name starts after their last title or job: "Sales Director Ida Berg". A title tells a gender."""
    words = written.split()
    keys = [word.lower().rstrip(".") for word in words]
    titles = [at for at, key in enumerate(keys) if type == PERSON and (key in language.titles or key in language.jobs)]
    if titles and titles[-1] == len(words) - 1 and len(titles) < len(words) and keys[-1] not in language.jobs:
        titles.pop()  # a surname, as in "Stephen King"
    first = titles[-1] + 1 if titles else 0
    if titles and keys[first : first + 1] == [language.of_word]:
        first = _start_after_office(keys, first + 2)
    while first < len(keys) and not words[first].isupper() and keys[first] in (*language.openers, *language.numerals):
        first += 1
    if all(_is_furniture(word, language) for word in words[first:]):
        return None
    name = as_proper_name(" ".join(words[first:]), type, language)
    gender = language.titles.get(keys[titles[-1]], Pronoun.NONE) if titles else Pronoun.NONE
    return name._replace(parsed=name.parsed._replace(gender=gender))


def _start_after_office(words: list[str], earliest: int) -> int:
    """Return where the name starts in "Secretary of Foreign Affairs Ida Berg", or the end if it has none."""
    starts = range(earliest, len(words) - 1)
    return next((at for at in starts if is_first_name(words[at])), starts[-1] if starts else len(words))


def _is_furniture(word: str, language: Language) -> bool:
    """A part of a date, the name of a header, or a lone letter such as a transcript's "Q"."""
    return bool(language.calendar.fullmatch(word)) or is_field_name(word) or len(word.rstrip(".")) == 1
