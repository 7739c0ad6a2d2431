"""The words by which a chain is best called: its fullest name, or else a short description, with no pronoun in it."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass

import regex

from joint.document import Document, Mention
from joint.lang import en
from joint.text.edits import Edit, Revision
from joint.text.hyphens import BREAK, unwrapped
from joint.votes.alignment import head_of, kind_of

_LONGEST = 10  # words
_ASIDE = regex.compile(rf",\s|\s[(\[<–—-]|\s(?:{en.ASIDE_PATTERN})\s")
_LAST_CAPITALISED = regex.compile(rf"\p{{Lu}}(?:{BREAK}|\S)*(?:\s\d\S*)?", regex.REVERSE)
_REST_OF_DESCRIPTION = regex.compile(rf"(?:-\w+)*(?:\s\d\S*|\s{en.OF}(?:\s[\w-]+){{1,3}}$)?")
_COORDINATED = regex.compile(rf"(?:,\s[^,]{{1,40}}){{0,6}},?\s(?:{en.COORDINATOR_PATTERN})\s")
_MARKUP = regex.compile(r"`+|(?<!\w)[*_]+(?=\w)|(?<=\w)[*_]+(?!\w)")  # a span may hold only one mark of a pair
_BETWEEN_MEMBERS = en.CONJUNCTIONS | {","}  # the model heads a group in one of these


@dataclass
class Label:
    text: str
    source: Mention

    @property
    def is_name(self) -> bool:
        return kind_of(self.source) == "name"


def label_chains(document: Document) -> None:
    """A chain with no clean words has those of its shortest mention, or of its shortest pronoun."""
    namer = Namer(document)
    for chain in document.chains:
        if label := namer.label(chain.id):
            chain.label = label.text
        elif mentions := namer.chains.get(chain.id):
            chain.label = unwrapped(min(mentions, key=lambda m: (kind_of(m) == "pronoun", len(m.text))).text)


class Namer:
    def __init__(self, document: Document, is_sure: Callable[[Mention], bool] = lambda _: True) -> None:
        """Only the mentions for which `is_sure` holds can give a label."""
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
        is_its_end = label and en.without_article(fullest.text).endswith(f" {en.without_article(label.text)}")
        return label if label and is_its_end else fullest

    def _names_in_order(self, chain: int | None) -> list[Mention]:
        if chain not in self._in_order:
            names = (mention for mention in self.chains[chain] if kind_of(mention) == "name")
            self._in_order[chain] = sorted(names, key=lambda mention: mention.start)
        return self._in_order[chain]

    def _of_members(self, chain: int | None) -> Label | None:
        """Name two people whom only a pronoun brings together."""
        names = list(map(self._name, self._members.get(chain, ()) if chain is not None else ()))
        if len(names) != 2 or not (names[0] and names[1] and self.chains.get(chain)):
            return None
        return Label(f"{names[0].text} {en.AND} {names[1].text}", self.chains[chain][0])

    def _name(self, chain: int | None) -> Label | None:
        if chain not in self._names:
            self._names[chain] = None  # "her" may be in her own name's mention
            names = {
                m.text: m for m in reversed(self.chains.get(chain, ())) if kind_of(m) == "name"
            }  # the first of each
            labels = filter(None, map(self._label_of, sorted(names.values(), key=lambda mention: mention.start)))
            self._names[chain] = max(labels, key=_fullness, default=None)
        return self._names[chain]

    def _label_of(self, mention: Mention) -> Label | None:
        if (kind := kind_of(mention)) == "pronoun":
            return None
        end, is_group = _end_of_label(mention)
        phrase = en.FINAL_POSSESSIVE.sub("", _MARKUP.sub("", unwrapped(self._with_owners(mention, end))).strip())
        if kind == "name" and not is_group:
            phrase = _without_description(phrase) if mention.type == "person" else phrase
            phrase = en.definite_name(phrase)
            is_fit = not en.PRONOUN_IN_NAME.search(phrase) and en.PRONOUNS.keys().isdisjoint(phrase.split())
        else:
            phrase = en.definite_description(phrase)
            is_clause = mention.type == "event" and (end < len(mention.text) or en.without_article(phrase) == phrase)
            has_pronoun = not en.PRONOUNS.keys().isdisjoint(phrase.lower().split())
            is_fit = not (is_clause or has_pronoun or en.UNFIT_FOR_LABEL.search(phrase))
        return Label(phrase, mention) if is_fit and 0 < len(phrase.split()) <= _LONGEST else None

    def _with_owners(self, mention: Mention, end: int) -> str:
        """Its words up to `end`, with "Ida's boat" for "her boat" where the owner has a name."""
        edits = []
        for pronoun in en.POSSESSIVE_DETERMINER.finditer(mention.text, 0, end) if kind_of(mention) != "name" else ():
            chain = self._chain_at.get((mention.start + pronoun.start(), mention.start + pronoun.end()))
            if owner := self._name(chain):
                edits.append(Edit(pronoun.start(), pronoun.end(), en.possessive(owner.text, pronoun[0])))
        return Revision(mention.text[:end], edits).text if edits else mention.text[:end]


def _without_description(person: str) -> str:
    """A title alone is no name, so "the former President" stays whole."""
    name = en.BEFORE_A_PERSON.sub("", person)
    return person if all(word in en.TITLES for word in name.lower().split()) else name


def _end_of_label(mention: Mention) -> tuple[int, bool]:
    """Where its words stop saying what it is, and whether it is a group, which is needed whole."""
    text, (head_start, head_end) = mention.text, (offset - mention.start for offset in head_of(mention))
    if not 0 <= head_start < head_end <= len(text):
        head_start = head_end = 0
    if text[head_start:head_end].lower() in _BETWEEN_MEMBERS:
        return len(text), True
    if kind_of(mention) != "name":
        end = _REST_OF_DESCRIPTION.match(text, head_end or len(text)).end()  # type: ignore[union-attr]
    else:
        aside = _ASIDE.search(text, head_end)
        end = aside.start() if aside else len(text)
        last = _LAST_CAPITALISED.search(text, head_start, end) if text[head_start].isupper() else None
        end = last.end() if last else end
    is_group = bool(_COORDINATED.match(text, end)) or (f" {en.AND} " in text[head_end:end] and mention.entity is None)
    return len(text) if is_group else end, is_group


def _fullness(label: Label) -> float:
    """More of the name is better, and a title counts half. Words that only describe are worse, as is doubt."""
    words = en.without_article(label.text).split()
    capitalised = sum(word[0].isupper() for word in words)
    titles = sum(word.lower().removesuffix(".") in en.TITLES for word in words)
    sureness = 1 if label.source.chain_score is None else label.source.chain_score
    return min(capitalised - titles / 2, 3) - 1.1 * (len(words) - capitalised) + 4 * sureness
