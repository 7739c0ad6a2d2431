"""SubRip and WebVTT. Cues run on as prose, and each change of speaker starts a line, as in a transcript."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from joint.document import Document, check_length
from joint.errors import JointError, located
from joint.files import display_name, read_lines
from joint.text.line_labels import find_label

CUES = "cues"
"""The field of a document with each cue's offsets, seconds and speaker."""
_TIME = r"((?:\d{1,4}:)?\d\d?:\d\d?(?:[.,]\d{1,3})?)"
_TIMING = re.compile(rf"{_TIME}\s*-->\s*{_TIME}(?:\s.*)?")
_NO_CUE = re.compile(r"(?:WEBVTT|NOTE|STYLE|REGION)\b")
_VOICE = re.compile(r"<v(?:\.[\w.-]+)?\s+([^<>]+)>")
_STYLING = re.compile(r"(?i)</?(?:[ibucv]|font|lang|ruby|rt)(?:[.\s][^<>]*)?>|<[\d:.]+>|\{\\[^{}]*\}")
_NEW_TURN = re.compile(r"(?:>>|[-–—](?!\d))\s*")
_BRACKETED = re.compile(r"\[([A-Z][\w.'’-]*(?: [A-Z\d][\w.'’-]*){0,3})\](?::\s*|\s+(?=\S))")
_SOUNDS = frozenset({"music", "applause", "laughter", "laughs", "silence", "inaudible", "crosstalk"})


@dataclass
class _Cue:
    seconds: list[float]
    lines: list[str] = field(default_factory=list)


def read(path: str | Path) -> Iterator[Document]:
    pieces, cues, length = list[str](), list[dict](), 0
    speaker = None
    for cue in _cues(path):
        for number, (name, opens_turn, words) in enumerate(_utterances(cue.lines)):
            gap = " " * bool(pieces)
            if opens_turn and (name != speaker or not name):
                speaker, gap = name, "\n\n" * bool(pieces) + (f"{name}: " if name else "")
            pieces += gap, words
            start, length = length + len(gap), length + len(gap) + len(words)
            if not number or gap != " ":
                cues.append({"start": start, "end": length, "seconds": cue.seconds, "speaker": speaker})
            cues[-1]["end"] = length
    with located(display_name(path)):
        yield Document("".join(pieces), id=str(path), extra={CUES: cues})


def _cues(path: str | Path) -> list[_Cue]:
    cues: list[_Cue] = []
    for is_filled, group in groupby(_lines(path), key=lambda row: bool(row[1])):
        block = list(group)
        has_timing = any("-->" in line for _, line in block)
        if not is_filled or (_NO_CUE.match(block[0][1]) and not has_timing):
            continue
        for at, (place, line) in enumerate(block):
            # A cue's number or name stands above its times.
            is_cue_name = (at == 0 or line.isdecimal()) and at + 1 < len(block) and "-->" in block[at + 1][1]
            if timing := _TIMING.fullmatch(line):
                cues.append(_Cue([_seconds(timing[1]), _seconds(timing[2])]))
            elif "-->" in line and line[0].isdigit():
                raise JointError(f"{place}: expected times such as 00:01:02,500 --> 00:01:04,000")
            elif cues and not is_cue_name:
                cues[-1].lines.append(line)
    if not cues:
        raise JointError(f"{display_name(path)}: has no times such as 00:01:02,500 --> 00:01:04,000")
    return cues


def _lines(path: str | Path) -> Iterator[tuple[str, str]]:
    length = 0
    for place, line in read_lines(path):
        with located(place):
            check_length(length := length + len(line) + 1)
        yield place, line.strip()


def _seconds(time: str) -> float:
    parts = reversed(time.replace(",", ".").split(":"))
    return round(sum(float(part) * 60**place for place, part in enumerate(parts)), 3)


def _utterances(lines: list[str]) -> Iterator[tuple[str | None, bool, str]]:
    """A speaker's name if there is one, whether a turn opens, and the words."""
    name, opens_turn = None, False
    for line in lines:
        for at, piece in enumerate(_VOICE.split(line)):
            words = " ".join(html.unescape(_STYLING.sub("", piece)).split())
            if at % 2:
                name, opens_turn = words, True
                continue
            if not name and (dash := _NEW_TURN.match(words)):
                opens_turn, words = True, words[dash.end() :]
            if not name:
                name, words = _without_label(words)
            if words:
                yield name, opens_turn or bool(name), words
                name, opens_turn = None, False


def _without_label(words: str) -> tuple[str | None, str]:
    if (bracketed := _BRACKETED.match(words)) and bracketed[1].lower() not in _SOUNDS:
        return bracketed[1], words[bracketed.end() :]
    label = find_label(words)
    if label and label.may_be_speaker and label.name[0].isupper() and words[label.span[1] :].startswith(":"):
        return label.name, words[label.end :]
    return None, words
