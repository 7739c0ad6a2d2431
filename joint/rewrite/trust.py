"""Which pronouns of a chain can be trusted to stand for its name.

One wrong join merges two chains, and every later pronoun of the second is still sure of its neighbours.
So a pronoun is only as sure as the least sure mention on the way back to the name.
"""

from collections.abc import Callable, Iterator
from itertools import groupby

import regex

from joint.document import Mention
from joint.lang import Language
from joint.votes.alignment import head_of, kind_of

_CAPITALISED = regex.compile(r"\p{Lu}\w+")


def tied_to(
    source: Mention, chain: list[Mention], is_sure: Callable[[Mention], bool], language: Language
) -> Iterator[Mention]:
    """The mentions that a run of sure ones joins to `source`, or to its like. Only the first run may look ahead.

    `chain` is in text order.
    """
    telling = _telling_words(source, language)
    for number, (are_sure, mentions) in enumerate(groupby(chain, is_sure)):
        run = list(mentions) if are_sure else []
        likes = (at for at, own in enumerate(run) if own is source or telling & _telling_words(own, language))
        if (first := next(likes, None)) is not None:
            yield from run[first:] if number else run


def _telling_words(mention: Mention, language: Language) -> set[str]:
    """The parts of a name, or the head of a description."""
    if (kind := kind_of(mention, language)) == "name":
        return {word.lower() for word in _CAPITALISED.findall(mention.text)} - {*language.articles, *language.titles}
    start, end = (offset - mention.start for offset in head_of(mention, language))
    return set() if kind == "pronoun" else {mention.text[start:end].lower()}
