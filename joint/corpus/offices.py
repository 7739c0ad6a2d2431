"""A person is not their office, though the model may link "French president Ida Berg" to the presidency."""

from dataclasses import replace

import regex

from joint.corpus.proper_names import PERSON, type_of
from joint.document import Document, Mention
from joint.lang import Language, language_of

_FULL_NAME = regex.compile(r"(?:\s+\p{Lu}[\w.'’-]*){2,}")


def without_links_to_offices(document: Document) -> Document:
    """Return it with no such link in any mention of those chains, unless a person has confirmed that."""
    language = language_of(document.language)
    offices = {(m.chain, m.entity) for m in document.mentions if _is_linked_by_title(m, language)}
    if not offices:
        return document
    mentions = [
        replace(m, entity=None, name=None, score=None) if (m.chain, m.entity) in offices and not m.confirmed else m
        for m in document.mentions
    ]
    return replace(document, mentions=mentions)


def _is_linked_by_title(mention: Mention, language: Language) -> bool:
    if not (mention.anchor and type_of(mention) == PERSON):
        return False
    start, end = (offset - mention.start for offset in mention.anchor)
    has_job = not language.jobs.isdisjoint(mention.text[start:end].lower().split())
    return has_job and bool(_FULL_NAME.fullmatch(mention.text, end))
