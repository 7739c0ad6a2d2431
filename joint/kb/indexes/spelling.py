"""Names as letter trigrams, so that plurals, misspellings and word order hardly matter, and numbers do."""

import unicodedata
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import regex

from joint.kb.arrays import expand_ranges, is_among, pair_key
from joint.lang import en
from joint.lang.names import POSSESSIVE_PATTERN

_LONGEST = 120  # characters; the rest of a longer name is not compared
_STEM = 4
_ACCENTS_AND_ENDINGS = regex.compile(rf"\p{{M}}|{POSSESSIVE_PATTERN}|(?<=\d)(?:{en.ORDINAL_ENDING_PATTERN})\b")
_WORD = regex.compile(r"\p{L}+|\d+(?:\.\d+)*|[+#*$]")
_ROMAN = "I II III IV V VI VII VIII IX X XI XII XIII XIV XV XVI XVII XVIII XIX XX"
_READ_AS = dict.fromkeys(en.UNSPELT_WORDS, "") | {
    word: f"{number} "
    for words in (_ROMAN.lower(), en.ORDINALS, en.CARDINALS)
    for number, word in enumerate(words.split(), 1)
}
_SPACE, _FIRST_LETTER = ord(" "), ord("a")


def spell(name: str) -> str:
    """Its words, each followed by a space: "The Second World-War" is "2 world war "."""
    plain = _ACCENTS_AND_ENDINGS.sub("", unicodedata.normalize("NFKD", name[:_LONGEST]).casefold())
    return "".join([_READ_AS.get(word, word + " ") for word in _WORD.findall(plain)])


@dataclass
class Spellings:
    """Many spelt names, end to end."""

    letters: np.ndarray  # UTF-16 code units
    bounds: np.ndarray  # [names + 1]

    @classmethod
    def of(cls, spelt: list[str]) -> "Spellings":
        encoded = [name.encode("utf-16-le") for name in spelt]
        bounds = np.cumsum([0, *map(len, encoded)]) // 2
        return cls(np.frombuffer(b"".join(encoded), np.uint16), bounds)

    @classmethod
    def join(cls, parts: list["Spellings"]) -> "Spellings":
        lengths = np.concatenate([[0], *(np.diff(part.bounds) for part in parts)])
        return cls(np.concatenate([part.letters for part in parts]), lengths.cumsum())

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __getitem__(self, names: np.ndarray) -> "Spellings":
        lengths = self.bounds[names + 1] - self.bounds[names]
        _, positions = expand_ranges(self.bounds[names], lengths)
        return Spellings(self.letters[positions], np.concatenate([[0], lengths.cumsum()]))

    @cached_property
    def grams(self) -> "Grams":
        letters = np.pad(self.letters, 1, constant_values=_SPACE).astype(np.uint32)
        middle = np.flatnonzero(letters != _SPACE)
        before, after = letters[middle - 1], letters[middle + 1]
        trigrams = _scrambled(_scrambled(before << 16 | letters[middle]) + after)
        starts = np.flatnonzero(before == _SPACE)
        lengths = np.diff(starts, append=len(middle))
        stem_ends = starts + lengths.clip(max=_STEM - 1) - 1  # a trigram holds the next letter too
        return Grams(
            trigrams=trigrams,
            word_starts=starts,
            word_lengths=lengths,
            words=_scrambled(np.add.reduceat(trigrams, starts, dtype=np.uint32)),
            stems=_scrambled(_scrambled(trigrams[starts]) + trigrams[stem_ends]),
            word_name=self.bounds.searchsorted(middle[starts]) - 1,
            is_number=letters[middle[starts]] < _FIRST_LETTER,
        )


@dataclass
class Grams:
    trigrams: np.ndarray  # [letters] a hash of each with its two neighbours
    word_starts: np.ndarray  # [words] among the letters
    word_lengths: np.ndarray  # [words]
    words: np.ndarray  # [words] hashes
    stems: np.ndarray  # [words] hashes of their first letters
    word_name: np.ndarray  # [words]
    is_number: np.ndarray  # [words] or a symbol, as in "C++"

    @property
    def trigram_name(self) -> np.ndarray:
        return np.repeat(self.word_name, self.word_lengths)

    @property
    def compared(self) -> np.ndarray:
        """[letters] The trigrams, but a number matches whole or not at all."""
        is_number, word = (np.repeat(values, self.word_lengths) for values in (self.is_number, self.words))
        return np.where(is_number, word, self.trigrams)


def _scrambled(values: np.ndarray) -> np.ndarray:
    mixed = values * np.uint32(0x9E3779B1)
    return mixed ^ (mixed >> 15)


@dataclass
class Coverage:
    """How much of each name is in its partner."""

    letters: np.ndarray  # the share of its trigrams
    worst_word: np.ndarray  # the same for its least covered word; numbers and initials aside
    first_word: np.ndarray
    last_word: np.ndarray
    missing_words: np.ndarray  # how many are less than half covered
    missing_numbers: np.ndarray
    numbers: np.ndarray

    @classmethod
    def both_ways(cls, left: Spellings, right: Spellings) -> tuple["Coverage", "Coverage"]:
        """Of each left name in the right one beside it, and the other way round. None may be empty."""
        left_keys, right_keys = (pair_key(side.grams.trigram_name, side.grams.compared) for side in (left, right))
        return cls._of(left, is_among(left_keys, right_keys)), cls._of(right, is_among(right_keys, left_keys))

    @classmethod
    def _of(cls, names: Spellings, is_shared: np.ndarray) -> "Coverage":
        grams = names.grams
        shared = np.add.reduceat(is_shared, grams.word_starts, dtype=np.float32)  # [words]
        share = shared / grams.word_lengths
        first = grams.word_name.searchsorted(np.arange(len(names)))
        last = np.append(first, len(share))[1:] - 1
        is_word = ~grams.is_number & (grams.word_lengths > 1)

        def total(values: np.ndarray) -> np.ndarray:
            return np.add.reduceat(values, first, dtype=np.float32)

        return cls(
            letters=total(shared) / total(grams.word_lengths),
            worst_word=np.minimum.reduceat(np.where(is_word, share, 1), first),
            first_word=share[first],
            last_word=share[last],
            missing_words=total(~grams.is_number & (share < 0.5)),
            missing_numbers=total(grams.is_number & (share < 1)),
            numbers=total(grams.is_number),
        )
