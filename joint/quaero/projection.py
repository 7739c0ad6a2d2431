"""Carrying a reference from a manual transcript onto what a recogniser heard, through time."""

from bisect import bisect_left, bisect_right
from dataclasses import replace
from itertools import groupby
from statistics import median

import numpy as np
import regex
from rapidfuzz.distance import Levenshtein

from joint.document import Document, Mention, Span
from joint.errors import JointError
from joint.formats.corpora.ctm import TIMES
from joint.formats.taxonomy import types_of
from joint.quaero.slots import ACCEPTABLE, LOST

_ROUNDING = 1e-6


class Speech:
    """A document's spoken words: not its punctuation."""

    def __init__(self, document: Document) -> None:
        words = document.words or [match.span() for match in regex.finditer(r"\S+", document.text)]
        spellings = [regex.sub(r"[^\w%&$€£]", "", document.text[start:end].casefold()) for start, end in words]
        spoken = [index for index, spelling in enumerate(spellings) if spelling]
        self.spans: list[Span] = [words[index] for index in spoken]
        self.spellings = [spellings[index] for index in spoken]
        self.times = None
        if times := document.extra.get(TIMES):
            try:
                self.times = np.array(times, dtype=float).reshape(len(words), 2)[spoken]
            except (TypeError, ValueError):
                raise JointError(f"document {document.id}: `{TIMES}` needs a [start, end] for each word") from None


def word_errors(transcript: Document, recognised: Document) -> tuple[int, int]:
    """The edits from one to the other, ignoring case and punctuation, and the transcript's number of words."""
    said = Speech(transcript).spellings
    return Levenshtein.distance(said, Speech(recognised).spellings), len(said)


def project(reference: Document, recognised: Document, tolerance: float | None = None) -> Document:
    """The recognised text with a fuzzy reference on it. `tolerance` is in seconds; by default, the median word."""
    said, heard = Speech(reference), Speech(recognised)
    heard_times = heard.times
    if heard_times is None:  # text alone: a word lasts a second
        heard_times = np.arange(len(heard.spans))[:, None] + np.array([0.0, 1.0])
    is_timed = said.times is not None and heard.times is not None
    said_times = said.times if said.times is not None and is_timed else _aligned_times(said, heard, heard_times)
    if tolerance is None:
        tolerance = median(heard_times[:, 1] - heard_times[:, 0]) if heard.spans else 0
    starts, ends = [start for start, _ in said.spans], [end for _, end in said.spans]
    is_same_text = reference.text == recognised.text
    lost: list[dict[str, str | int]] = []
    heard_starts, heard_ends = np.maximum.accumulate(heard_times).T.tolist() if heard.spans else ([], [])

    def near(edges: list[float], time: float) -> range:
        return range(
            bisect_left(edges, time - tolerance - _ROUNDING), bisect_right(edges, time + tolerance + _ROUNDING)
        )

    def carried(item: Mention) -> Mention | None:
        first, last = bisect_right(ends, item.start), bisect_left(starts, item.end) - 1
        if first > last:  # punctuation alone was never said, so it lies between two words
            start = end = said_times[last, 1] if last >= 0 else 0
        else:
            start, end = said_times[first, 0], said_times[last, 1]
        during = range(bisect_right(heard_ends, start + _ROUNDING), bisect_left(heard_starts, end - _ROUNDING))
        if is_same_text:
            span = item.span
        elif during:
            first = min(during, key=lambda word: abs(heard_starts[word] - start))
            last = min(range(first, during.stop), key=lambda word: abs(heard_ends[word] - end))
            span = heard.spans[first][0], heard.spans[last][1]
        else:
            at = heard.spans[during.start][0] if during.start < len(heard.spans) else len(recognised.text)
            lost.extend({"type": type, "text": item.text, "at": at} for type in types_of(item))
            return None
        fuzzy = {
            "starts": [heard.spans[word][0] for word in near(heard_starts, start)],
            "ends": [heard.spans[word][1] for word in near(heard_ends, end)],
        }
        extra = item.extra | {ACCEPTABLE: fuzzy, "said": item.text}
        return replace(item, start=span[0], end=span[1], text="", head=None, anchor=None, extra=extra)

    mentions, components = (
        list(filter(None, map(carried, items))) for items in (reference.mentions, reference.components)
    )
    extra = recognised.extra | {LOST: lost}
    return replace(
        recognised, mentions=mentions, components=components, chains=[], layers=reference.layers, extra=extra
    )


def _aligned_times(said: Speech, heard: Speech, heard_times: np.ndarray) -> np.ndarray:
    """A word that was recognised has its match's time. Others share out that of what was heard in their place."""
    times = np.zeros((len(said.spans), 2))
    for is_equal, group in groupby(Levenshtein.opcodes(said.spellings, heard.spellings), lambda op: op.tag == "equal"):
        steps = list(group)
        ours, theirs = slice(steps[0].src_start, steps[-1].src_end), slice(steps[0].dest_start, steps[-1].dest_end)
        if is_equal or len(times[ours]) == len(heard_times[theirs]):
            times[ours] = heard_times[theirs]
        elif not len(heard_times[theirs]):  # nothing was heard, so these words take no time
            times[ours] = heard_times[theirs.start - 1, 1] if theirs.start else 0
        elif len(times[ours]):
            letters = np.cumsum([0, *map(len, said.spellings[ours])])
            edges = np.interp(
                letters, [0, letters[-1]], [heard_times[theirs.start, 0], heard_times[theirs.stop - 1, 1]]
            )
            times[ours] = np.stack([edges[:-1], edges[1:]], 1)
    return times
