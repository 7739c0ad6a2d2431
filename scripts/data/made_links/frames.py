"""Real sentences with a gap where a name or a subject stood."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import pairwise
from random import Random
from typing import ClassVar, Self

import regex

from joint import Document, Mention
from joint.text.segmentation import find_sentences
from scripts.data.made_links.drafts import Piece
from scripts.data.made_links.facts import PERSON, Bearer

ANYTHING = "anything"
_LONGEST = 150  # characters
_SUBJECT = regex.compile(
    r"(?:(?P<person>He|She)|(?P<thing>It)|Th(?:e|is) (?P<noun>\p{Ll}+))"
    r"(?= (?:is|was|has|had|also|then|later|now|would|will|became|won|took|made|said|lies|\p{Ll}{3,}ed) )"
)
_EMPTY_IT = regex.compile(r"It \w+ (?:\w+ ){0,3}(?:that|to)\b")
_BEFORE_A_NAME = regex.compile(
    r"(?:^|\b(?:in|at|to|from|of|with|by|for|about|on|and|that|when|like|love|is|was|\w{3,}ed) |^\w+ \w+, )$",
    regex.REVERSE,
)
_AFTER_A_NAME = regex.compile(r"[.!?]$|,? \p{Ll}")
_FIRST_PERSON = regex.compile(r"\b(?:I|[Mm]y|me)\b")
_PLAIN_WORDS = regex.compile(r"\p{Lu}(?:[\p{Ll} ,'’-]|\bI\b)+[.?!]")


@dataclass
class Frame:
    texts: list[str]  # around its gaps

    def filled(self, *mentions: Piece) -> list[Piece]:
        first, *others = mentions
        if not self.texts[0] and isinstance(first, Mention):
            first = replace(first, text=first.text[0].upper() + first.text[1:])
        return [piece for pair in zip(self.texts, [first, *others, ""], strict=True) for piece in pair]


@dataclass
class Frames:
    """Sentences with gaps, by the sort of entity that stood in the gap."""

    subject: ClassVar[regex.Pattern[str]] = _SUBJECT
    before_a_name: ClassVar[regex.Pattern[str]] = _BEFORE_A_NAME

    of_names: dict[str, list[Frame]] = field(default_factory=lambda: defaultdict(list))
    of_subjects: dict[str, list[Frame]] = field(default_factory=lambda: defaultdict(list))
    of_two_people: list[Frame] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)  # sentences with no name in them

    @classmethod
    def of(cls, documents: Iterable[Document], bearers: dict[str, Bearer]) -> Self:
        frames = cls()
        for document in documents:
            for start, end in find_sentences(document.text):
                sentence = document.text[start:end]
                if end - start <= _LONGEST and regex.fullmatch(r'\p{Lu}[^\n"“”():;_]{12,}[.?!]', sentence):
                    linked = [m for m in document.mentions if start <= m.start < end and m.entity in bearers]
                    frames._add(
                        sentence, [(m.start - start, m.end - start, bearers[m.entity or ""].sort) for m in linked]
                    )
        return frames

    def _add(self, sentence: str, links: list[tuple[int, int, str]]) -> None:
        names = [link for link in links if link[2] and self._is_bare_name(sentence, *link[:2])]
        for start, end, sort in names:
            for key in {sort, PERSON if sort == PERSON else ANYTHING}:
                self.of_names[key].append(Frame([sentence[:start], sentence[end:]]))
        for (start, end, one), (later, last, other) in pairwise(names):
            if one == other == PERSON and later - end > len(" and "):
                self.of_two_people.append(Frame([sentence[:start], sentence[end:later], sentence[last:]]))
        if (subject := self.subject.match(sentence)) and not _EMPTY_IT.match(sentence):
            sort = PERSON if subject["person"] else subject["noun"] or ANYTHING
            self.of_subjects[sort].append(Frame(["", sentence[subject.end() :]]))
        elif _PLAIN_WORDS.fullmatch(sentence):
            self.remarks.append(sentence)

    def for_name(self, sort: str, random: Random) -> Frame:
        has_names = bool(self.of_names[PERSON if sort == PERSON else ANYTHING])
        frames = self.of_names if random.random() < 0.55 and has_names else self.of_subjects
        return self._shortish(frames, sort, random)

    def for_description(self, sort: str, random: Random) -> Frame:
        return self._shortish(self.of_subjects if random.random() < 0.88 else self.of_names, sort, random)

    def remark(self, speaker: Mention | None, random: Random) -> list[Piece]:
        """Return a sentence with no name, whose "I" is linked as the speaker is."""
        sentence = random.choice(self.remarks)
        if speaker is None:
            return [sentence]
        first, *others = _FIRST_PERSON.split(sentence)
        marks = [replace(speaker, end=len(word), text=word, kind="pronoun") for word in _FIRST_PERSON.findall(sentence)]
        return [first, *(piece for pair in zip(marks, others, strict=True) for piece in pair)]

    def _is_bare_name(self, sentence: str, start: int, end: int) -> bool:
        is_bare = self.before_a_name.search(sentence, 0, start) and _AFTER_A_NAME.match(sentence, end)
        return sentence[start].isupper() and bool(is_bare)

    @staticmethod
    def _shortish(frames: dict[str, list[Frame]], sort: str, random: Random) -> Frame:
        """A frame for any thing says nothing of its sort, which the description must then tell."""
        fits_sort = sort == PERSON or (len(frames.get(sort, ())) > 5 and random.random() < 0.6)
        drawn = random.choices(frames[sort if fits_sort else ANYTHING], k=3)
        return min(drawn, key=lambda frame: len("".join(frame.texts)))
