"""Other ways to see a training document, which stand for inputs that the corpora lack."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from random import Random

import regex

from joint.document import Document, Mention, Span
from joint.kb.indexes.aliases import normalize
from joint.kb.store import EntityStore
from joint.lang import in_any_language, language_of
from joint.text.acronyms import find_acronyms
from joint.votes.alignment import kind_of

_LISTS_ITS_ENTITY = 0.9
_MOST_RIVALS, _REPEATS = 4, 3
_HASTY = 0.3  # of a document's names
_NAME_BEFORE = regex.compile(r"(?<=\w|\p{Lu}\w*[ -])")
_NAME_AFTER = regex.compile(rf"\w|(?:[ -]| (?:{in_any_language('of_word')}) )\p{{Lu}}")


def in_lower_case(document: Document, random: Random | None = None) -> Document:
    """Put the text in lower case, as chat and speech often are."""
    text = document.text.lower()
    return with_text(document, text) if len(text) == len(document.text) else document  # "İ" would move every offset


def with_acronyms_linked(document: Document) -> Document:
    """Editors link a long form and not its acronym. Where the text defines that, the link holds for it too."""
    by_end = {mention.end: mention for mention in document.mentions}
    added, bare = [], language_of(document.language).without_article
    for acronym in find_acronyms(document.text):
        start, end = acronym.long_form
        if end in by_end and bare(by_end[end].text.lower()) == document.text[start:end].lower():
            free = [use for use in acronym.uses if is_free(use, document.mentions)]
            added += [
                replace(by_end[end], start=use[0], end=use[1], text="", head=None, anchor=None)
                for use in free[:_REPEATS]
            ]
    return replace(document, mentions=[*document.mentions, *added])


def with_repeats_linked(document: Document) -> Document:
    """Editors link a name once. The link holds wherever it comes again, whole or as its first or last word."""
    names = defaultdict[str, dict[str, Mention]](dict)
    for mention in document.mentions:
        words = mention.text.split()
        if mention.entity and words[0].istitle() and words[-1][0].isupper():
            for form in (mention.text, *((words[0], words[-1]) if len(words) == 2 else ())):
                names[form][mention.entity] = mention
    mentions = list(document.mentions)
    for form, (name, *rivals) in ((form, list(bearers.values())) for form, bearers in names.items()):
        spans = [span for span in _standing_alone(form, document.text, name.end) if is_free(span, mentions)]
        if not rivals and form.lower() not in document.text:  # else it is a common word
            mentions += [Mention(*span, entity=name.entity, extra=name.extra) for span in spans[:_REPEATS]]
    return replace(document, mentions=mentions)


def _standing_alone(name: str, text: str, after: int) -> Iterator[Span]:
    """Where it is not a part of a longer name."""
    start = text.find(name, after)
    while start >= 0:
        end = start + len(name)
        if not (_NAME_BEFORE.match(text, start) or _NAME_AFTER.match(text, end)):
            yield start, end
        start = text.find(name, end)


def without_accents(document: Document, random: Random | None = None) -> Document:
    letters = (unicodedata.normalize("NFD", letter)[0] if letter.isalpha() else letter for letter in document.text)
    return with_text(document, "".join(letters))


def with_slips(document: Document, random: Random) -> Document:
    """Some names are typed in haste: in lower case, or with a wrong letter. No offset moves."""
    letters = list(document.text)
    for mention in document.mentions:
        if kind_of(mention) == "name" and mention.text.isascii() and random.random() < _HASTY:
            letters[mention.start : mention.end] = _hasty(mention.text, random)
    return with_text(document, "".join(letters))


def _hasty(name: str, random: Random) -> str:
    inside = [at for at in range(2, len(name) - 1) if name[at - 1 : at + 2].isalpha()]
    if len(inside) < 3 or random.random() < 0.6:
        return name.lower()
    at = random.choice(inside)
    slip = random.choice([name[at + 1] + name[at], random.choice("aeiou") + name[at + 1]])
    return name[:at] + slip + name[at + 2 :]


def with_text(document: Document, text: str) -> Document:
    mentions, components = ([replace(m, text="") for m in own] for own in (document.mentions, document.components))
    return replace(document, text=text, mentions=mentions, components=components)


def is_free(span: Span, mentions: list[Mention]) -> bool:
    return all(mention.end <= span[0] or span[1] <= mention.start for mention in mentions)


def with_candidates(document: Document, kb: EntityStore, random: Random) -> Document:
    """Give each mention a few candidates, as another system's search would."""

    def listed(mention: Mention) -> Mention:
        rows = kb.lookup([normalize(mention.text)], 2 * _MOST_RIVALS)[1]["row"].tolist()
        rows += random.choices(range(len(kb.base)), k=_MOST_RIVALS)  # or an unlike name would always be the answer
        rivals = kb.column("id", random.sample(rows, random.randint(0, _MOST_RIVALS)))
        own = [mention.entity] if kb.resolve(mention.entity) and random.random() < _LISTS_ITS_ENTITY else []
        return replace(mention, candidates=[*filter(None, own), *rivals] or None)

    return replace(document, mentions=list(map(listed, document.mentions)))
