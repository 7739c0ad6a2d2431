"""The names of people, organisations, places and products in a document's unlinked mentions."""

from collections.abc import Iterator

import regex

from joint.document import Chain, Document, Mention, Span
from joint.kb.indexes.aliases import normalize
from joint.lang import LANGUAGES, Language, language_of
from joint.text.line_labels import find_label, is_field_name
from joint.text.lines import find_lines
from joint.text.name_comparison import UNRELATED, compare_names
from joint.text.names import name_around_head, parse_name
from joint.text.turns import find_turns
from joint.votes.alignment import head_of, kind_of

_TYPES = {
    **dict.fromkeys(["person", "pers"], "person"),
    **dict.fromkeys(["organization", "organisation", "org"], "organization"),
    **dict.fromkeys(["place", "loc"], "place"),
    **dict.fromkeys(["object", "substance", "product", "prod"], "product"),
}
_LEGAL_FORMS = {form for language in LANGUAGES for form in language.legal_forms}
_NO_NAME = frozenset({"time", "amount"})
_SURNAME_FIRST = regex.compile(r"(\p{Lu}[\p{L}\p{M}'’-]*), (\p{Lu}\p{Ll}{2,})")
_SURE, _UNLIKELY = 0.9, 0.2  # probabilities


def words_of(name: str) -> tuple[str, ...]:
    """Return a name's words, normalised so that its spellings give the same."""
    words = [word for word in map(normalize, name.split()) if word]
    return tuple(words[:-1] if len(words) > 1 and words[-1] in _LEGAL_FORMS else words)


def proper_names(document: Document) -> Iterator[tuple[str, str]]:
    """Yield each name that the KB lacks, with its type."""
    language = language_of(document.language)
    names = (mention for mention in document.mentions if kind_of(mention, language) == "name")
    named = [(mention, *found) for mention in names if (found := _name_in(mention, language))]
    mistaken = {m.chain for m, _, words in named if _is_namesake(words, m, language)}
    undecided = {chain.id for chain in document.chains if _is_undecided(chain)}
    taken = {offset for span in _field_names(document.text, language) for offset in range(*span)}
    for mention, span, words in sorted(named, key=lambda found: found[1][0] - found[1][1]):  # the longest first
        family, is_free = _family(mention), taken.isdisjoint(range(*span))
        taken.update(range(*span))
        is_lacking = mention.chain in mistaken if mention.entity else len(words) > 1 or mention.chain not in undecided
        if is_free and is_lacking and family not in _NO_NAME:
            yield " ".join(words), _TYPES.get(family, "other")


def _field_names(text: str, language: Language) -> Iterator[Span]:
    """The labels at the starts of lines, such as "Owner:", but for those of speakers."""
    lines = find_lines(text, language)
    speakers = find_turns(lines).labels
    for line in lines:
        label = find_label(line.text)
        if label and (span := (line.start + label.span[0], line.start + label.span[1])) not in speakers:
            yield from [span] if label.heads_name or not label.may_be_speaker else ()


def _family(mention: Mention) -> str:
    return (mention.type or "").partition(".")[0].lower()


def _name_in(mention: Mention, language: Language) -> tuple[Span, list[str]] | None:
    """The capitalised words around its head."""
    is_person = _TYPES.get(_family(mention)) == "person"
    if is_person and (listed := _SURNAME_FIRST.fullmatch(mention.text)):
        return mention.span, [listed[2], listed[1]]
    if not (span := name_around_head(mention.text, head_of(mention, language)[0] - mention.start, language)):
        return None
    start, end = span
    words = _without_openers(mention.text[start:end].split(), is_person, language)
    if all(_is_furniture(word, language) for word in words) or (is_person and words[-1].lower() in language.jobs):
        return None
    return (mention.start + start, mention.start + end), words


def _is_undecided(chain: Chain) -> bool:
    """A first name that fits two rows has no link, though the KB does not lack it."""
    return not chain.entity and chain.score is not None and chain.score < _UNLIKELY


def _is_namesake(words: list[str], mention: Mention, language: Language) -> bool:
    """Where a KB lacks Ida Holm, the model may take her for its Ida Berg. Each name then has a word of its own."""
    if not (mention.entity and mention.name) or mention.confirmed or (mention.score or 1) > _SURE:
        return False
    ours, theirs = parse_name(" ".join(words), language), parse_name(mention.name, language)
    comparison = compare_names(ours, theirs)
    return ours.is_full and (comparison.contradicts or comparison == UNRELATED)


def _without_openers(words: list[str], is_person: bool, language: Language) -> list[str]:
    while words and (words[0].lower() in language.openers or (is_person and words[0].lower() in language.titles)):
        words = words[1:]
    return words


def _is_furniture(word: str, language: Language) -> bool:
    """A part of a date, or the name of a header."""
    return bool(language.calendar.fullmatch(word)) or is_field_name(word)
