"""A document's tokens, cut into the windows that the encoder reads."""

import math
from bisect import bisect_right
from dataclasses import dataclass
from itertools import accumulate, pairwise
from random import Random

import torch
from tokenizers import Tokenizer
from torch import Tensor

from joint.inputs.tokenization import tokenize_text, tokenize_words
from joint.ragged import Tensors, expand_ranges, where_true

NO_WORD = -1


@dataclass
class Windows(Tensors):
    sizes: list[int]
    tokens: Tensor  # [tokens] the windows end to end, each with its special tokens
    token_word: Tensor  # [tokens] NO_WORD for the special ones
    part_word: Tensor  # [parts] one row for each token of each word
    part_token: Tensor  # [parts]

    @classmethod
    def join(cls, documents: list["Windows"], words_before: list[int]) -> "Windows":
        tokens_before = accumulate((len(windows.tokens) for windows in documents), initial=0)
        shifted = list(zip(documents, words_before, tokens_before, strict=False))
        return cls(
            sizes=[size for windows in documents for size in windows.sizes],
            tokens=torch.cat([windows.tokens for windows in documents]),
            token_word=torch.cat([w.token_word + words * (w.token_word != NO_WORD) for w, words, _ in shifted]),
            part_word=torch.cat([windows.part_word + words for windows, words, _ in shifted]),
            part_token=torch.cat([windows.part_token + tokens for windows, _, tokens in shifted]),
        )


class WindowCutter:
    def __init__(self, tokenizer: Tokenizer, window: int, word_by_word: bool) -> None:
        """`word_by_word` is for an encoder that was trained on words tokenised apart."""
        tokenizer.no_padding()
        tokenizer.no_truncation()
        self.tokenizer, self.word_by_word = tokenizer, word_by_word
        framed = tokenizer.encode("a")
        first, length = framed.special_tokens_mask.index(0), framed.special_tokens_mask.count(0)
        self.opening, self.closing = framed.ids[:first], framed.ids[first + length :]
        self.room = window - len(self.opening) - len(self.closing)

    def __call__(self, words: list[str], follows_space: list[bool], sentence: Tensor, jitter: Random | None) -> Windows:
        """With `jitter` the cuts vary, which makes new training examples of a document each epoch."""
        tokens = (tokenize_words if self.word_by_word else tokenize_text)(self.tokenizer, words, follows_space)
        sentence_starts = (where_true(sentence[tokens.word].diff()) + 1).tolist()
        lengths = self._lengths(len(tokens), sentence_starts, jitter)

        ids = [id for window in tokens.ids.split(lengths) for id in (*self.opening, *window.tolist(), *self.closing)]
        frame = len(self.opening) + len(self.closing)
        window = torch.repeat_interleave(torch.tensor(lengths))
        place = torch.arange(len(tokens)) + frame * window + len(self.opening)  # of each token, among `ids`
        token_word = torch.full([len(ids)], NO_WORD).index_put((place,), tokens.word)
        part_word, part = expand_ranges(*tokens.ranges(len(words)))
        return Windows([length + frame for length in lengths], torch.tensor(ids), token_word, part_word, place[part])

    def _lengths(self, tokens: int, sentence_starts: list[int], jitter: Random | None) -> list[int]:
        """Windows of about one length, cut between sentences where possible."""
        cuts = [0]
        while (left := tokens - cuts[-1]) > self.room:
            start = cuts[-1]
            even = left / math.ceil(left / (0.95 * self.room))
            aim = even * jitter.uniform(0.85, 1.15) if jitter else even
            after = bisect_right(sentence_starts, start + aim)
            nearest = [cut - start for cut in sentence_starts[max(after - 1, 0) : after + 1]]
            fitting = [length for length in nearest if aim / 2 < length <= self.room]
            cuts.append(start + min(fitting, key=lambda length: abs(length - aim), default=self.room))
        return [end - start for start, end in pairwise([*cuts, tokens])]
