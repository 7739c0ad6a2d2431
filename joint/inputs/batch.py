"""Documents as tensors. The model reads their words, layout, sentence breaks and speakers, and nothing else."""

from dataclasses import dataclass
from enum import IntEnum
from itertools import accumulate

import torch
from torch import Tensor
from torch.nn import functional as F

from joint.document import Span
from joint.inputs.passages import Passages
from joint.inputs.voices import Voices
from joint.inputs.windows import Windows
from joint.lang import Language
from joint.ragged import Groups, Tensors
from joint.text.names import Name


class Shape(IntEnum):
    """Letter case, which an uncased encoder cannot see."""

    LOWER = 0
    CAPITALISED = 1
    CAPITALS = 2
    NUMBER = 3
    OTHER_LETTERS = 4
    SYMBOL = 5

    @classmethod
    def of(cls, word: str) -> "Shape":
        if word.islower():
            return cls.LOWER
        if word[0].isupper():
            return cls.CAPITALS if word.isupper() and len(word) > 1 else cls.CAPITALISED
        if word[0].isdigit():
            return cls.NUMBER
        return cls.OTHER_LETTERS if word[0].isalpha() else cls.SYMBOL


@dataclass
class Inputs(Tensors):
    """One document, or a batch of them end to end. None is empty."""

    language: Language  # of them all
    texts: list[str]  # [documents]
    lengths: Tensor  # [documents] in words
    finds_mentions: Tensor  # [documents] whether to look for mentions beyond the given ones

    offsets: list[Span]  # [words] in their own document; empty for the words of a given speaker's name
    words: list[str]
    keys: list[str]  # [words] as the alias table spells them
    keys_in_full: list[str]  # [words] the same, with long forms for the acronyms that the text defines
    spelt: list[str]  # [words] as the spelling index has them, also in full
    key_number: Tensor  # [words] equal for equal keys in one document
    is_acronym: Tensor  # [words] one that the text defines
    is_content: Tensor  # [words] no article, possessive or punctuation
    continues_line: Tensor  # [words] a break that only wraps prose ends no line
    shape: Tensor  # [words]
    sentence: Tensor  # [words]
    names: list[Name]
    name_spans: Tensor  # [names, 2] first and last word, in text order
    voices: Voices
    document: Tensor  # [words]
    position: Tensor  # [words] in their own document
    passages: Passages

    windows: Windows  # what the document encoder reads
    tokens: Tensor  # [tokens] in the entity encoder's vocabulary
    token_word: Tensor  # [tokens]

    given_spans: Tensor  # [mentions, 2] first and last word
    given_components: Tensor  # [components, 2]

    def __len__(self) -> int:
        return len(self.offsets)

    @property
    def is_capitalised(self) -> Tensor:
        return (self.shape == Shape.CAPITALISED) | (self.shape == Shape.CAPITALS)

    @property
    def starts_sentence(self) -> Tensor:
        return self.sentence != F.pad(self.sentence, (1, 0), value=-1)[:-1]

    @property
    def has_telling_capital(self) -> Tensor:
        return self.is_capitalised & ~self.starts_sentence

    @property
    def text_has_capitals(self) -> Tensor:
        """[documents]"""
        return Groups(self.document, len(self.texts)).sum(self.is_capitalised.long()) > 0

    @classmethod
    def join(cls, parts: list["Inputs"]) -> "Inputs":
        """A batch of single documents."""
        words_before = list(accumulate(map(len, parts[:-1]), initial=0))

        def joined(name: str, shifts: list[int] | None = None) -> Tensor:
            columns = [getattr(part, name) for part in parts]
            return torch.cat(list(map(torch.add, columns, shifts)) if shifts else columns)

        def chained(name: str) -> list:
            return [item for part in parts for item in getattr(part, name)]

        [language] = {part.language for part in parts}
        return cls(
            language=language,
            texts=chained("texts"),
            lengths=joined("lengths"),
            finds_mentions=joined("finds_mentions"),
            offsets=chained("offsets"),
            words=chained("words"),
            keys=chained("keys"),
            keys_in_full=chained("keys_in_full"),
            spelt=chained("spelt"),
            key_number=joined("key_number", words_before),
            is_acronym=joined("is_acronym"),
            is_content=joined("is_content"),
            continues_line=joined("continues_line"),
            shape=joined("shape"),
            sentence=joined("sentence", [2 * words for words in words_before]),  # with gaps, which no span can cross
            names=chained("names"),
            name_spans=joined("name_spans", words_before),
            voices=Voices.join([part.voices for part in parts], words_before),
            document=joined("document", list(range(len(parts)))),
            position=joined("position"),
            passages=Passages.of(joined("position")),
            windows=Windows.join([part.windows for part in parts], words_before),
            tokens=joined("tokens"),
            token_word=joined("token_word", words_before),
            given_spans=joined("given_spans", words_before),
            given_components=joined("given_components", words_before),
        )
