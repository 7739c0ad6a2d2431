"""A file's slots, on one line of positions that another file over the same words shares."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from rapidfuzz.distance import Prefix

from joint.document import Document, Span
from joint.errors import JointError
from joint.quaero.slots import Slot, slots_of
from joint.text.segmentation import find_sentence_starts, find_words


@dataclass
class Annotation:
    """Positions count the characters that are not white space, so that spacing cannot matter; or else words."""

    place_of: Callable[[int], str]
    """The file and line of such a character."""
    by_position: bool = False
    slots: list[Slot] = field(default_factory=list)
    word_starts: list[int] = field(default_factory=list)
    sentence_starts: list[int] = field(default_factory=list)
    size: int = 0
    _texts: list[str] = field(default_factory=list)

    def add(self, document: Document) -> None:
        words = document.words or find_words(document.text)
        start, end, size = self._by_words(words) if self.by_position else self._by_characters(document.text)
        self.slots += slots_of(document, start, end)
        self.word_starts += [start(offset) for offset, _ in words]
        sentences = document.sentences or [words[at] for at in find_sentence_starts(document.text, words)]
        self.sentence_starts += [self.size, *(start(offset) for offset, _ in sentences)]
        self.size += size
        self._texts.append("".join(document.text.split()))

    def _by_words(self, words: list[Span]) -> tuple[Callable[[int], int], Callable[[int], int], int]:
        def position(find: Callable[[list[int], int], int], edges: list[int], offset: int) -> int:
            return self.size + find(edges, offset)

        starts, ends = [start for start, _ in words], [end for _, end in words]
        return partial(position, bisect_right, ends), partial(position, bisect_left, starts), len(words)

    def _by_characters(self, text: str) -> tuple[Callable[[int], int], Callable[[int], int], int]:
        before = np.append(0, ~np.fromiter(map(str.isspace, text), bool, len(text))).cumsum()
        position = (self.size + before).item
        return position, position, int(before[-1])

    def check_same_words(self, other: "Annotation") -> None:
        ours, theirs = "".join(self._texts), "".join(other._texts)
        if self.size == other.size if self.by_position else ours == theirs:
            return
        at = Prefix.similarity(ours, theirs)
        said = (repr(text[max(at - 12, 0) : at + 12]) if at < len(text) else "nothing more" for text in (ours, theirs))
        hint = "pair words by their order with --by-position, or carry one side over with `joint project`"
        if self.by_position:
            hint = f"--by-position needs as many words on each side, not {self.size:,} and {other.size:,}"
        raise JointError(
            f"different words: {self.place_of(at)} has {next(said)}, {other.place_of(at)} {next(said)}; {hint}"
        )
