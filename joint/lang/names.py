"""The parts of people's names, which stay the same in a text of any language."""

from functools import cache

from nicknames import NickNamer

PARTICLE_PATTERN = r"(?:de|da|del|den|der|di|dos|du|la|le|van|von|al|bin)"
SAINT_PATTERN = r"St"
POSSESSIVE_PATTERN = r"['’]s\b"
CLITIC_PATTERN = r"s|ll|d|m|ve"
"""After an apostrophe, these are no part of a name, as "Neill" is."""
GENERATIONS = {"sr": "1", "jr": "2", "ii": "2", "iii": "3", "iv": "4"}
"""They must agree, as numbers must."""
DEGREES = frozenset({"phd", "md", "mba", "msc", "esq"})
PUBLIC_MAIL_HOSTS = frozenset(
    """aol comcast earthlink fastmail free gmail gmx googlemail hotmail icloud laposte live me msn orange outlook proton
    protonmail sfr wanadoo web yahoo yandex""".split()  # noqa: SIM905
)
"""An address at one of these says nothing of where its owner works."""


@cache
def _other_forms() -> dict[str, frozenset[str]]:
    lexicon = NickNamer()
    names = {*lexicon.nickname_lookup, *lexicon.canonical_lookup}
    return {name: frozenset(lexicon.nicknames_of(name) | lexicon.canonicals_of(name)) for name in names}


def is_first_name(word: str) -> bool:
    return word in _other_forms()


def other_forms(first_name: str) -> frozenset[str]:
    """Return its nicknames, and the names that it is short for."""
    return _other_forms().get(first_name, frozenset())
