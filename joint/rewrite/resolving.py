"""Writing names in place of pronouns, where their chains are sure."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from numbers import Real

from joint.document import THIRD_PERSON, Chain, Document, Mention
from joint.errors import JointError, check_choice, check_type
from joint.lang import en
from joint.lang.pronouns import Pronoun
from joint.rewrite.naming import Label, Namer
from joint.rewrite.trust import tied_to
from joint.text.edits import Edit, Revision

CHOICES = (*THIRD_PERSON, "i", "you", "we")

_NEXT_WORD = re.compile(r"\s+(\w+)")
_SENTENCE_START = re.compile(r"(?:\A|[.!?:]\W*\s|\n|[\"“])\W*\Z")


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
    check_confidence(confidence)
    wanted, chains, writer = _checked(pronouns), {chain.id: chain for chain in document.chains}, _Writer(document)

    def is_sure(mention: Mention) -> bool:
        return mention.chain_score is None or mention.chain_score >= confidence

    namer = Namer(document, is_sure)
    for cluster in document.clusters():
        id = cluster[0].chain
        if id is None or not any(_pronoun(mention) & wanted for mention in namer.chains[id]):
            continue
        chain, sure = chains.get(id, Chain(id)), namer.chains[id]
        is_linked = chain.entity or any(mention.entity for mention in sure)
        label = _best(namer.label(id), chain, sure[0])
        if not label or (linked_only and not is_linked):
            continue
        source = label.source
        for mention in tied_to(source, cluster, is_sure):
            is_inside_source = mention is not source and source.start <= mention.start < source.end
            if _pronoun(mention) & wanted and not is_inside_source:
                own = namer.nearest(mention, label)
                yield Replacement(mention, own.source, writer.edit(mention, own.text))


def check_confidence(confidence: float) -> None:
    if not (isinstance(confidence, Real) and 0 <= confidence <= 1):
        raise JointError(f"the confidence is a probability, a number from 0 to 1, not {confidence!r}")


def _checked(pronouns: Collection[str]) -> Pronoun:
    check_type(pronouns, Collection, "`pronouns`", "a list of pronouns")
    wanted = Pronoun.NONE
    for pronoun in pronouns.replace(",", " ").split() if isinstance(pronouns, str) else pronouns:
        check_choice(word := str(pronoun).strip().lower(), CHOICES, "pronoun")
        wanted |= en.PRONOUNS[word]
    return wanted


def _pronoun(mention: Mention) -> Pronoun:
    """Return which pronoun a mention is. "Herself" and its like count as none, since no name can stand for them."""
    word = mention.text.lower()
    is_other_word = mention.kind in ("name", "nominal") or (not mention.kind and mention.text in en.SPELT_LIKE_PRONOUNS)
    return Pronoun.NONE if is_other_word or word.endswith(en.REFLEXIVE_ENDINGS) else en.PRONOUNS.get(word, Pronoun.NONE)


def _best(label: Label | None, chain: Chain, first: Mention) -> Label | None:
    """The fullest name in the text, else the entity's, else the first description."""
    name = (chain.name or "").partition(" (")[0].strip()
    is_possessive_form = label and name.removeprefix(label.text) in en.POSSESSIVE_ENDINGS  # as McDonald's is
    if label and label.is_name and not is_possessive_form:
        return label
    return Label(name, label.source if label else first) if name else label


class _Writer:
    """Fits a name into a pronoun's place."""

    def __init__(self, document: Document) -> None:
        self.text = document.text
        self.starts = {mention.start for mention in document.mentions}
        self.phrase_starts = {mention.start for mention in document.mentions if len(mention.text.split()) > 1}

    def edit(self, pronoun: Mention, name: str) -> Edit:
        word, (start, end) = pronoun.text.lower(), pronoun.span
        opens_sentence = _SENTENCE_START.search(self.text[max(start - 8, 0) : start])
        has_capital = not name.split()[0].islower()  # "eBay" stays so
        if pronoun.text[0].isupper() and (word != en.ONE_LETTER_WORD.lower() or opens_sentence) and not has_capital:
            name = name[0].upper() + name[1:]
        if word in en.POSSESSIVE_PRONOUNS or (word == en.OBJECT_OR_POSSESSIVE and self._owns_something(pronoun)):
            return Edit(start, end, en.possessive(name, word))
        if word in en.SUBJECT_PRONOUNS and (match := en.AGREEING_VERB.match(self.text, end)):
            verb = en.CONTRACTED_VERBS.get(match[0][1:], match[0])
            if en.PRONOUNS[word] in (Pronoun.I, Pronoun.YOU) and not self._is_before_infinitive(pronoun):
                verb = en.THIRD_PERSON_VERBS.get(verb, verb)
            if verb != match[0]:
                return Edit(start, match.end(), name + verb)
        return Edit(start, end, name)

    def _is_before_infinitive(self, pronoun: Mention) -> bool:
        """Tell whether the verb after it is an infinitive, as in "Will you have time?" and "let you do it"."""
        before = max(pronoun.start - 12, 0), pronoun.start
        return any(verbs.search(self.text, *before) for verbs in (en.AUXILIARY, en.CAUSATIVE))

    def _owns_something(self, her: Mention) -> bool:
        """Whether "her" is as in "her book", and not as in "ask her", "give her books" or "let her go"."""
        following = _NEXT_WORD.match(self.text, her.end)
        if not following or re.fullmatch(en.COORDINATOR_PATTERN, following[1]):
            return False
        takes_object = en.CAUSATIVE.search(self.text, max(her.start - 10, 0), her.start)
        return her.start in self.phrase_starts or not (
            following.start(1) in self.starts or en.NO_NOUN.fullmatch(following[1]) or takes_object
        )
