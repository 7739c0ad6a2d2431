"""The sets in `people/`: real mail, talk, hearings and novels, each with a table of its people."""

import gzip
import json
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from joint import Document, Mention
from joint.chains.alignment import head_of
from joint.formats.corpora import expand

NOVELS = ("novels/TheSignOfTheFour", "novels/WhereAngelsFearToTread")
SETS = ("mail", "mail-short-list", "talk", "talk-as-one", "hearings", *NOVELS)
_RESAMPLED_CHARACTERS = 5000  # a long document is resampled in pieces of this size


@dataclass
class Answer:
    """What a system said of one labelled mention."""

    piece: tuple[int, int]  # the document, and the piece of it
    form: str
    wanted: str | None  # None for an outsider
    got: str | None
    score: float | None

    @property
    def counts(self) -> tuple[bool, bool, bool]:
        """Whether it is a true positive, a false positive and a false negative."""
        is_right = self.wanted == self.got
        return bool(self.got) and is_right, bool(self.got) and not is_right, bool(self.wanted) and not is_right


def table_of(name: str) -> str:
    return f"people/{name}/entities.csv"


def read_people(name: str) -> list[dict[str, Any]]:
    with gzip.open(expand(f"$JOINT_DATA/people/{name}/gold.jsonl.gz"), "rt", encoding="utf-8") as lines:
        return list(map(json.loads, lines))


def answers(predicted: list[Document], gold: list[dict[str, Any]]) -> Iterator[Answer]:
    """A label is answered by the mention that is headed in it and overlaps it best, as in the sets' own scorer."""
    for number, (document, record) in enumerate(zip(predicted, gold, strict=True)):
        by_head = sorted(document.mentions, key=lambda mention: head_of(mention)[0])
        heads = [head_of(mention)[0] for mention in by_head]
        by_anchor = {mention.anchor: mention for mention in document.mentions}
        for label in record["mentions"]:
            start, end = label["start"], label["end"]
            options = [*by_head[bisect_left(heads, start) : bisect_left(heads, end)], by_anchor.get((start, end))]
            best = max(filter(None, options), key=lambda m: _overlap(m, start, end), default=Mention(start, end))
            piece = number, start // _RESAMPLED_CHARACTERS
            yield Answer(piece, label["form"], label["entity"], best.entity, best.score)


def _overlap(mention: Mention, start: int, end: int) -> float:
    return (min(mention.end, end) - max(mention.start, start)) / (max(mention.end, end) - min(mention.start, start))


def counts_by_piece(given: list[Answer]) -> np.ndarray:
    """[pieces, 3] true positives, false positives and false negatives."""
    pieces = {piece: number for number, piece in enumerate(dict.fromkeys(answer.piece for answer in given))}
    counts = np.zeros((len(pieces), 3), int)
    for answer in given:
        counts[pieces[answer.piece]] += answer.counts
    return counts
