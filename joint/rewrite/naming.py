"""The words by which a chain is best called: its fullest name, or else a short description, with no pronoun in it."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

import regex

from joint.document import Document, Mention
from joint.lang import Language, language_of
from joint.lang.language import Place
from joint.text.edits import Edit, Revision
from joint.text.hyphens import BREAK, unwrapped
from joint.votes.alignment import head_of, kind_of

_LONGEST = 10  # words
_LAST_CAPITALISED = regex.compile(rf"\p{{Lu}}(?:{BREAK}|\S)*(?:\s\d\S*)?", regex.REVERSE)
_MARKUP = regex.compile(r"`+|(?<!\w)[*_]+(?=\w)|(?<=\w)[*_]+(?!\w)")  # a span may hold only one mark of a pair


class _Patterns(NamedTuple):
    aside: regex.Pattern[str]
    rest_of_description: regex.Pattern[str]
    coordinated: regex.Pattern[str]


@cache
def _patterns(language: Language) -> _Patterns:
    return _Patterns(
        regex.compile(rf",\s|\s[(\[<–—-]|\s(?:{language.aside_pattern})\s"),
        regex.compile(rf"(?:-\w+)*(?:\s\d\S*|\s{language.of_word}(?:\s[\w-]+){{1,3}}$)?"),
        regex.compile(rf"(?:,\s[^,]{{1,40}}){{0,6}},?\s(?:{language.coordinator_pattern})\s"),
    )


@dataclass
class Label:
    text: str
    source: Mention
    is_name: bool


def label_chains(document: Document) -> None:
    """A chain with no clean words has those of its shortest mention, or of its shortest pronoun."""
    namer = Namer(document)
    for chain in document.chains:
        if label := namer.label(chain.id):
            chain.label = label.text
        elif mentions := namer.chains.get(chain.id):
            chain.label = unwrapped(min(mentions, key=lambda m: (namer.kind_of(m) == "pronoun", len(m.text))).text)


class Namer:
    def __init__(self, document: Document, is_sure: Callable[[Mention], bool] = lambda _: True) -> None:
        """Only the mentions for which `is_sure` holds can give a label."""
        self._language = language_of(document.language)
        self.kind_of = partial(kind_of, language=self._language)
        clusters = (cluster for cluster in document.clusters() if cluster[0].chain is not None)
        self.chains = {cluster[0].chain: list(filter(is_sure, cluster)) for cluster in clusters}
        self._chain_at = {mention.span: id for id, mentions in self.chains.items() for mention in mentions}
        self._in_order: dict[int | None, list[Mention]] = {}
        self._members = {chain.id: chain.members for chain in document.chains}
        self._names: dict[int | None, Label | None] = {}

    def label(self, chain: int | None) -> Label | None:
        described = filter(None, map(self._label_of, self.chains.get(chain, ())))
        return self._name(chain) or next(described, None) or self._of_members(chain)

    def nearest(self, pronoun: Mention, fullest: Label) -> Label:
        """Return the label for one pronoun. A thing keeps the shorter name that it last had, if the fuller adds words
        in front: "Northern Portugal" is not "Portugal", though a chain may hold both."""
        if pronoun.type == "person" or not fullest.is_name:
            return fullest
        names = self._names_in_order(pronoun.chain)
        latest = bisect_left(names, pronoun.start, key=lambda mention: mention.start) - 1
        label = self._label_of(names[latest]) if latest >= 0 else None
        bare = self._language.without_article
        is_its_end = label and bare(fullest.text).endswith(f" {bare(label.text)}")
        return label if label and is_its_end else fullest

    def _names_in_order(self, chain: int | None) -> list[Mention]:
        if chain not in self._in_order:
            names = (mention for mention in self.chains[chain] if self.kind_of(mention) == "name")
            self._in_order[chain] = sorted(names, key=lambda mention: mention.start)
        return self._in_order[chain]

    def _of_members(self, chain: int | None) -> Label | None:
        """Name two people whom only a pronoun brings together."""
        names = list(map(self._name, self._members.get(chain, ()) if chain is not None else ()))
        if len(names) != 2 or not (names[0] and names[1] and self.chains.get(chain)):
            return None
        return Label(f"{names[0].text} {self._language.and_word} {names[1].text}", self.chains[chain][0], is_name=False)

    def _name(self, chain: int | None) -> Label | None:
        if chain not in self._names:
            self._names[chain] = None  # "her" may be in her own name's mention
            firsts = {m.text: m for m in reversed(self.chains.get(chain, ())) if self.kind_of(m) == "name"}
            labels = filter(None, map(self._label_of, sorted(firsts.values(), key=lambda mention: mention.start)))
            self._names[chain] = max(labels, key=lambda label: _fullness(label, self._language), default=None)
        return self._names[chain]

    def _label_of(self, mention: Mention) -> Label | None:
        language, kind = self._language, self.kind_of(mention)
        if kind == "pronoun":
            return None
        end, is_group = _end_of_label(mention, language)
        phrase = _MARKUP.sub("", unwrapped(self._with_owners(mention, end))).strip()
        phrase = language.final_possessive.sub("", phrase)
        if kind == "name" and not is_group:
            phrase = _without_description(phrase, language) if mention.type == "person" else phrase
            phrase = language.definite_name(phrase)
            is_fit = not language.pronoun_in_name.search(phrase) and language.pronouns.keys().isdisjoint(phrase.split())
        else:
            phrase = language.definite_description(phrase)
            is_bare = language.without_article(phrase) == phrase
            is_clause = mention.type == "event" and (end < len(mention.text) or is_bare)
            has_pronoun = not language.pronouns.keys().isdisjoint(phrase.lower().split())
            is_fit = not (is_clause or has_pronoun or language.unfit_for_label.search(phrase))
        return Label(phrase, mention, kind == "name") if is_fit and 0 < len(phrase.split()) <= _LONGEST else None

    def _with_owners(self, mention: Mention, end: int) -> str:
        """Its words up to `end`, with "Ida's boat" for "her boat" where the owner has a name."""
        language, text, edits = self._language, mention.text[:end], []
        for pronoun in language.possessive_determiner.finditer(mention.text, 0, end):
            chain = self._chain_at.get((mention.start + pronoun.start(), mention.start + pronoun.end()))
            owner = self._name(chain) if self.kind_of(mention) != "name" else None
            if owner and (rewrite := language.with_owner(owner.text, Place(text, pronoun.start(), pronoun.end(), end))):
                edits.append(Edit(*rewrite))
        return Revision(text, edits).text if edits else text


def _without_description(person: str, language: Language) -> str:
    """A title alone is no name, so "the former President" stays whole."""
    name = language.before_a_person.sub("", person)
    return person if all(word in language.titles for word in name.lower().split()) else name


def _end_of_label(mention: Mention, language: Language) -> tuple[int, bool]:
    """Where its words stop saying what it is, and whether it is a group, which is needed whole."""
    text, patterns = mention.text, _patterns(language)
    head_start, head_end = (offset - mention.start for offset in head_of(mention, language))
    if not 0 <= head_start < head_end <= len(text):
        head_start = head_end = 0
    if text[head_start:head_end].lower() in (*language.conjunctions, ","):  # where the model heads a group
        return len(text), True
    if kind_of(mention, language) != "name":
        end = patterns.rest_of_description.match(text, head_end or len(text)).end()  # type: ignore[union-attr]
    else:
        aside = patterns.aside.search(text, head_end)
        end = aside.start() if aside else len(text)
        last = _LAST_CAPITALISED.search(text, head_start, end) if text[head_start].isupper() else None
        end = last.end() if last else end
    has_and = f" {language.and_word} " in text[head_end:end]
    is_group = bool(patterns.coordinated.match(text, end)) or (has_and and mention.entity is None)
    return len(text) if is_group else end, is_group


def _fullness(label: Label, language: Language) -> float:
    """More of the name is better, and a title counts half. Words that only describe are worse, as is doubt."""
    words = language.without_article(label.text).split()
    capitalised = sum(word[0].isupper() for word in words)
    titles = sum(word.lower().removesuffix(".") in language.titles for word in words)
    sureness = 1 if label.source.chain_score is None else label.source.chain_score
    return min(capitalised - titles / 2, 3) - 1.1 * (len(words) - capitalised) + 4 * sureness
