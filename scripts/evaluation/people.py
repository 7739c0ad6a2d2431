"""The sets in `people/`: real mail, talk, hearings and novels, each with a table of its people."""

import gzip
import json
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from joint import Document, Mention
from joint.evaluation.bootstrap import measure
from joint.evaluation.calibration import Calibration
from joint.formats.corpora.sources import expand
from joint.votes.alignment import head_of
from joint.votes.voting import VOTES
from scripts.evaluation.strategies import DICTIONARY, JOINT, Outputs

NOVELS = ("novels/TheSignOfTheFour", "novels/WhereAngelsFearToTread")
SETS = ("mail", "mail-short-list", "talk", "talk-as-one", "hearings", *NOVELS)
HEADER = '| Set | Names | … best vote | … dictionary | "I" | "you" | "he", "she" | Outsiders linked | … best vote |'
HEADER += " Speakers | … best vote |\n" + "|---" * 11 + "|"
_FEWEST = 20  # mentions of a form, for it to get a score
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
        """Tell whether it is a true positive, a false positive and a false negative."""
        is_right = self.wanted == self.got
        return bool(self.got) and is_right, bool(self.got) and not is_right, bool(self.wanted) and not is_right


def table_of(name: str) -> str:
    return f"people/{name}/entities.csv"


def read_people(name: str) -> list[dict[str, Any]]:
    with gzip.open(expand(f"$JOINT_DATA/people/{name}/gold.jsonl.gz"), "rt", encoding="utf-8") as lines:
        return list(map(json.loads, lines))


def answers(predicted: list[Document], gold: list[dict[str, Any]]) -> Iterator[Answer]:
    for number, (document, record) in enumerate(zip(predicted, gold, strict=True)):
        for label, best in zip(record["mentions"], answering(document, record), strict=True):
            piece = number, label["start"] // _RESAMPLED_CHARACTERS
            yield Answer(piece, label["form"], label["entity"], best.entity, best.score)


def answering(document: Document, gold: dict[str, Any]) -> Iterator[Mention]:
    """A label is answered by the mention that is headed in it and overlaps it best, as in the sets' own scorer."""
    by_head = sorted(document.mentions, key=lambda mention: head_of(mention)[0])
    heads = [head_of(mention)[0] for mention in by_head]
    by_anchor = {mention.anchor: mention for mention in document.mentions}
    for label in gold["mentions"]:
        start, end = label["start"], label["end"]
        options = [*by_head[bisect_left(heads, start) : bisect_left(heads, end)], by_anchor.get((start, end))]
        yield max(filter(None, options), key=lambda m: _overlap(m, start, end), default=Mention(start, end))


def _overlap(mention: Mention, start: int, end: int) -> float:
    return (min(mention.end, end) - max(mention.start, start)) / (max(mention.end, end) - min(mention.start, start))


def share_of_speakers(predicted: list[Document], gold: list[dict[str, Any]]) -> float | None:
    """Return the share of the labelled quotations whose speaker's chain has the right link."""
    is_right = []
    for document, record in zip(predicted, gold, strict=True):
        entities = {mention.chain: mention.entity for mention in document.mentions}
        for label in record.get("speech", ()):
            quotes = (quote for quote in document.quotes if quote.start < label["end"] and label["start"] < quote.end)
            is_right.append(next((entities.get(quote.speaker) for quote in quotes), None) == label["entity"])
    return float(np.mean(is_right)) if is_right else None


def counts_by_piece(given: list[Answer]) -> np.ndarray:
    """[pieces, 3] true positives, false positives and false negatives."""
    pieces = {piece: number for number, piece in enumerate(dict.fromkeys(answer.piece for answer in given))}
    counts = np.zeros((len(pieces), 3), int)
    for answer in given:
        counts[pieces[answer.piece]] += answer.counts
    return counts


def calibration_error(given: list[Answer]) -> float:
    metric = Calibration()
    metric.update([(answer.score or 0, answer.got == answer.wanted) for answer in given if answer.got])
    return float(metric.compute()["error"])


def line(name: str, outputs: Outputs) -> str:
    """Return the set's line under HEADER. The best vote is that with the best F1 on all its mentions."""
    gold = read_people(name)
    by_system = {system: list(answers(output, gold)) for system, output in outputs.items()}

    def f1(system: str, form: str | None = None) -> float | None:
        counts = np.array([answer.counts for answer in by_system[system] if form in (None, answer.form)]).reshape(-1, 3)
        return float(measure(counts.sum(0), "f1")) if counts[:, ::2].sum() >= _FEWEST else None

    def outsiders_linked(system: str) -> float | None:
        is_linked = [bool(answer.got) for answer in by_system[system] if not answer.wanted]
        return float(np.mean(is_linked)) if is_linked else None

    vote = max(VOTES, key=lambda vote: f1(vote) or 0)
    scores = [f1(system, "name") for system in (JOINT, vote, DICTIONARY)]
    scores += [*(f1(JOINT, form) for form in ("I", "you", "he")), outsiders_linked(JOINT), outsiders_linked(vote)]
    scores += [share_of_speakers(outputs[system], gold) for system in (JOINT, vote)]
    return f"| {' | '.join([name, *('' if score is None else f'{100 * score:.1f}' for score in scores)])} |"
