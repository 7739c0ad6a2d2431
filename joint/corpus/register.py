"""Grouping referents by their names. It serves one chain, one document and a whole collection alike."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from joint.corpus.proper_names import PERSON, PLACE, ProperName
from joint.corpus.referents import (
    AreUnlike,
    Referent,
    first_and_last,
    fullness,
    is_same_name,
    is_short_for,
    short_forms,
)
from joint.lang.names import other_forms
from joint.text.names import Form

_MOST_COMPARED = 100  # of those who share a key, so that the time stays linear
_STEM = 3  # letters of a first name, which its clippings share


class Register:
    """Each of its `entries` is the sum of the referents that were found to be one."""

    def __init__(self, are_unlike: AreUnlike = lambda one, other: False) -> None:
        """By default no descriptions are unlike: one document may describe one person in very different ways."""
        self.entries: list[Referent] = []
        self._are_unlike = are_unlike
        self._by_entity: dict[str, Referent] = {}
        # Dictionaries, as sets that keep their order.
        self._by_name = defaultdict[str, dict[Referent, None]](dict)
        self._by_short_form = defaultdict[str, dict[Referent, None]](dict)

    def enter(self, referent: Referent, entry: Referent | None = None) -> Referent:
        """Add it to an entry, or else as a new one. A linked one goes to its entity's."""
        if referent.link and not entry:
            entry = self._by_entity.get(referent.link.id)
        if entry:
            entry.absorb(referent)
        else:
            self.entries.append(entry := replace(referent, spellings=+referent.spellings, types=+referent.types))
        if entry.link:
            self._by_entity[entry.link.id] = entry
        for key in (*referent.addresses, *_keys(referent.name), *referent.alias_keys()):
            self._by_name[key][entry] = None
        for form in short_forms(referent.name) if referent.name.is_full else ():
            self._by_short_form[form][entry] = None
        return entry

    def with_address_of(self, referent: Referent) -> list[Referent]:
        """A mailbox that several people share does not make them one."""
        found = self._looked_up(self._by_name, list(referent.addresses))
        return [entry for entry in found if _have_one_owner(referent, entry)]

    def with_name_of(self, referent: Referent) -> list[Referent]:
        name = referent.name
        found = self._looked_up(self._by_name, list(_keys(name, with_nicknames=True)))
        named = (entry for entry in found if is_same_name(name, entry.name) or _is_alias(name, entry))
        return self._uncontradicted(referent, named)

    def bearers_of(self, short: Referent) -> list[Referent]:
        """Return those with a full name that it may be short for."""
        words = [word for word in short.name.parsed.words if len(word) > 1]
        forms = [*words, *(form for word in words[:1] if short.type == PERSON for form in sorted(other_forms(word)))]
        found = self._looked_up(self._by_short_form, forms)
        # A town is not the firm that is named after it, though a lone word's type is otherwise a weak guess.
        typed = (entry for entry in found if entry.type == short.type or PLACE not in (entry.type, short.type))
        return self._uncontradicted(short, (entry for entry in typed if is_short_for(short.name, entry.name)))

    def _looked_up(self, index: dict[str, dict[Referent, None]], keys: list[str]) -> list[Referent]:
        return list(dict.fromkeys(entry for key in keys for entry in islice(index.get(key, ()), _MOST_COMPARED)))

    def _uncontradicted(self, referent: Referent, entries: Iterator[Referent]) -> list[Referent]:
        return [entry for entry in entries if not entry.contradicts(referent, self._are_unlike)]


def _keys(name: ProperName, with_nicknames: bool = False) -> Iterator[str]:
    yield name.key
    if name.type == PERSON and name.is_full:
        first, last = first_and_last(word for word in name.parsed.words if len(word) > 1)
        for form in (first, *sorted(other_forms(first) if with_nicknames else ())):
            yield f"{form[:_STEM]} {last}"


def _is_alias(name: ProperName, entry: Referent) -> bool:
    """That the model has linked one "Ida" says nothing of another."""
    return (name.is_full or name.type != PERSON) and name.key in entry.alias_keys()


def _have_one_owner(referent: Referent, entry: Referent) -> bool:
    """Tell whether two who use one address are one person."""
    ours, theirs = referent.name, entry.name
    if Form.ADDRESS in (ours.parsed.form, theirs.parsed.form) or is_same_name(ours, theirs):
        return True
    if referent.gender and entry.gender and referent.gender != entry.gender:
        return False
    mailboxes = " ".join(address.partition("@")[0] for address in referent.addresses)
    is_personal = any(len(word) > 1 and word in mailboxes for word in (*ours.parsed.words, *theirs.parsed.words))
    if ours.is_full and theirs.is_full:
        return is_personal and any(len(word) > 1 and word in theirs.parsed.words for word in ours.parsed.words)
    return is_personal or is_short_for(*sorted((ours, theirs), key=fullness))
