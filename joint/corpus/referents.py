"""Someone or something that is named, with all that tells them from others of the name."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from joint.corpus.proper_names import PERSON, PLACE, ProperName, words_of
from joint.document import Identity
from joint.lang.names import PUBLIC_MAIL_HOSTS
from joint.lang.pronouns import Pronoun
from joint.text.name_comparison import compare_names
from joint.text.names import Form

_KEPT = 8  # descriptions and sets of acquaintances, so that the cost of a comparison does not grow
_MOST_ADDRESSES = 50
_IN_MANY_DOMAINS = frozenset({"co", "com", "org", "net", "ac", "edu", "gov", "gouv", "mail", "email", "corp"})


class Description(NamedTuple):
    """What a chain says of a person, without their name."""

    words: str  # its descriptions, such as "a plumber from Leeds"
    sentences: str


AreUnlike = Callable[[Description, Description], bool]


@dataclass(slots=True, eq=False)
class Referent:
    name: ProperName  # the fullest
    spellings: Counter[str]
    types: Counter[str]
    addresses: frozenset[str] = frozenset()
    gender: Pronoun = Pronoun.NONE
    descriptions: tuple[Description, ...] = ()
    acquaintances: tuple[frozenset[str], ...] = ()  # for each of its documents, the keys of the people named in full
    link: Identity | None = None  # a sure one
    suggestion: Identity | None = None  # a link that is not sure
    nil_score: float = 0  # how sure the model is that the KB lacks it
    is_confirmed_nil: bool = False
    checked_chain: int | None = None  # a person has set it apart from its document's other checked chains

    @classmethod
    def called(cls, name: ProperName) -> "Referent":
        addresses = frozenset(filter(None, [name.address]))
        return cls(name, Counter([name.spelling]), Counter([name.type]), addresses, name.parsed.gender)

    @property
    def type(self) -> str:
        return max(self.types, key=self.types.__getitem__)

    def alias_keys(self) -> set[str]:
        """Return the keys of the names that the model has linked to its entity."""
        return {"".join(words_of(spelling)) for spelling in self.spellings} if self.link else set()

    def absorb(self, other: "Referent") -> None:
        if other.name.is_full or not self.name.is_full:  # a guess about "Berg" says little of Ida Berg
            self.suggestion = _surest(self.suggestion, other.suggestion)
        self.name = max(self.name, other.name, key=fullness)
        self.spellings.update(other.spellings)
        self.types.update(other.types)
        if len(self.addresses) < _MOST_ADDRESSES and not other.addresses <= self.addresses:
            self.addresses |= other.addresses
        self.gender = self.gender or other.gender
        self.descriptions = (*self.descriptions, *other.descriptions)[:_KEPT]
        self.acquaintances = (*self.acquaintances, *other.acquaintances)[-_KEPT:]
        self.link = _surest(self.link, other.link)
        self.nil_score = min(self.nil_score, other.nil_score)
        self.is_confirmed_nil |= other.is_confirmed_nil
        self.checked_chain = other.checked_chain if self.checked_chain is None else self.checked_chain

    def shared_acquaintances(self, other: "Referent") -> int:
        """Return how many others are named both in a document of its own and in one of the other's."""
        pairs = (ours & theirs for ours in self.acquaintances for theirs in other.acquaintances)
        return max((len(shared - {self.name.key, other.name.key}) for shared in pairs), default=0)

    def contradicts(self, other: "Referent", are_unlike: AreUnlike) -> bool:
        """Tell whether two whose names fit are known to be different."""
        if (self.link and other.is_confirmed_nil) or (other.link and self.is_confirmed_nil):
            return True
        if None not in (self.checked_chain, other.checked_chain) and self.checked_chain != other.checked_chain:
            return True
        if PERSON not in (self.type, other.type) or self.addresses & other.addresses:
            return False
        if self.gender and other.gender and self.gender != other.gender:
            return True
        if PLACE in (self.type, other.type) and (self.gender or other.gender):
            return True
        if (ours := self._employers()) and (theirs := other._employers()):
            return ours.isdisjoint(theirs)
        if not (self.descriptions and other.descriptions) or self.shared_acquaintances(other):
            return False
        return all(are_unlike(own, their) for own in self.descriptions for their in other.descriptions)

    def shares_employer(self, other: "Referent") -> bool:
        return not self._employers().isdisjoint(other._employers())

    def _employers(self) -> set[str]:
        return set(map(_firm_of, self.addresses)) - PUBLIC_MAIL_HOSTS - {""}


def _firm_of(address: str) -> str:
    """Return "acme" for "ida@us.acme.co.uk"."""
    labels = address.rpartition("@")[2].split(".")[:-1]
    return next((label for label in reversed(labels) if label not in _IN_MANY_DOMAINS), "")


def _surest(*links: Identity | None) -> Identity | None:
    return max(filter(None, links), key=lambda link: link.score or 1, default=None)


def first_and_last(words: Iterable[str]) -> tuple[str, str]:
    """Return those of a name's words that are all letters. Both are empty if it has none."""
    spelt = [word for word in words if word.isalpha()] or [""]
    return spelt[0], spelt[-1]


def fullness(name: ProperName) -> tuple[bool, bool, int, bool, int]:
    """A sort key. "William T. Holm" is fuller than "William Holm", "Bill Holm", an address and "Bill"."""
    is_written_out, words = name.parsed.form != Form.ADDRESS, name.parsed.words
    return name.is_full, is_written_out, len(words), not name.spelling.isupper(), sum(map(len, words))


def is_same_name(one: ProperName, other: ProperName) -> bool:
    """Tell whether two full names can be one person's, or one thing's."""
    if not one.type == other.type == PERSON:
        return one.key == other.key
    if one.key == other.key:  # it has no spaces, so "Anna Berg" and "Ann Aberg" share it
        ours, theirs = ([len(word) for word in name.parsed.words] for name in (one, other))
        return ours == theirs or len(ours) != len(theirs)
    comparison = compare_names(one.parsed, other.parsed)
    return comparison.agrees_in_full and not comparison.other_gender


def is_short_for(short: ProperName, full: ProperName) -> bool:
    """Tell a person's first name, surname or address, or a thing's first word or initials."""
    if full.type != PERSON:
        return short.key in short_forms(full)
    comparison = compare_names(short.parsed, full.parsed)
    fits = comparison.agrees_in_part or (comparison.agrees_in_full and not comparison.says_more)
    return fits and not (comparison.other_gender or comparison.by_slip)


def short_forms(name: ProperName) -> set[str]:
    """Return the words by which a short name may lead to this one."""
    words = name.parsed.words
    if name.type == PERSON:
        first, last = first_and_last(words)
        handles = first[:1] + last, first + last[:1], last + first[:1], first + last
        return {*(word for word in words if len(word) > 1), *handles}
    initials = "".join(word[0] for word in name.spelling.split() if not word[0].islower() and word[0].isalnum())
    has_own_word = len(words) == 2 and name.type != PLACE  # "Mexico" is not "Mexico City"
    return {initials.lower(), "".join(word[0] for word in words), *words[:1] * has_own_word}
