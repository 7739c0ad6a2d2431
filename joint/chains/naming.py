"""The words by which a chain is best called: its fullest name, or else a short description, with no pronoun in it."""

from dataclasses import dataclass

import regex

from joint.chains.alignment import head_of, kind_of
from joint.document import Document, Mention
from joint.text.hyphens import unbroken
from joint.text.pronouns import PRONOUNS

_LONGEST = 10  # words
_NAME_GOES_ON = regex.compile(
    r"(?:[\w.'’]*?(?:-|\s+(?:(?:of|the|for|and|&|de|da|van|von|der|al|bin|la)[\s-]+){0,2})[\p{Lu}\d][\w.]*|\++|#|!)*"
)
_LOWER_CASE_NAME = regex.compile(r"(?:\s(?!(?:who|which|that|from|in|at|on|with|and)\b)\w+)*")
_DESCRIPTION_GOES_ON = regex.compile(r"(?:-\w+)*(?:\s\d\S*|\sof(?:\s[\w-]+){1,3}$)?")
_COORDINATED = regex.compile(r"(?:,\s[^,]{1,40}){0,6},?\s(?:and|or|&)\s")
_DESCRIBING_WORDS = regex.compile(r"^(?:(?:[Tt]he|An?|\p{Ll}[\w-]*|\d[\w-]*-\w+)\s)+(?=\p{Lu})")
_DETERMINER = regex.compile(
    r"(?i)^(?:an?|the|this|that|these|those|some|another)\s|\b(?:my|your|his|her|its|our|their)\s"
)
_POSSESSIVE = regex.compile(r"\s?['’]s$|(?<=s)\s?['’]$")
# With one of these it is a clause, or it is nobody in particular.
_UNFIT = regex.compile(
    r"(?i)^(?:to|no|each|every|any|either|neither|one|wh\w+|how|if)\b|[()\[\]\"“”;:?]|n['’]t\b"
    r"|\b(?:(?:some|any|every|no)(?:one|body|thing)|is|are|was|were|has|have|had|would|could|uh|um|which|that|this)\b"
)


@dataclass
class Label:
    text: str
    source: Mention
    is_name: bool


def label_chains(document: Document) -> None:
    labels = {cluster[0].chain: label_of(cluster) for cluster in document.clusters()}
    for chain in document.chains:
        label = labels.get(chain.id)
        chain.label = label.text if label else None


def label_of(cluster: list[Mention]) -> Label | None:
    distinct = {mention.text: mention for mention in reversed(cluster)}  # the first of each
    labels = [label for mention in sorted(distinct.values(), key=lambda m: m.start) if (label := _label(mention))]
    names = [label for label in labels if label.is_name]
    return max(names, key=_fullness) if names else next(iter(labels), None)


def _fullness(label: Label) -> float:
    """More of the name is better, unless its mention may not belong."""
    sureness = 1 if label.source.chain_score is None else label.source.chain_score
    return min(sum(word[0].isupper() for word in label.text.split()), 3) + 4 * sureness


def _label(mention: Mention) -> Label | None:
    if (kind := kind_of(mention)) == "pronoun":
        return None
    text, head_end = mention.text, head_of(mention)[1] - mention.start
    is_name, is_capitalised = kind == "name", text[head_of(mention)[0] - mention.start].isupper()
    goes_on = _DESCRIPTION_GOES_ON if not is_name else _NAME_GOES_ON if is_capitalised else _LOWER_CASE_NAME
    end = goes_on.match(text, head_end).end()  # type: ignore[union-attr]
    is_group = bool(_COORDINATED.match(text, end))
    phrase = _POSSESSIVE.sub("", " ".join(unbroken(text if is_group else text[:end]).split()))
    if is_name and not is_group and (describing := _DESCRIBING_WORDS.match(phrase)):
        words = describing[0].lower().split()  # "the nearby Louvre" keeps its article, "the singer Ida Berg" does not
        keeps_article = words[0] == "the" and (len(words) == 1 or mention.type not in (None, "person"))
        phrase = "the " * keeps_article + phrase[describing.end() :]
    elif not is_name or is_group:
        phrase = _DETERMINER.sub("the ", phrase)
    words = phrase.split()
    has_pronoun = any(word.lower() in PRONOUNS and not (is_name and word[0].isupper()) for word in words)
    is_clause = mention.type == "event" and not is_name and (end < len(text) or not phrase.startswith("the "))
    is_unfit = (
        has_pronoun or is_clause or not 0 < len(words) <= _LONGEST or _UNFIT.search(phrase.lower() * (not is_name))
    )
    return None if is_unfit else Label(phrase, mention, is_name)
