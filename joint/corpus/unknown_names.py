"""The names that a KB lacks, grouped across documents into rows that it could take."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from joint.corpus.proper_names import proper_names, words_of
from joint.document import Document
from joint.kb.indexes.aliases import normalize
from joint.lang import LANGUAGES

COLUMNS = {"id": str, "name": str, "type": str, "aliases": str, "description": str, "mentions": int, "documents": int}

_NAME_FILLERS = {word for language in LANGUAGES for word in language.name_fillers}

Key = tuple[str, ...]


@dataclass(slots=True)
class _Name:
    spellings: Counter[str] = field(default_factory=Counter)
    types: Counter[str] = field(default_factory=Counter)
    documents: set[int] = field(default_factory=set)

    @property
    def type(self) -> str:
        return self.types.most_common(1)[0][0]

    def absorb(self, other: "_Name") -> None:
        self.spellings += other.spellings
        self.types += other.types
        self.documents |= other.documents


def unknown_rows(documents: Iterable[Document]) -> Iterator[tuple]:
    """The most often named first. A short name joins the one fuller name that fits it in its document, or in all."""
    names, known = defaultdict[Key, _Name](_Name), set[Key]()
    for number, document in enumerate(documents):
        own = defaultdict[Key, _Name](_Name)
        for spelling, type in proper_names(document):
            own[words_of(spelling)].absorb(_Name(Counter([spelling]), Counter([type]), {number}))
        linked = {words_of(mention.name) for mention in document.mentions if mention.entity and mention.name}
        for key, name in _grouped(own, linked).items():
            names[key].absorb(name)
        known |= linked
    groups = _grouped(names, known)
    for key, group in sorted(groups.items(), key=lambda item: (-item[1].spellings.total(), item[0])):
        spellings = [spelling for spelling, _ in group.spellings.most_common()]
        fullest = next(spelling for spelling in spellings if words_of(spelling) == key)
        aliases = {normalize(spelling): spelling for spelling in reversed(spellings)}
        listed = "|".join(reversed([alias for alias in aliases.values() if normalize(alias) != normalize(fullest)]))
        counts = group.spellings.total(), len(group.documents)
        yield new_id(fullest), fullest, group.type, listed, None, *counts


def new_id(name: str) -> str:
    """Make an id from a name. It has a prefix, so that `kb add` overwrites no row of the user's."""
    return "new:" + "-".join(words_of(name))


def _grouped(names: dict[Key, _Name], known: set[Key]) -> dict[Key, _Name]:
    """A short name that may as well be that of a `known` entity joins nothing."""
    groups: dict[Key, _Name] = {}
    bearers = defaultdict[Key, set[Key]](set)
    for key in known:
        for short in _short_forms(key, is_person=True):
            bearers[short].add(key)
    for key in sorted(names, key=len, reverse=True):
        name, (fuller, *rivals) = names[key], bearers.get(key) or [key]
        if fuller in groups and not rivals and _may_join(name, groups[fuller]):
            groups[fuller].absorb(name)
            continue
        groups[key] = name
        for short in _short_forms(key, name.type == "person"):
            bearers[short].add(key)
    return groups


def _short_forms(key: Key, is_person: bool) -> set[Key]:
    """Its first words, its initials and, of a person, the surname with or without the first name."""
    forms = {key[:length] for length in range(1, len(key))}
    if len(key) > 1 and is_person:
        forms |= {key[-1:], (key[0], key[-1]), (key[0][0], key[-1])}
    elif len(key) > 1:
        forms.add(("".join(word[0] for word in key if word not in _NAME_FILLERS),))
    return forms - {key}


def _may_join(short: _Name, full: _Name) -> bool:
    """A town is not the firm that is named after it, though a lone word's type is otherwise a weak guess."""
    return short.type == full.type or "place" not in (short.type, full.type)
