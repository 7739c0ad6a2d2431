"""The name proper in a linked mention: "Obama" in "former President Obama, who spoke"."""

from bisect import bisect_right
from dataclasses import dataclass
from itertools import takewhile

from joint.inputs.batch import Inputs
from joint.kb.indexes.aliases import base_name, normalize
from joint.model.retrieval.wording import name_around, phrases_around
from joint.text.names import Form


@dataclass
class KnownAs:
    """What an entity goes by, as the alias table spells it."""

    words: list[str]  # of its name
    stated: set[str]  # its name and synonyms
    linked: set[str]  # aliases from links, which often hold a title too

    @classmethod
    def of(cls, name: str, aliases: list[str], counts: list[float]) -> "KnownAs":
        own, others = {normalize(name), normalize(base_name(name))}, set(map(normalize, aliases))
        words = list(map(normalize, base_name(name).split()))
        return cls(words, own, others) if counts else cls(words, own | others, set())


def find_anchor(
    head: int, first: int, last: int, is_name: bool, is_person: bool, known: KnownAs, inputs: Inputs
) -> tuple[int, int] | None:
    """In words: the longest phrase that the entity goes by. A misspelt name has its capitalised words."""
    if written := _address_or_inverted_name(head, first, last, inputs):
        return written
    # The detector may take an honorific for the head, or a sign such as a handle's "@", whose key is empty.
    before_a_name = inputs.language.honorifics | {""}
    head = next((word for word in range(head, last + 1) if inputs.keys[word] not in before_a_name), head)
    phrases = list(phrases_around(head, first, last, inputs))
    stated, match = _longest(phrases, known.stated), _longest(phrases, known.stated | known.linked)
    if not (is_name or (inputs.words[head][0].isupper() and inputs.keys[head] in known.words)):
        return match
    start, end = name_around(head, first, last, inputs)
    if is_person or inputs.keys[head] in known.words[:1]:
        start = next((word for word in range(start, head) if _may_start_name(inputs.keys[word], known)), head)
    if not is_person:
        return match or (start, end)
    if stated:
        return stated
    # A person's name may have a title before it, in the text and in the links alike.
    following = takewhile(lambda word: inputs.words[word][0].isupper(), range(head + 1, end + 1))
    end = match[1] if match else max(following, default=head)
    return start, end


def _address_or_inverted_name(head: int, first: int, last: int, inputs: Inputs) -> tuple[int, int] | None:
    """Such a name is whole, wherever the detector has put its head."""
    at = bisect_right(inputs.name_spans.numpy()[:, 0], head) - 1
    if at < 0 or inputs.names[at].form not in (Form.ADDRESS, Form.INVERTED):
        return None
    start, end = inputs.name_spans[at].tolist()
    return (start, end) if first <= start and head <= end <= last else None


def _longest(phrases: list[tuple[str, int, int, int]], names: set[str]) -> tuple[int, int] | None:
    spans = [(start, end) for text, start, end, _ in phrases if text in names]
    return max(spans, key=lambda span: span[1] - span[0], default=None)


def _may_start_name(word: str, known: KnownAs) -> bool:
    """A title or a greeting does not, and "Mike" does for "Michael"."""
    return bool(word) and (word in known.words or word[0] == known.words[0][:1])
