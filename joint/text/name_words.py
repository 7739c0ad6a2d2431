"""English words in names and around them: first names with their short forms, jobs, and words that are no names."""

from functools import cache

import regex
from nicknames import NickNamer

from joint.text.pronouns import PRONOUNS


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


OPENERS = frozenset(PRONOUNS) | _words(
    """the a an this that these those hi hello hey dear thanks thank regards best cheers sincerely love please sorry yes
    no yeah okay ok oh well so and but or if when while as because although however also then now here there what who
    why how where which in on at to from for with by of about after before since until is are was were do does did has
    have had can could would should shall must let not good morning afternoon evening happy birthday
    congratulations welcome kind warm many"""
)
"""Words that get a capital from their place in a sentence or a greeting."""
JOBS = _words(
    """administrator analyst architect assistant ceo cfo chair chairman consultant coordinator cto director engineer
    executive lead manager minister officer owner president representative secretary specialist vp"""
)
DEGREES = _words("phd md mba msc esq")
LEGAL_FORMS = _words("inc ltd llc plc gmbh corp co ag sa")
CALENDAR = regex.compile(
    r"""(?ix) (?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?s? | q[1-4] | h[12] | fy\d*
    | jan(?:uary)? | feb(?:ruary)? | mar(?:ch)? | apr(?:il)? | may | june? | july? | aug(?:ust)? | sep(?:t|tember)?
    | oct(?:ober)? | (?:nov|dec)(?:ember)? | today | tomorrow | yesterday | [ap]m | utc | gmt | \d+"""
)


@cache
def _other_forms() -> dict[str, frozenset[str]]:
    lexicon = NickNamer()
    names = {*lexicon.nickname_lookup, *lexicon.canonical_lookup}
    return {name: frozenset(lexicon.nicknames_of(name) | lexicon.canonicals_of(name)) for name in names}


def is_first_name(word: str) -> bool:
    return word in _other_forms()


def other_forms(first_name: str) -> frozenset[str]:
    """Return its nicknames, and the names that it is short for. All are in lower case."""
    return _other_forms().get(first_name, frozenset())
