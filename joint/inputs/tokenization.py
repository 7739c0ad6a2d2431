"""From words to subword tokens, and which belong to which."""

from dataclasses import dataclass
from functools import lru_cache

import torch
from tokenizers import Tokenizer
from torch import Tensor

from joint.ragged import Tensors

CACHED_WORDS = 2**16
_MAX_WORD_TOKENS = 16


@dataclass
class Tokens(Tensors):
    ids: Tensor  # [tokens]
    word: Tensor  # [tokens] the word in which each starts
    last_word: Tensor  # [tokens] and in which it ends: "don" is in both "do" and "n't"

    def __len__(self) -> int:
        return len(self.ids)

    def ranges(self, words: int) -> tuple[Tensor, Tensor]:
        """[words] the first token of each word, and their number. A word that has none takes a neighbour's."""
        word = torch.arange(words)
        first = torch.searchsorted(self.last_word, word).clamp(max=len(self) - 1)
        end = torch.searchsorted(self.word, word, right=True)
        return first, (end - first).clamp(min=1)


def tokenize_text(tokenizer: Tokenizer, words: list[str], follows_space: list[bool]) -> Tokens:
    """The tokens of the running text, which are what an encoder was pre-trained on."""
    spaced = [words[0], *_spaced(words[1:], follows_space[1:])]
    encoding = tokenizer.encode("".join(spaced), add_special_tokens=False)
    if not len(encoding):  # the tokenizer erased every word
        return tokenize_words(tokenizer, words, follows_space)

    word_ends = torch.tensor(list(map(len, spaced))).cumsum(0)
    word_starts = word_ends - torch.tensor(list(map(len, words)))
    token_starts, token_ends = torch.tensor(encoding.offsets).T.contiguous()
    word = torch.searchsorted(word_ends, token_starts, right=True).clamp(max=len(words) - 1)
    last_word = (torch.searchsorted(word_starts, token_ends) - 1).maximum(word)  # a lone space goes with the next word
    place_in_word = torch.arange(len(word)) - torch.searchsorted(word, word)
    return Tokens(torch.tensor(encoding.ids), word, last_word)[place_in_word < _MAX_WORD_TOKENS]


def tokenize_words(tokenizer: Tokenizer, words: list[str], follows_space: list[bool]) -> Tokens:
    """The tokens of each word by itself, so that no token is shared and a name is spelt alike everywhere."""
    ids = [_ids_of(tokenizer, word) for word in _spaced(words, follows_space)]
    word = torch.repeat_interleave(torch.tensor(list(map(len, ids))))
    return Tokens(torch.tensor([token for own in ids for token in own]), word, word)


@lru_cache(CACHED_WORDS)
def _ids_of(tokenizer: Tokenizer, word: str) -> list[int]:
    """A word that the tokenizer erases becomes a question mark."""
    ids = tokenizer.encode(word, add_special_tokens=False).ids
    return ids[:_MAX_WORD_TOKENS] or tokenizer.encode("?", add_special_tokens=False).ids


def _spaced(words: list[str], follows_space: list[bool]) -> list[str]:
    """Tokenizers such as RoBERTa's spell a word differently after a space."""
    return [f" {word}" if has_space else word for word, has_space in zip(words, follows_space, strict=True)]
