"""NIST's CTM, the output of speech recognisers: recording, channel, start, duration, word."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from joint.document import Document
from joint.errors import JointError
from joint.files import read_lines
from joint.formats.corpora.grid import WordJoiner

TIMES = "times"
"""The field of a document with each word's start and end, in seconds."""


def read(path: str | Path) -> Iterator[Document]:
    """A document for each recording, with its channels merged by time."""
    recordings = defaultdict[str, list[tuple[float, float, str]]](list)
    for place, line in read_lines(path):
        columns, is_title = line.split(), not recordings and not re.search(r"\s[\d.,]+\s+[\d.,]+(\s|$)", line)
        if columns and not columns[0].startswith(";;") and not is_title:
            if len(columns) < 5:
                raise JointError(f"{place}: expected a recording, a channel, a start, a duration and a word")
            start, duration = seconds(columns[2], place), seconds(columns[3], place)
            recordings[columns[0]].append((start, round(start + duration, 6), columns[4]))
    if not recordings:
        raise JointError(f"{path}:1: expected lines with a recording, a channel, a start, a duration and a word")
    for id, timed in recordings.items():
        joiner = WordJoiner()
        timed.sort(key=lambda word: word[0])
        for _, _, form in timed:
            joiner.add(form)
        yield Document(joiner.text, id, words=joiner.words, extra={TIMES: [[start, end] for start, end, _ in timed]})


def seconds(value: str, place: str) -> float:
    try:
        if 0 <= (time := float(value.replace(",", "."))) < math.inf:
            return time
    except ValueError:
        pass
    raise JointError(f"{place}: expected a time in seconds, not {value!r}")
