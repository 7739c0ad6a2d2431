"""The words of a mention that may be a name in the KB. Spans are of words, with the last included."""

from collections.abc import Iterator
from enum import IntEnum

from joint.inputs.batch import Inputs
from joint.lang import Language

_REACH = 7  # words on either side of the head
_SHORTEST_PLURAL = 4  # letters
_BRIDGE = 2  # words between those of a name, as in "Battle of the Bulge"
_ASIDES = "(", "[", ";"


class Wording(IntEnum):
    AS_WRITTEN = 0
    SINGULAR = 1
    SPELT_OUT = 2  # with the long form of an acronym that the text defines


def phrases_around(head: int, first: int, last: int, inputs: Inputs) -> Iterator[tuple[str, int, int, int]]:
    """The runs of words that hold the head, as the alias table spells them, with their spans and Wordings."""
    keys, keys_in_full, conjunctions = inputs.keys, inputs.keys_in_full, inputs.language.conjunctions
    if inputs.words[head] in ("@", "#") and head < last:  # the detector takes a handle's sign for its head
        head += 1
    starts = [start for start in range(max(first, head - _REACH), head + 1) if keys[start]]
    ends = [end for end in range(head, min(last, head + _REACH) + 1) if keys[end]]
    has_acronym = keys[first : last + 1] != keys_in_full[first : last + 1]
    has_conjunction = inputs.words[last].istitle() and not conjunctions.isdisjoint(inputs.words[first : last + 1])
    for end in ends:
        singulars = _singulars(keys[end], inputs.language) if end == head else ()
        for start in starts:
            before = "".join(keys[start:end])
            yield before + keys[end], start, end, Wording.AS_WRITTEN
            for singular in singulars:
                yield before + singular, start, end, Wording.SINGULAR
            if has_conjunction and (other := _with_other_conjunction(start, end, inputs)) != before + keys[end]:
                yield other, start, end, Wording.AS_WRITTEN
            if has_acronym and (long_form := "".join(keys_in_full[start : end + 1])) not in ("", before + keys[end]):
                yield long_form, start, end, Wording.SPELT_OUT


def _with_other_conjunction(start: int, end: int, inputs: Inputs) -> str:
    """Spell "Ernst and Young" as the alias table spells "Ernst & Young", and the other way round."""
    keys = inputs.keys[start : end + 1]
    for at in range(1, len(keys) - 1):
        if inputs.words[start + at] in inputs.language.conjunctions:
            keys[at] = "" if keys[at] else inputs.language.and_word
    return "".join(keys)


def _singulars(word: str, language: Language) -> list[str]:
    """Guesses. A wrong one is seldom a name, and the spelling index finds the irregular ones."""
    endings = language.plural_endings if len(word) >= _SHORTEST_PLURAL else ()
    return [word.removesuffix(plural) + singular for plural, singular in endings if word.endswith(plural)]


def phrase_around(head: int, first: int, last: int, inputs: Inputs) -> tuple[int, int]:
    """The mention with no article, and no clause or bracket after its head."""
    first, last = max(first, head - _REACH), min(last, head + _REACH)
    first += first < head and inputs.words[first].lower() in inputs.language.articles
    for word in range(head + 1, last + 1):
        if inputs.words[word] in _ASIDES or inputs.words[word] in inputs.language.relative_pronouns:
            return first, word - 1
    return first, last


def name_around(head: int, first: int, last: int, inputs: Inputs) -> tuple[int, int]:
    """The capitalised words that run on from a capitalised head; with any other head, all the words."""
    if not inputs.words[head][0].isupper():
        return first, last

    def furthest(words: range) -> int:
        reached = head
        for word in words:
            if _is_in_a_name(inputs.words[word]) and abs(word - reached) <= _BRIDGE + 1:
                reached = word
        return reached

    return furthest(range(head, first - 1, -1)), furthest(range(head, last + 1))


def _is_in_a_name(word: str) -> bool:
    return word[0].isupper() or word[0].isdigit() or word in ("+", "#")
