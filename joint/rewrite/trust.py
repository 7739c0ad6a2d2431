"""Which pronouns of a chain can be trusted to stand for its name.

One wrong join merges two chains, and every later pronoun of the second is still sure of its neighbours.
So a pronoun is only as sure as the least sure mention on the way back to the name.
"""

from collections.abc import Callable, Iterator
from itertools import groupby

import regex

from joint.document import Mention
from joint.lang import en
from joint.votes.alignment import head_of, kind_of

_CAPITALISED = regex.compile(r"\p{Lu}\w+")


def tied_to(source: Mention, chain: list[Mention], is_sure: Callable[[Mention], bool]) -> Iterator[Mention]:
    """The mentions that a run of sure ones joins to `source`, or to its like. Only the first run may look ahead.

    `chain` is in text order.
    """
    telling = _telling_words(source)
    for number, (are_sure, mentions) in enumerate(groupby(chain, is_sure)):
        run = list(mentions) if are_sure else []
        likes = (at for at, mention in enumerate(run) if mention is source or telling & _telling_words(mention))
        if (first := next(likes, None)) is not None:
            yield from run[first:] if number else run


def _telling_words(mention: Mention) -> set[str]:
    """The parts of a name, or the head of a description."""
    if (kind := kind_of(mention)) == "name":
        return {word.lower() for word in _CAPITALISED.findall(mention.text)} - {en.DEFINITE_ARTICLE, *en.TITLES}
    start, end = (offset - mention.start for offset in head_of(mention))
    return set() if kind == "pronoun" else {mention.text[start:end].lower()}
