"""A document's tokens, cut into the windows that the encoder reads."""

import math
from bisect import bisect_right
from dataclasses import dataclass
from itertools import accumulate
from random import Random

import torch
from tokenizers import Tokenizer
from torch import Tensor

from joint.errors import JointError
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
    def __init__(self, tokenizer: Tokenizer, window: int, word_by_word: bool, context: int = 0) -> None:
        """`word_by_word` is for an encoder that was trained on words tokenised apart. See ModelConfig for `context`."""
        if not 0 <= context <= window // 4:
            raise JointError(
                f"the context must be from 0 to {window // 4} tokens, a quarter of the window, not {context}"
            )
        tokenizer.no_padding()
        tokenizer.no_truncation()
        self.tokenizer, self.word_by_word, self.context = tokenizer, word_by_word, context
        framed = tokenizer.encode("a")
        first, length = framed.special_tokens_mask.index(0), framed.special_tokens_mask.count(0)
        self.opening, self.closing = framed.ids[:first], framed.ids[first + length :]
        self.room = window - len(self.opening) - len(self.closing) - 2 * context

    def __call__(self, words: list[str], follows_space: list[bool], sentence: Tensor, jitter: Random | None) -> Windows:
        """With `jitter` the cuts vary, which makes new training examples of a document each epoch."""
        tokens = (tokenize_words if self.word_by_word else tokenize_text)(self.tokenizer, words, follows_space)
        sentence_starts = (where_true(sentence[tokens.word].diff()) + 1).tolist()
        cuts = torch.tensor(self._cuts(len(tokens), sentence_starts, jitter))
        starts, ends = (cuts[:-1] - self.context).clamp(min=0), (cuts[1:] + self.context).clamp(max=len(tokens))
        window, token = expand_ranges(starts, ends - starts)

        frame = len(self.opening) + len(self.closing)
        read = tokens.ids[token].split((ends - starts).tolist())
        ids = [id for own in read for id in (*self.opening, *own.tolist(), *self.closing)]
        place = torch.arange(len(token)) + frame * window + len(self.opening)  # of each token that is read, among `ids`
        token_word = torch.full([len(ids)], NO_WORD).index_put((place,), tokens.word[token])
        own_place = place[(cuts[window] <= token) & (token < cuts[window + 1])]  # of each token, in its own window
        part_word, part = expand_ranges(*tokens.ranges(len(words)))
        return Windows((ends - starts + frame).tolist(), torch.tensor(ids), token_word, part_word, own_place[part])

    def _cuts(self, tokens: int, sentence_starts: list[int], jitter: Random | None) -> list[int]:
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
        return [*cuts, tokens]
