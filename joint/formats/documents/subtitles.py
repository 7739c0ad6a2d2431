"""SubRip and WebVTT. Cues run on as prose, and each change of speaker starts a line, as in a transcript."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from joint.document import Document
from joint.errors import located
from joint.files import display_name
from joint.formats.documents.cues import Cue, read_cues
from joint.lang import en
from joint.lang.names import is_first_name
from joint.text.line_labels import find_label

CUES = "cues"
"""The field of a document with each cue's offsets, seconds and speaker."""
_VOICE = re.compile(r"<v(?:\.[\w.-]+)?\s+([^<>]+)>")
_NEW_TURN = re.compile(r"(?:>>|[-–—](?!\d))\s*")
_BRACKETED = re.compile(r"\[([A-Z][\w.'’-]*(?: [A-Z\d][\w.'’-]*){0,3})\](:\s*|\s+(?=\S))")
_SENTENCE_END = re.compile(r"[.!?…\])♪][\"”’']?$|^$")


class _Utterance(NamedTuple):
    cue: Cue
    speaker: str | None
    opens_turn: bool
    words: str


class _Label(NamedTuple):
    name: str
    has_colon: bool
    words: str  # those after it


def read(path: str | Path) -> Iterator[Document]:
    pieces, cues, length = list[str](), list[dict](), 0
    speaker = None
    for cue, name, opens_turn, words in _with_labels_read(list(_utterances(read_cues(path)))):
        gap = " " * bool(pieces)
        if opens_turn and (name != speaker or not name):
            speaker, gap = name, "\n\n" * bool(pieces) + (f"{name}: " if name else "")
        pieces += gap, words
        start, length = length + len(gap), length + len(gap) + len(words)
        if gap != " " or cues[-1]["seconds"] is not cue.seconds:
            cues.append({"start": start, "end": length, "seconds": cue.seconds, "speaker": speaker})
        cues[-1]["end"] = length
    with located(display_name(path)):
        yield Document("".join(pieces), id=str(path), extra={CUES: cues})


def _utterances(cues: list[Cue]) -> Iterator[_Utterance]:
    """Yield each line, or each voice's part of it, with the turns that tags and dashes mark."""
    for cue in cues:
        name, opens_turn = None, False
        for line in cue.lines:
            for at, piece in enumerate(_VOICE.split(line)):
                words = " ".join(html.unescape(piece).split())
                if at % 2:
                    name, opens_turn = words, True
                    continue
                if not name and (dash := _NEW_TURN.match(words)):
                    opens_turn, words = True, words[dash.end() :]
                if words:
                    yield _Utterance(cue, name, opens_turn, words)
                    name, opens_turn = None, False


def _with_labels_read(utterances: list[_Utterance]) -> Iterator[_Utterance]:
    """A label may be a sound, as in "[Door Slams]", or part of a sentence that runs on from the line above."""
    labels = [None if utterance.speaker else _label(utterance.words) for utterance in utterances]
    uses, name = Counter(label.name for label in labels if label), None
    before = _Utterance(Cue([]), None, False, "")
    for utterance, label in zip(utterances, labels, strict=True):
        follows_named_cue = before.speaker and before.cue is not utterance.cue
        starts_afresh = bool(utterance.opens_turn or follows_named_cue or _SENTENCE_END.search(before.words[-2:]))
        if label and _names_speaker(label, uses[label.name], starts_afresh):
            name, utterance = label.name, utterance._replace(words=label.words)
        if utterance.words:  # else the name stands on a line of its own
            before = utterance._replace(speaker=name, opens_turn=True) if name else utterance
            name = None
            yield before


def _label(words: str) -> _Label | None:
    if bracketed := _BRACKETED.match(words):
        return _Label(bracketed[1], bracketed[2].startswith(":"), words[bracketed.end() :])
    label = find_label(words)
    if label and label.may_be_speaker and label.name[0].isupper() and words[label.span[1] :].startswith(":"):
        return _Label(label.name, True, words[label.end :])
    return None


def _names_speaker(label: _Label, uses: int, starts_afresh: bool) -> bool:
    first, *others = label.name.lower().split()
    if label.has_colon:
        return starts_afresh or uses > 1 or is_first_name(first) or label.name.isupper()
    is_name = is_first_name(first) and not (others and label.name.lower().endswith(en.PARTICIPLE_ENDING))
    return is_name or label.name[-1].isdigit() or (uses > 1 and not en.SOUND.search(label.name))
