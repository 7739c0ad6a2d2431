"""Spans that the KB proposes: its names, wherever the text spells them.

The detector knows noun phrases. It misses names in signatures, headers and lists, and a user wants those too.
"""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from joint.inputs.batch import Inputs, Shape
from joint.inputs.spans import span_key
from joint.kb.indexes.aliases import Source
from joint.kb.indexes.spelling import Spellings
from joint.kb.store import EntityStore
from joint.model.mentions.mention_encoder import Mentions
from joint.model.retrieval.candidates import Links
from joint.ragged import Groups, find, where_true
from joint.text.name_comparison import SHORTEST_CLIPPING
from joint.text.names import Form

_LONGEST = 10  # words, with punctuation
_BLOCK = 10_000  # words, which bounds the memory for a long document
_STATED = Source.NAME | Source.BASE_NAME | Source.ALIAS


@dataclass
class Listed:
    """The spans that spell a name in the KB. They are in text order, and never overlap."""

    spans: Tensor  # [spans, 2]
    is_wanted: Tensor  # [spans] a whole name of a table's, which is weighed even where a mention speaks for it

    @classmethod
    def nothing(cls, inputs: Inputs) -> "Listed":
        return cls(inputs.given_spans[:0], inputs.is_content[:0])

    def unspoken(self, read: Mentions, is_mention: Tensor) -> Tensor:
        """[read] those of its spans that are to be weighed beside the mentions."""
        listed = find(span_key(read.spans), span_key(self.spans))
        spoken_for = _spoken_for(self.spans, read)
        is_spoken_for = Groups(spoken_for + 1, len(self.spans) + 1).sum(is_mention.long())[1:] > 0
        return F.pad(self.is_wanted | ~is_spoken_for, (0, 1))[listed] & ~is_mention  # the padding is for -1


def listed_spans(inputs: Inputs, store: EntityStore) -> Listed:
    """The longest names, from left to right; and capitalised words of names, such as a first name.

    An encyclopedia lists nearly every word, so there a span must be written like a name.
    """
    is_searched = inputs.finds_mentions[inputs.document]
    is_capitalised = is_searched & inputs.is_capitalised & inputs.is_content
    if store.link == "all":
        may_start = may_end = is_searched
        may_stand_alone = is_searched & inputs.is_content
    else:
        may_start, may_end = is_capitalised, inputs.is_capitalised | (inputs.shape == Shape.NUMBER)
        may_stand_alone = is_capitalised & ~inputs.starts_sentence
    # The sentence rules know "St.", and not "ST.".
    follows_abbreviation = (inputs.shape == Shape.CAPITALS).roll(2) & inputs.continues_line
    breaks = inputs.starts_sentence & ~follows_abbreviation
    flags = torch.stack([may_start, may_end, may_stand_alone, is_capitalised, breaks]).tolist()
    may_start, may_end, may_stand_alone, is_capitalised, breaks = flags

    last_word: dict[int, int] = {}
    starts = [word for word, key in enumerate(inputs.keys) if key and may_start[word]]
    for block in range(0, len(starts), _BLOCK):
        last_word |= _longest_names(inputs.keys, starts[block : block + _BLOCK], may_end, breaks, store)
    if store.link == "all":
        last_word = _with_written_names(last_word, inputs, is_searched)
    wanted = set(last_word) if store.link == "all" else set()
    capitalised = [word for word, flag in enumerate(is_capitalised) if flag and word not in last_word]
    is_part = store.has_words(Spellings.of([inputs.spelt[word] for word in capitalised]))
    last_word |= {word: word for word, flag in zip(capitalised, is_part, strict=True) if flag}

    if store.link == "all":
        last_word = {word: word for word in _short_forms(capitalised, inputs)} | last_word

    spans, free_from = [], 0
    for first, last in sorted(last_word.items()):
        if first >= free_from and (first < last or may_stand_alone[first]):
            spans.append((first, last))
            free_from = last + 1
    table = inputs.given_spans.new_tensor([(first, last, first in wanted) for first, last in spans]).view(-1, 3)
    return Listed(table[:, :2], table[:, 2] > 0)


