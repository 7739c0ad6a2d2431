"""Whom "they both" stands for, when the two were named apart."""

from itertools import islice

from joint.document import Document, Mention
from joint.lang import Language, language_of
from joint.lang.pronouns import Pronoun

_REACH, _AFTER = 400, 16  # characters before the pronoun, and after it
_MENTIONS_BACK = 60
_IN_PERSON = Pronoun.I | Pronoun.YOU | Pronoun.WE


def add_pairs(document: Document) -> None:
    """Give such a chain the last two people before it as its members, unless a phrase already says who they are."""
    language = language_of(document.language)
    chains, mentions = {chain.id: chain for chain in document.chains}, sorted(document.mentions, key=lambda m: m.span)
    described = {mention.chain for mention in mentions if not _is_they(mention, language)}
    people = {mention.chain for mention in mentions if _is_person(mention, language)}
    for at, mention in enumerate(mentions):
        chain = chains.get(mention.chain) if mention.chain not in described and mention.chain is not None else None
        if not chain or chain.members or not language.both.match(document.text, mention.start, mention.end + _AFTER):
            continue
        before = (m for m in reversed(mentions[max(at - _MENTIONS_BACK, 0) : at]) if mention.start - m.end < _REACH)
        talked_of = (m.chain for m in before if not language.pronouns.get(m.text.lower(), Pronoun.NONE) & _IN_PERSON)
        persons = (id for id in talked_of if id is not None and id in people and not chains[id].members)
        if len(pair := sorted(islice(dict.fromkeys(persons), 2))) == 2:
            chain.members = pair


def _is_person(mention: Mention, language: Language) -> bool:
    is_gendered = language.pronouns.get(mention.text.lower()) in (Pronoun.HE, Pronoun.SHE)
    return is_gendered or (mention.kind, mention.type) == ("name", "person")


def _is_they(mention: Mention, language: Language) -> bool:
    return language.pronouns.get(mention.text.lower()) == Pronoun.THEY or bool(language.both.fullmatch(mention.text))
