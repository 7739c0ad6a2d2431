"""Novels and committee sittings, in which every person and every speaker is model-labelled.

The labels hold no text. They are offsets into a piece of `long-texts.jsonl.gz`, which is known by its hash.
"""

import hashlib
import json
import lzma
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import regex

from joint import Document, JointError, Quote, formats
from joint.text.quotations import find_quotations

LABELS = Path(__file__).with_name("long_texts.jsonl.xz")
_LOST_APOSTROPHE = regex.compile(r"(?<=\p{L}) (?=(?:s|t|ll|ve|re|d|m)\b(?![-.']\w))")


@dataclass
class Piece:
    id: str
    text: str
    people: list[list[int]]  # for each person or group, where the head word of each mention starts
    quotations: list[list[int]]  # and where each of their quotations does

    def over(self, taught: Document) -> Document:
        """Give the teacher's mentions of people their labelled chains. The others keep the teacher's."""
        person_at = {head: person for person, heads in enumerate(self.people) for head in heads}
        mentions = []
        for mention in sorted(taught.mentions, key=lambda mention: mention.end - mention.start):
            person = person_at.pop(mention.head[0], None) if mention.head else None
            as_taught = replace(mention, chain=len(self.people) + (mention.chain or 0))
            mentions.append(as_taught if person is None else replace(mention, chain=person, extra={}))
        speaker_at = {start: person for person, starts in enumerate(self.quotations) for start in starts}
        chains = {mention.chain for mention in mentions}
        said = [(span, speaker_at[span[0]]) for span in find_quotations(self.text) if span[0] in speaker_at]
        quotes = [Quote(*span, speaker if speaker in chains else None) for span, speaker in said]
        return replace(taught, mentions=mentions, quotes=quotes)


def pieces(path: str) -> Iterator[Piece]:
    """Yield the labelled pieces of those texts that the file has."""
    texts = {document.id: document.text for document in formats.read(path)}
    with lzma.open(LABELS, "rt", encoding="utf-8") as lines:
        for record in map(json.loads, lines):
            if record["id"] not in texts:
                continue
            text = texts[record["id"]][record["start"] : record["end"]]
            if hashlib.sha256(text.encode()).hexdigest()[:16] != record["hash"]:
                raise JointError(f"{path}: {record['id']} is not the text that was labelled")
            mended = _LOST_APOSTROPHE.sub("'", text)  # some copies have a space for every character outside ASCII
            yield Piece(f"{record['id']}:{record['start']}", mended, record["people"], record["quotations"])
