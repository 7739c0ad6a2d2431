"""Agreement between two annotations. Cohen's κ depends on what counts as a markable, so it comes three ways."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping
from itertools import pairwise
from typing import Any

from joint.quaero.annotation import Annotation
from joint.quaero.pairing import exact_matches, overlapping

Labelling = Mapping[Hashable, tuple[str, ...]]


def agreement(first: Annotation, second: Annotation) -> dict[str, Any]:
    cuts = {edge for side in (first, second) for slot in side.slots for edge in (slot.start, slot.end)}
    words = sorted({*first.word_starts, *second.word_starts, *cuts} - {first.size})
    sentences = sorted({bisect_left(words, at) for at in (*first.sentence_starts, *second.sentence_starts, first.size)})

    def spans(side: Annotation) -> list[tuple[range, str]]:
        return [(range(bisect_left(words, s.start), bisect_left(words, s.end)), s.type) for s in side.slots]

    marked = [_labelling(spans(side)) for side in (first, second)]
    covered = [_labelling((word, type) for span, type in spans(side) for word in span) for side in (first, second)]
    either = {span for side in (first, second) for span, _ in spans(side)}
    crossing = sum(bisect_left(sentences, span.start + 1) < bisect_left(sentences, span.stop) for span in either)
    ngrams = sum((end - start) * (end - start + 1) // 2 for start, end in pairwise(sentences)) + crossing
    markables = {"marked_spans": (marked, len(either)), "words": (covered, len(words)), "ngrams": (marked, ngrams)}
    total = len(first.slots) + len(second.slots)
    return {
        "f": 2 * len(exact_matches(overlapping(first.slots, second.slots), str)) / total if total else None,
        "kappa": {name: _kappa(sides[0], sides[1], count) for name, (sides, count) in markables.items()},
        "markables": {name: count for name, (_, count) in markables.items()},
    }


def _labelling(typed: Iterable[tuple[Hashable, str]]) -> Labelling:
    """A markable's label is all its types together."""
    types = defaultdict(list)
    for markable, type in typed:
        types[markable].append(type)
    return {markable: tuple(sorted(found)) for markable, found in types.items()}


def _kappa(first: Labelling, second: Labelling, count: int) -> float | None:
    """What a side leaves out has the empty label. None if chance alone would agree on everything."""
    agreed = count - sum(first.get(markable) != second.get(markable) for markable in {*first, *second})
    ours, theirs = (Counter(side.values()) + Counter({(): count - len(side)}) for side in (first, second))
    by_chance = sum(ours[label] * theirs[label] for label in ours)
    return (agreed * count - by_chance) / (count**2 - by_chance) if count**2 > by_chance else None
