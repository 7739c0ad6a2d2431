"""The cues of SubRip and WebVTT files.

The libraries for these formats pass over a damaged cue in silence, or take WebVTT's notes for speech.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from pathlib import Path

from joint.document import check_length
from joint.errors import JointError, located
from joint.files import display_name, read_lines

_TIME = r"((?:\d{1,4}:)?\d\d?:\d\d?(?:[.,]\d{1,3})?)"
_TIMING = re.compile(rf"{_TIME}\s*-->\s*{_TIME}(?:\s.*)?")
_NO_CUE = re.compile(r"(?:WEBVTT|NOTE|STYLE|REGION)\b")
_STYLING = re.compile(r"(?i)<rt>[^<>]*|</?(?:[ibuc]|font|lang|ruby|rt)(?:[.\s][^<>]*)?>|</v>|<[\d:.]+>|\{\\[^{}]*\}")


@dataclass
class Cue:
    seconds: list[float]
    lines: list[str] = field(default_factory=list)  # with no markup but the tags of voices


def read_cues(path: str | Path) -> list[Cue]:
    cues: list[Cue] = []
    for is_filled, group in groupby(_lines(path), key=lambda row: bool(row[1])):
        block = list(group)
        has_timing = any("-->" in line for _, line in block)
        if not is_filled or (_NO_CUE.match(block[0][1]) and not has_timing):
            continue
        for at, (place, line) in enumerate(block):
            # A cue's number or name stands above its times.
            is_cue_name = (at == 0 or line.isdecimal()) and at + 1 < len(block) and "-->" in block[at + 1][1]
            if timing := _TIMING.fullmatch(line):
                cues.append(Cue([_seconds(timing[1]), _seconds(timing[2])]))
            elif "-->" in line and line[0].isdigit():
                raise JointError(f"{place}: expected times such as 00:01:02,500 --> 00:01:04,000")
            elif cues and not is_cue_name:
                cues[-1].lines.append(" ".join(_STYLING.sub("", line).split()))
    if not cues:
        raise JointError(f"{display_name(path)}: has no times such as 00:01:02,500 --> 00:01:04,000")
    return _unrolled(cues)


def _lines(path: str | Path) -> Iterator[tuple[str, str]]:
    length = 0
    for place, line in read_lines(path):
        with located(place):
            check_length(length := length + len(line) + 1)
        yield place, line.strip()


def _seconds(time: str) -> float:
    parts = reversed(time.replace(",", ".").split(":"))
    return round(sum(float(part) * 60**place for place, part in enumerate(parts)), 3)


def _unrolled(cues: list[Cue]) -> list[Cue]:
    """A rolling caption starts with the last lines of the one before. In other files, a repeat was said twice."""
    repeats = [0, *(_overlap(earlier.lines, later.lines) for earlier, later in pairwise(cues))]
    rolled = sum(0 < repeated < len(cue.lines) for cue, repeated in zip(cues, repeats, strict=True))
    if rolled < len(cues) / 5:
        return cues
    return [Cue(cue.seconds, cue.lines[repeated:]) for cue, repeated in zip(cues, repeats, strict=True)]


def _overlap(earlier: list[str], later: list[str]) -> int:
    """Return how many lines end the first and start the second. A screen holds at most four."""
    return max((count for count in range(1, 5) if count <= len(later) and earlier[-count:] == later[:count]), default=0)
