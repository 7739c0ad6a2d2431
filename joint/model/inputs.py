"""Documents as tensors. The model reads their words, sentence breaks and speakers, and nothing else."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any

import regex
import torch
from tokenizers import Tokenizer
from torch import Tensor

from joint.document import Document, Span
from joint.segmentation import MAX_SENTENCE_WORDS, find_sentence_starts, find_words, split_words_at

SHAPES = 6
_MAX_WORD_TOKENS = 16
_SURROGATE = regex.compile(r"\p{Cs}")


@dataclass
class Inputs:
    """One document, or several end to end."""

    offsets: list[Span]
    words: list[str]
    tokens: Tensor  # [tokens] subword ids
    token_word: Tensor  # [tokens]
    shape: Tensor  # [words] letter case, which an uncased encoder cannot see
    sentence: Tensor  # [words]
    speaker: Tensor  # [words], 0 if unknown
    document: Tensor  # [words]
    spans: Tensor  # [mentions, 2] first and last word of each of the document's own mentions
    components: Tensor  # [components, 2] and of their components

    def __len__(self) -> int:
        return len(self.words)

    def word_at(self, offset: int) -> int:
        return max(bisect_right(self.offsets, offset, key=lambda span: span[0]) - 1, 0)

    def to(self, device: torch.device) -> "Inputs":
        moved: dict[str, Any] = {name: v.to(device) for name, v in vars(self).items() if isinstance(v, Tensor)}
        return replace(self, **moved)

    def positions(self) -> Tensor:
        """[words] each word's place in its document."""
        return torch.arange(len(self), device=self.document.device) - torch.searchsorted(self.document, self.document)


def join(parts: list[Inputs]) -> Inputs:
    """A batch of documents, none of them empty."""
    firsts = list(accumulate(map(len, parts[:-1]), initial=0))

    def plain(name: str) -> Tensor:
        return torch.cat([getattr(part, name) for part in parts])

    def shifted(name: str, by: Iterable[int]) -> Tensor:
        return torch.cat([getattr(part, name) + shift for part, shift in zip(parts, by, strict=True)])

    return Inputs(
        offsets=[span for part in parts for span in part.offsets],
        words=[word for part in parts for word in part.words],
        sentence=shifted("sentence", (2 * first for first in firsts)),  # with gaps, which no span can cross
        document=shifted("document", range(len(parts))),
        **{name: plain(name) for name in ("tokens", "shape", "speaker")},
        **{name: shifted(name, firsts) for name in ("token_word", "spans", "components")},
    )


def prepare(document: Document, tokenizer: Tokenizer) -> Inputs:
    text = _SURROGATE.sub("\ufffd", document.text)
    offsets = document.words or find_words(text)
    if document.mentions:
        offsets = split_words_at(offsets, [m.span for m in (*document.mentions, *document.components)], text)
    words = [text[start:end] for start, end in offsets]
    starts, ends = [start for start, _ in offsets], [end for _, end in offsets]

    # Tokenizers such as RoBERTa's spell a word differently after a space.
    spaced = [" " * (start == 0 or text[start - 1].isspace()) + w for start, w in zip(starts, words, strict=True)]
    distinct = list(set(spaced))
    encodings = tokenizer.encode_batch_fast(distinct, add_special_tokens=False)
    placeholder = tokenizer.encode("?", add_special_tokens=False).ids  # for a word that it erases
    ids = {w: e.ids[:_MAX_WORD_TOKENS] or placeholder for w, e in zip(distinct, encodings, strict=True)}

    def tensor(values: list) -> Tensor:
        return torch.tensor(values, dtype=torch.long)

    sentence, speaker = _sentences(document, offsets)
    spans, components = (
        tensor([(bisect_left(starts, m.start), bisect_right(ends, m.end) - 1) for m in marked]).view(-1, 2)
        for marked in (document.mentions, document.components)
    )
    return Inputs(
        offsets=offsets,
        words=words,
        tokens=tensor([token for word in spaced for token in ids[word]]),
        token_word=torch.repeat_interleave(tensor([len(ids[word]) for word in spaced])),
        shape=tensor([_shape(word) for word in words]),
        sentence=tensor(sentence),
        speaker=tensor(speaker),
        document=torch.zeros(len(words), dtype=torch.long),
        spans=spans,
        components=components,
    )


def _sentences(document: Document, words: list[Span]) -> tuple[list[int], list[int]]:
    """The sentence and the speaker of each word."""
    if not document.sentences:
        breaks = list(find_sentence_starts(document.text, words))
        return [bisect_right(breaks, index) for index in range(len(words))], [0] * len(words)
    starts = [start for start, _ in document.sentences]
    given = [max(bisect_right(starts, start) - 1, 0) for start, _ in words]
    names = document.speakers or [None] * len(starts)
    numbers = {name: number for number, name in enumerate(dict.fromkeys([None, *names]))}
    sentence, first = [0] * len(words), 0
    for index in range(1, len(words)):
        if given[index] != given[index - 1] or index - first >= 4 * MAX_SENTENCE_WORDS:
            first = index
        sentence[index] = sentence[index - 1] + (first == index)
    return sentence, [numbers[names[index]] for index in given]


def _shape(word: str) -> int:
    if word.islower():
        return 0
    if word[0].isupper():
        return 2 if word.isupper() and len(word) > 1 else 1
    return 3 if word[0].isdigit() else 4 if word[0].isalpha() else 5


def is_capitalised(shape: Tensor) -> Tensor:
    return (shape == 1) | (shape == 2)
