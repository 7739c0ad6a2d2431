"""Names as other texts give them. Wikipedia's anchors are full names, and nearly all belong to their famous bearers.

Only the text changes. A namesake made in the KB would disagree with its own name, which gives it away unread.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from random import Random

import numpy as np
import regex

from joint.document import Document, Mention, is_scored
from joint.kb.indexes.aliases import base_name, normalize
from joint.kb.segment import Facts
from joint.kb.store import EntityStore
from joint.lang import en
from joint.text.edits import Edit, Revision, revised
from joint.training.augment.introductions import private_introduction, public_introduction
from joint.training.augment.views import is_free

_FAMOUS, _BEARERS_OF_A_FIRST_NAME = 150_000, 4
_RIVALS = 3  # a name is cut short only for those best known by the word
_SHORTENED, _INTRODUCED, _TAGGED = 1.1, 0.2, 0.1  # for each namesake
_PRIVATE = 0.75  # of the namesakes
_TWO_WORDS = regex.compile(r"(\p{Lu}\p{Ll}+) (\p{Lu}\p{L}+)")


@dataclass
class Rewording:
    kb: EntityStore
    surnames: dict[str, dict[str, float]]  # of the famous people with each first name, with their popularity

    @classmethod
    def of(cls, kb: EntityStore) -> "Rewording":
        facts = Facts(*kb.feature("facts", np.arange(len(kb.base))).astype(float).T)
        popularity = np.expm1(facts.log_popularity)
        rows = np.argsort(-popularity, kind="stable")[:_FAMOUS].tolist()
        surnames, people = defaultdict[str, dict[str, float]](dict), Counter[str]()
        for row, name, description in zip(rows, kb.column("name", rows), kb.column("description", rows), strict=True):
            if words := _TWO_WORDS.fullmatch(base_name(name)):
                surnames[words[1]].setdefault(words[2], 1 + popularity[row])
                people[words[1]] += bool(en.IS_A_PERSON.search(description or ""))
        is_first_name = {
            word: people[word] >= max(_BEARERS_OF_A_FIRST_NAME, len(own) / 5) for word, own in surnames.items()
        }
        return cls(kb, {word: own for word, own in surnames.items() if is_first_name[word]})

    def __call__(self, document: Document, rate: float, random: Random) -> Document:
        """`rate` is the share of people who become a famous person's namesake: NIL, unless a table lists them."""
        edits, namesakes = list[Edit](), set[str | None]()
        for name in _names_of_their_own(document):
            is_person = bool(_TWO_WORDS.fullmatch(name.text)) and name.text.split()[0] in self.surnames
            if is_person and random.random() < rate:
                if renaming := self._as_a_namesake(name, document, random):
                    edits += renaming
                    namesakes.add(name.entity)
            elif is_person and random.random() < _INTRODUCED * rate:
                edits += _around(name, document, *public_introduction(random))
            elif random.random() < _TAGGED * rate:
                edits += _as_a_tag(name, random)
            elif random.random() < _SHORTENED * rate:
                edits += self._shortened(name, is_person)
        mentions = [
            replace(mention, entity=f"a namesake of {mention.entity}") if mention.entity in namesakes else mention
            for mention in document.mentions
        ]
        relinked = replace(document.unsegmented(), mentions=mentions, chains=[])
        return revised(relinked, Revision(document.text, edits)) if edits else document

    def _as_a_namesake(self, name: Mention, document: Document, random: Random) -> list[Edit]:
        """The first name stays, so that pronouns still agree."""
        first_name, surname = name.text.split()
        famous = self.surnames[first_name]
        [new] = random.choices(list(famous), list(famous.values()))
        if new in document.text or new in (name.entity or ""):
            return []
        edits = [Edit(use.start(), use.end(), new) for use in regex.finditer(rf"\b{surname}\b", document.text)]
        return edits + _around(name, document, *private_introduction(random)) if random.random() < _PRIVATE else edits

    def _shortened(self, name: Mention, is_person: bool) -> list[Edit]:
        """To a surname, or to a word that has been seen linked to it, as "Wembley" for "Wembley Stadium"."""
        first, *_, last = name.text.split()
        for word in filter(str.istitle, (last,) if is_person else (first, last)):
            _, bearers = self.kb.lookup([normalize(word)], _RIVALS)
            if self.kb.row(name.entity) in bearers["row"][(bearers["count"] > 0) | is_person]:
                return [Edit(name.start, name.end, word)]
        return []


def _names_of_their_own(document: Document) -> list[Mention]:
    """Linked names of several words, which overlap no mention and end in a word that no other has."""
    names = []
    for name in document.mentions:
        words = name.text.split()
        if name.entity and is_scored(name, document) and len(words) > 1 and words[0].istitle():
            others = [other for other in (*document.mentions, *document.components) if other is not name]
            if is_free(name.span, others) and not any(words[-1] in other.text for other in others):
                names.append(name)
    return names


def _as_a_tag(name: Mention, random: Random) -> list[Edit]:
    """A handle or a hashtag."""
    joined = regex.sub(r"\W", "", name.text)
    sign, tag = random.choice("@@#"), random.choice([joined, joined.lower()])
    return [Edit(name.start, name.start, sign), Edit(name.start, name.end, tag)]


def _around(name: Mention, document: Document, before: str, after: str) -> list[Edit]:
    if not document.text.startswith(" ", name.end):
        after = after.removesuffix(",")
    return [Edit(name.start, name.start, before), Edit(name.end, name.end, after)]
