"""The name that each mention is a part of, as the text writes it, and the region that the text puts with it."""

from bisect import bisect_left
from collections import defaultdict
from itertools import dropwhile
from typing import NamedTuple

import torch

from joint.document import KINDS
from joint.inputs.batch import Inputs
from joint.lang import Language
from joint.lang.names import other_forms
from joint.model.mentions.mention_encoder import Mentions
from joint.text.name_comparison import compare_names
from joint.text.names import Form, Name, parse_name
from joint.text.regions import Region, gazetteer, lies_in

_LONGEST_UNCASED = 3  # words
_BEARERS = 2  # uses of a full name, on either side
_AHEAD = 5  # words after a region, enough for a separator and another region
_STEM = 3  # letters
_ANY_TYPE = -1


class WrittenName(NamedTuple):
    """The whole name that a mention is a part of, and the regions said with it."""

    name: Name | None = None
    exceeds_mention: bool = False  # the mention is "Ida" in "Ida Berg"
    bearers: tuple[Name, ...] = ()  # for a single word, the full names with it in its document, the nearest first
    region_inside: frozenset[Region] = frozenset()  # "the Russian ministry"
    region_after: frozenset[Region] = frozenset()  # "Dayton, Ohio"


def written_names(mentions: Mentions, inputs: Inputs) -> list[WrittenName]:
    kind, has_types = mentions.kinds.argmax(1), mentions.types.shape[1] > 0
    type = mentions.types.argmax(1) if has_types else torch.zeros_like(kind)
    columns = mentions.spans, mentions.heads, kind, type, mentions.document, mentions.is_only_listed
    rows = torch.column_stack(columns).tolist()
    places = _names_by_word(inputs, [(first, last) for first, last, *_, is_only_listed in rows if not is_only_listed])

    written, full_names, documents = [], _FullNames(), inputs.document.tolist()
    for first, last, head, kind, type, document, is_only_listed in rows:
        start, end, name = places.get(head) or (first, last, None)
        if KINDS[kind] == "pronoun" and not name:
            written.append(WrittenName())
            continue
        if not name and KINDS[kind] == "name" and last - first < _LONGEST_UNCASED:
            name = parse_name(" ".join(inputs.words[first : last + 1]), inputs.language)
        inside = _region_inside(first, head, last, inputs)
        after = _region_after(start, end, inputs, documents) if name else frozenset()
        exceeds_mention = start < first or last < end
        written.append(WrittenName(name, exceeds_mention, (), inside, after))
        if name and name.is_full and (is_only_listed or not exceeds_mention):
            full_names.add(name, document, start, type if name.form == Form.PLAIN else _ANY_TYPE)
    for at, (own, (_, _, head, _, type, document, _)) in enumerate(zip(written, rows, strict=True)):
        if own.name and len(own.name.words) == 1:
            written[at] = own._replace(bearers=full_names.nearest(own.name, document, head, type))
    return written


def _names_by_word(inputs: Inputs, found: list[tuple[int, int]]) -> dict[int, tuple[int, int, Name]]:
    """A sentence's first word is capitalised in any case, so it is in a name only if a mention has it there."""
    longest_from: dict[int, int] = {}
    for first, last in found:
        longest_from.setdefault(first, last)
    places, starts_sentence = dict[int, tuple[int, int, Name]](), inputs.starts_sentence.tolist()
    for (start, end), name in zip(inputs.name_spans.tolist(), inputs.names, strict=True):
        is_left_out = longest_from.get(start, start) == start and start + 1 in longest_from
        if start < end and starts_sentence[start] and is_left_out and name.form in (Form.PLAIN, Form.CITED):
            start += 1
            name = parse_name(" ".join(inputs.words[start : end + 1]), inputs.language)._replace(form=name.form)
        places |= dict.fromkeys(range(start, end + 1), (start, end, name))
    return places


def _region_inside(first: int, head: int, last: int, inputs: Inputs) -> frozenset[Region]:
    """Return the region that qualifies the head: one before it, or else one after "of" or "in"."""
    words, regions = inputs.words, gazetteer()
    for start in range(first, head):
        found, length = regions.at(words, start)
        if found and start + length <= head:
            return frozenset(found)
    for start in range(head + 2, last + 1):
        if words[start - 1] in inputs.language.locating_prepositions and (found := regions.at(words, start)[0]):
            return frozenset(found)
    return frozenset()


def _region_after(start: int, end: int, inputs: Inputs, documents: list[int]) -> frozenset[Region]:
    """Return the region that follows a name and says where it is. One that starts the next item of a list does not."""
    words, regions, first = inputs.words, gazetteer(), end + 2
    if first >= len(words) or words[end + 1] not in (",", "(") or documents[first] != documents[end]:
        return frozenset()
    in_full, length = regions.at(words, first)
    said = in_full or regions.abbreviated(words[first])
    if not said or regions.at(words, start)[1] > end - start:  # the name is a region too
        return frozenset()
    is_adjective = any(words[first] in region.adjectives and words[first] != region.name for region in said)
    after = first + max(length, 1)
    following = [
        word for at, word in enumerate(words[after : after + _AHEAD], after) if documents[at] == documents[end]
    ]
    return frozenset(() if is_adjective or _goes_on(said, following, inputs.language) else said)


def _goes_on(said: list[Region], following: list[str], language: Language) -> bool:
    """Whether a region is an owner, or the first of several: "Chile's envoy", "Chile, Peru and Cuba"."""
    if following[:1] and following[0] in language.possessive_endings:
        return True
    rest = list(dropwhile(lambda word: word == "," or word in language.conjunctions, following))
    others = gazetteer().at(rest, 0)[0] if 0 < len(rest) < len(following) else []
    return bool(others) and not lies_in(others, said)  # "Ohio, United States" is one place


class _FullNames:
    """Where each document uses its names of several words."""

    def __init__(self) -> None:
        self.uses = defaultdict[tuple[int, str], list[tuple[int, Name, int]]](list)  # by a word, or a first name's stem
        self.bearers: dict[tuple[int, Name, int], list[tuple[int, Name]]] = {}

    def add(self, name: Name, document: int, word: int, type: int) -> None:
        for key in {*name.words, name.words[0][:_STEM]}:
            self.uses[document, key].append((word, name, type))

    def nearest(self, part: Name, document: int, word: int, type: int) -> tuple[Name, ...]:
        if (document, part, type) not in self.bearers:
            self.bearers[document, part, type] = self._uses_of_bearers(part, document, type)
        uses = self.bearers[document, part, type]
        at = bisect_left(uses, word, key=lambda use: use[0])
        near = uses[max(at - _BEARERS, 0) : at + _BEARERS]
        # A name is introduced before it is shortened, so a use before it counts as nearer.
        return tuple(name for _, name in sorted(near, key=lambda use: max(word - use[0], 4 * (use[0] - word))))

    def _uses_of_bearers(self, part: Name, document: int, type: int) -> list[tuple[int, Name]]:
        [word] = part.words
        keys = {word, word[:_STEM], *other_forms(word)}
        uses = {
            at: name
            for key in keys
            for at, name, own_type in self.uses.get((document, key), ())
            if own_type in (type, _ANY_TYPE) and _is_part_of(part, name)
        }
        return sorted(uses.items())


def _is_part_of(part: Name, name: Name) -> bool:
    comparison = compare_names(part, name)
    return comparison.agrees_in_part and not (comparison.by_slip or comparison.other_gender)
