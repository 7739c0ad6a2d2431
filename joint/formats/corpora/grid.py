"""For the formats with one word a line: a Document laid out as words, and words put together as text."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable
from itertools import pairwise

from joint.document import Document, Mention, Span
from joint.errors import JointError
from joint.lang import language_of
from joint.text.segmentation import find_sentence_starts, find_words

Marked = tuple[int, int, int, Mention]
"""The first word, the last, and the chain's number."""
Opening = Callable[[Mention, int, int, int], str]


def one_line(text: str) -> str:
    return " ".join(text.split())


def name_of(document: Document, number: int) -> str:
    return one_line("" if document.id is None else str(document.id)) or f"document{number}"


class Grid:
    """Words hold no white space and no mention's boundary, and no sentence ends inside a mention."""

    def __init__(self, document: Document, number: int) -> None:
        self.document, text = document, document.text
        self.name = name_of(document, number)
        language = language_of(document.language)
        spans = [
            *(document.words or find_words(text, language)),
            *(m.span for m in (*document.mentions, *document.components)),
        ]
        pieces = pairwise(sorted({0, len(text), *(offset for span in spans for offset in span)}))
        unspaced = re.compile(r"\S+")
        self.words = [match.span() for start, end in pieces for match in unspaced.finditer(text, start, end)]
        if not self.words:
            raise JointError(f"document {self.name} has no words, and this format needs some")
        self._starts, self._ends = [start for start, _ in self.words], [end for _, end in self.words]
        self._spans = [
            (*self.word_range(mention), chain, mention)
            for chain, cluster in enumerate(document.clusters())
            for mention in cluster
        ]

        given = [bisect_left(self._starts, start) for start, _ in document.sentences or ()]
        inside = {word for first, last, _, _ in self._spans for word in range(first + 1, last + 1)}
        cuts = sorted({0, len(self.words), *(given or find_sentence_starts(text, self.words, language))} - inside)
        speakers = dict(zip(given, document.speakers or (), strict=False))
        self.sentences = [(range(first, end), speakers.get(first)) for first, end in pairwise(cuts)]

    def form(self, word: int) -> str:
        return self.document.text[slice(*self.words[word])]

    def word_range(self, mention: Mention) -> tuple[int, int]:
        """Return the indices of a span's first word and its last."""
        return bisect_left(self._starts, mention.start), bisect_right(self._ends, mention.end) - 1

    def word_at(self, offset: int) -> int:
        return bisect_right(self._starts, offset) - 1

    def brackets(self, opening: Opening, closing: Callable[[int], str]) -> dict[int, list[str]]:
        return brackets(self._spans, opening, closing)


def brackets(spans: list[Marked], opening: Opening, closing: Callable[[int], str]) -> dict[int, list[str]]:
    """Each word's brackets, in the order that pairs them rightly: closing, opening, then one-word mentions."""
    opens, closes = defaultdict(list), defaultdict[int, list[str]](list)
    open_until = defaultdict[int, list[int]](list)
    for first, last, chain, mention in sorted(spans, key=lambda span: (span[0], -span[1])):
        if any(first < end < last for end in open_until[chain]):
            raise JointError(f"brackets cannot hold two crossing mentions of one chain, as at {mention.text[:40]!r}")
        open_until[chain] = [*(end for end in open_until[chain] if end > first), last]
        opens[first].append(f"({opening(mention, chain, first, last)}" + ")" * (first == last))
        if first < last:
            closes[last].insert(0, f"{closing(chain)})")
    return defaultdict(list, {word: closes[word] + opens[word] for word in {*opens, *closes}})


class WordJoiner:
    """The text of a format that keeps no spacing: its words, with a space between them."""

    def __init__(self) -> None:
        self._parts: list[str] = []
        self.words: list[Span] = []
        self.sentences: list[Span] = []
        self._sentence_start = 0

    def add(self, form: str, is_spaced: bool = True) -> Span:
        start = self.words[-1][1] + is_spaced if self.words else 0
        self._parts.append(" " * (is_spaced and bool(self.words)) + form)
        self.words.append((start, start + len(form)))
        return self.words[-1]

    @property
    def in_sentence(self) -> bool:
        return self._sentence_start < len(self.words)

    def end_sentence(self) -> None:
        if self.in_sentence:
            self.sentences.append((self.words[self._sentence_start][0], self.words[-1][1]))
            self._sentence_start = len(self.words)

    @property
    def text(self) -> str:
        return "".join(self._parts)
