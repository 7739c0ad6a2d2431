"""The people and things of a story, and how each is put into words."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from random import Random

from joint import Document
from joint.lang import ENGLISH
from joint.lang.pronouns import Pronoun

_FORMS = ("he", "him", "his", "self", "is", "was", "has")
_DECLINED = {
    "he": "he him his himself is was has",
    "she": "she her her herself is was has",
    "it": "it it its itself is was has",
    "they": "they them their themselves are were have",
}
_IN_PERSON = {"i": "I", **{word: word for word in ("me", "my", "myself", "you", "your", "we", "us", "our")}}
_UNEXPECTED_PRONOUN = 0.12  # so that a name never settles the pronoun
_DESCRIBED = {"T": "thing", "V": "thing", "S": "things", "W": "things", "G": "people", "H": "people"}


@dataclass
class Names:
    first: dict[str, list[str]]  # by the pronoun that a text used for their bearer
    last: list[str]

    @classmethod
    def of(cls, documents: Iterable[Document]) -> "Names":
        first, last = defaultdict(set), set()
        for cluster in (cluster for document in documents for cluster in document.clusters()):
            pronouns = {ENGLISH.pronouns.get(mention.text.lower()) for mention in cluster} & {Pronoun.HE, Pronoun.SHE}
            for words in (mention.text.split() for mention in cluster if len(pronouns) == 1):
                is_full_name = len(words) == 2 and all(word.isalpha() and word.istitle() for word in words)
                if is_full_name and words[0].lower() not in (*ENGLISH.titles, "the"):
                    first["he" if Pronoun.HE in pronouns else "she"].add(words[0])
                    last.add(words[1])
        return cls({pronoun: sorted(names) for pronoun, names in first.items()}, sorted(last))


@dataclass
class Referent:
    type: str | None
    pronoun: str
    forms: dict[str, str] = field(default_factory=dict)  # `new` introduces it, and `again` refers back
    kind: str = "nominal"
    is_known: bool = False

    def say(self, form: str) -> tuple[str, str | None]:
        """The words, and their kind of mention; None if they are no mention, as a verb is."""
        if form in _FORMS:
            word = _DECLINED[self.pronoun].split()[_FORMS.index(form)]
            return word, "pronoun" if word in ENGLISH.pronouns else None
        if form in _IN_PERSON:
            return _IN_PERSON[form], "pronoun"
        if form in ("kin", "surname", "given", "initial", "noun"):
            return self.forms[form], None
        was_known, self.is_known = self.is_known, True
        words = self.forms["again" if was_known else "new"] if form in ("", "s") else self.forms[form]
        ending = "'" if self.pronoun == "they" and words.endswith("s") else "'s"
        return words + ending * (form == "s"), self.kind


@dataclass
class Cast:
    """A referent's letter tells its sort."""

    names: Names
    random: Random
    word: Callable[[str], str]  # from a rule's name
    referents: dict[str, Referent] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.one, self.other = self.random.sample(["he", "she"], 2)

    def __getitem__(self, letter: str) -> Referent:
        if letter not in self.referents:
            self.referents[letter] = self._new(letter)
        return self.referents[letter]

    def _new(self, letter: str) -> Referent:
        if letter in "ABCDPQ":
            usual = self.random.choice(["he", "she"])
            is_unexpected = self.random.random() < _UNEXPECTED_PRONOUN
            pronoun = self.random.choice(["he", "she", "they"]) if is_unexpected else usual
            is_described = letter in "PQ" and self.random.random() < 0.6
            return self._described("job", "person", pronoun) if is_described else self._person(usual, pronoun)
        if letter in "EFJKMNR":
            pronoun = self.other if letter == "F" else self.one
            if letter in "EFKMN" and self.random.random() < 0.3:
                return self._described("job" if letter in "KMN" else f"{pronoun}-noun", "person", pronoun)
            return self._person(pronoun, pronoun)
        if rule := _DESCRIBED.get(letter):
            return self._described(
                rule, "person" if rule == "people" else "object", "it" if rule == "thing" else "they"
            )
        if letter in "OU":
            return self._organisation()
        if letter == "L":
            return Referent("place", "it", dict.fromkeys(("new", "again"), self.word("place")), "name")
        return Referent("person" if letter == "I" else None, "they" if letter in "XY" else "it")

    def _person(self, usual: str, pronoun: str) -> Referent:
        first, last = self.random.choice(self.names.first[usual]), self.random.choice(self.names.last)
        full, titled = f"{first} {last}", f"{self.word(f'{pronoun}-title')} {last}"
        new, again = self.random.choice(
            [(first, first)] * 3 + [(full, first), (full, last), (full, last), (titled,) * 2]
        )
        handle = self.random.choice([first, first[0] + last, f"{first}.{last}", f"{first}_{last[0]}"]).lower()
        forms = {"new": new, "again": again, "first": first, "last": last, "full": full, "titled": titled}
        forms |= {
            "given": first,
            "surname": last,
            "initial": last[0],
            "kin": self.word(f"{pronoun}-kin"),
            "handle": handle,
        }
        forms |= {"label": self.random.choice([first, first, full, full, last.upper(), titled, handle])}
        forms |= {"listed": self.random.choice([full] * 5 + [f"{last}, {first}"])}
        return Referent("person", pronoun, forms, "name")

    def _described(self, rule: str, type: str, pronoun: str) -> Referent:
        noun = self.word(rule)
        indefinite = self.random.choice(["", "some ", "two "]) if rule in ("things", "people") else "a "
        indefinite = "an " if indefinite == "a " and noun[0] in "aeiou" else indefinite
        new = self.random.choice([indefinite, "the ", "the "]) + noun
        forms = {"new": new, "again": f"the {noun.split()[-1]}", "the": f"the {noun}", "noun": noun}
        if type == "person" and pronoun in self.names.first:  # a story may name them after all
            forms = self._person(pronoun, pronoun).forms | forms
        return Referent(type, pronoun, {"kin": self.word("they-kin")} | forms)

    def _organisation(self) -> Referent:
        if self.random.random() < 0.3:
            return self._described("body", "organization", "it")
        stem = self.random.choice(self.names.last)
        forms = {"new": self.random.choice([stem, *[f"{stem} {self.word('firm')}"] * 3]), "again": stem}
        return Referent("organization", "it", forms, "name")
