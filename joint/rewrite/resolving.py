"""Writing names in place of pronouns, where their chains are sure."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from joint.document import THIRD_PERSON, Chain, Document, Mention, Span
from joint.errors import check_choice, check_probability, check_type
from joint.lang import ENGLISH, Language, language_of
from joint.lang.language import Place
from joint.lang.pronouns import Pronoun
from joint.rewrite.naming import Label, Namer
from joint.rewrite.trust import tied_to
from joint.text.edits import Edit, Revision

CHOICES = (*THIRD_PERSON, "i", "you", "we")
_SPACE = re.compile(r"\s+")


@dataclass
class Replacement:
    pronoun: Mention
    source: Mention  # whose words, or whose entity's name, it takes
    edit: Edit


def resolved(document: Document, confidence: float, pronouns: Collection[str], linked_only: bool) -> Revision:
    made = replacements(document, confidence, pronouns, linked_only)
    return Revision(document.text, (replacement.edit for replacement in made))


def replacements(
    document: Document, confidence: float, pronouns: Collection[str], linked_only: bool
) -> Iterator[Replacement]:
    check_probability(confidence, "the confidence")
    wanted, chains = _checked(pronouns), {chain.id: chain for chain in document.chains}
    language, places = language_of(document.language), _Places(document)

    opening_names = set(_opening_names(document))

    def is_sure(mention: Mention) -> bool:
        return mention.chain_score is None or mention.chain_score >= confidence or mention.span in opening_names

    namer = Namer(document, is_sure)
    for cluster in document.clusters():
        id = cluster[0].chain
        if id is None or not any(_pronoun(mention, language) & wanted for mention in namer.chains[id]):
            continue
        chain, sure = chains.get(id, Chain(id)), namer.chains[id]
        is_linked = chain.entity or any(mention.entity for mention in sure)
        label = _best(namer.label(id), chain, sure[0])
        if not label or (linked_only and not is_linked):
            continue
        source = label.source
        for mention in tied_to(source, cluster, is_sure, language):
            is_inside_source = mention is not source and source.start <= mention.start < source.end
            if _pronoun(mention, language) & wanted and not is_inside_source:
                own = namer.nearest(mention, label)
                if rewrite := language.with_name(own.text, places.of(mention)):
                    yield Replacement(mention, own.source, Edit(*rewrite))


def _opening_names(document: Document) -> Iterator[Span]:
    """Such a name has joined nothing, so any doubt shows in the other mentions. Its own words may come before it."""
    first_quotes = {quote.speaker: quote for quote in reversed(document.quotes)}
    for cluster in document.clusters():
        quote = first_quotes.get(cluster[0].chain)
        unquoted = (mention for mention in cluster if not (quote and quote.start <= mention.start < quote.end))
        if (first := next(unquoted, None)) and first.kind == "name":
            yield first.span


def _checked(pronouns: Collection[str]) -> Pronoun:
    check_type(pronouns, Collection, "`pronouns`", "a list of pronouns")
    wanted = Pronoun.NONE
    for pronoun in pronouns.replace(",", " ").split() if isinstance(pronouns, str) else pronouns:
        check_choice(word := str(pronoun).strip().lower(), CHOICES, "pronoun")
        wanted |= ENGLISH.pronouns[word]
    return wanted


def _pronoun(mention: Mention, language: Language) -> Pronoun:
    """Return which pronoun a mention is. "Herself" and its like count as none, since no name can stand for them."""
    is_pronoun = mention.kind == "pronoun" if mention.kind else mention.text not in language.spelt_like_pronouns
    return language.stands_for(mention.text.lower()) if is_pronoun else Pronoun.NONE


def _best(label: Label | None, chain: Chain, first: Mention) -> Label | None:
    """The fullest name in the text, else the entity's, else the first description."""
    name = (chain.name or "").partition(" (")[0].strip()
    is_possessive_form = label and name.removeprefix(label.text) in ENGLISH.possessive_endings  # as McDonald's is
    if label and label.is_name and not is_possessive_form:
        return label
    return Label(name, label.source if label else first, is_name=bool(label and label.is_name)) if name else label


class _Places:
    """Tells where each pronoun stands among the document's mentions."""

    def __init__(self, document: Document) -> None:
        self.text = document.text
        self.starts = {mention.start for mention in document.mentions}
        phrases = (mention.span for mention in document.mentions if len(mention.text.split()) > 1)
        self.phrase_ends = dict(sorted(phrases, reverse=True))

    def of(self, pronoun: Mention) -> Place:
        gap = _SPACE.match(self.text, pronoun.end)
        precedes_mention = gap is not None and gap.end() in self.starts
        return Place(self.text, *pronoun.span, self.phrase_ends.get(pronoun.start), precedes_mention)