def _with_written_names(last_word: dict[int, int], inputs: Inputs, is_searched: Tensor) -> dict[int, int]:
    """An address or an inverted name may be a row's without spelling it, and the detector cuts both up."""
    rows = torch.column_stack([inputs.name_spans, is_searched[inputs.name_spans[:, 0]]]).tolist()
    written = {
        first: last
        for (first, last, is_wanted), name in zip(rows, inputs.names, strict=True)
        if is_wanted and name.form in (Form.INVERTED, Form.ADDRESS)
    }
    taken = {word for first, last in written.items() for word in range(first, last + 1)}
    return {first: last for first, last in last_word.items() if taken.isdisjoint(range(first, last + 1))} | written


def _short_forms(words: list[int], inputs: Inputs) -> list[int]:
    """Return those that clip the first name of someone whom their document names in full, as "Ant" does "Antonia"."""
    document = inputs.document.tolist()
    named = zip(inputs.name_spans[:, 0].tolist(), inputs.names, strict=True)
    first_names = {(document[first], name.words[0]) for first, name in named if name.is_full}
    clipped = {(own, name[:size]) for own, name in first_names for size in range(SHORTEST_CLIPPING, len(name))}
    written = set(inputs.name_spans[inputs.name_spans.diff()[:, 0] == 0, 0].tolist())
    return [word for word in words if word in written and (document[word], inputs.keys[word]) in clipped]


def staying(mentions: Mentions, links: Links, threshold: float) -> Tensor:
    """A mask of the mentions. A listed span stays if it names something, unless a mention around it names that too.

    Then the mentions that cross it go.
    """
    names_something = 1 - links.nil.exp() >= threshold
    is_taken = mentions.is_only_listed & names_something & ~_is_repeated(mentions, links.top().row, names_something)
    return is_taken | ~(mentions.is_only_listed | _crosses(mentions.spans, mentions.spans[is_taken]))


def _is_repeated(mentions: Mentions, entity: Tensor, names_something: Tensor) -> Tensor:
    """[mentions] the listed spans that lie in a found mention with the same entity."""
    listed = where_true(mentions.is_only_listed)
    inside = _spoken_for(mentions.spans[listed], mentions)
    outer = where_true((inside >= 0) & ~mentions.is_only_listed & names_something)
    inner = listed[inside[outer]]
    return Groups(inner, len(mentions)).sum((entity[outer] == entity[inner]).long()) > 0


def _crosses(spans: Tensor, taken: Tensor) -> Tensor:
    """[spans] those that overlap a taken one, with neither inside the other."""
    first, last = spans.T
    start, end = _latest_span(taken, last)[1].T
    enters = (first < start) & (last < end)
    start, end = _latest_span(taken, first)[1].T
    leaves = (start < first) & (first <= end) & (end < last)
    return enters | leaves


def _spoken_for(spans: Tensor, mentions: Mentions) -> Tensor:
    """[mentions] the span that lies in each and holds its head, so that the mention looks it up; or -1."""
    index, span = _latest_span(spans, mentions.heads)
    (start, end), (first, last) = span.T, mentions.spans.T
    return index.masked_fill((end < mentions.heads) | (start < first) | (last < end), -1)


def _latest_span(spans: Tensor, words: Tensor) -> tuple[Tensor, Tensor]:
    """For each word, the last span to start at it or before: its index and its bounds, or -1."""
    index = torch.searchsorted(spans[:, 0].contiguous(), words.contiguous(), right=True) - 1
    return index, F.pad(spans, (0, 0, 0, 1), value=-1)[index]


def _longest_names(
    keys: list[str], starts: list[int], may_end: list[bool], breaks: list[bool], store: EntityStore
) -> dict[int, int]:
    """Return a table from the first word of each longest name to its last."""
    phrases, places = [], []
    for first in starts:
        phrase = ""
        for last in range(first, min(first + _LONGEST, len(keys))):
            if breaks[last] and last > first:
                break
            phrase += keys[last]
            if keys[last] and may_end[last]:
                phrases.append(phrase)
                places.append((first, last))
    found, entries = store.lookup(phrases, 1)
    is_stated = (entries["source"] & _STATED.value) > 0
    return dict(places[phrase] for phrase in np.sort(found[is_stated]).tolist())
