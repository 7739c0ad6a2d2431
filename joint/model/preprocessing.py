"""From a Document to Inputs. It needs no weights, so training runs it in the loader's workers."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from random import Random

import regex
import torch
from tokenizers import Tokenizer
from torch import Tensor

from joint.document import Document, Mention, Span
from joint.kb.aliases import normalize
from joint.kb.spelling import spell
from joint.model.inputs import Inputs, Shape
from joint.model.tokenization import CACHED_WORDS, tokenize_words
from joint.model.windows import WindowCutter
from joint.text.acronyms import find_acronyms
from joint.text.segmentation import MAX_SENTENCE_WORDS, find_sentence_starts, find_words, split_words_at

_SURROGATE = regex.compile(r"\p{Cs}")
_NO_CONTENT = frozenset({"the", "a", "an", "s", ""})  # the last two are a possessive and punctuation
_normalize, _spell = lru_cache(CACHED_WORDS)(normalize), lru_cache(CACHED_WORDS)(spell)


@dataclass
class Preprocessor:
    cut_windows: WindowCutter
    entity_tokenizer: Tokenizer

    def __post_init__(self) -> None:
        for tokenizer in (self.cut_windows.tokenizer, self.entity_tokenizer):
            tokenizer.encode_special_tokens = True  # "[SEP]" in a user's text is text

    def __reduce__(self) -> tuple[type, tuple]:
        return Preprocessor, (self.cut_windows, self.entity_tokenizer)  # pickling forgets the setting above

    def __call__(self, document: Document, finds_mentions: bool, jitter: Random | None = None) -> Inputs | None:
        """None if the document has no words."""
        text = _without_surrogates(document.text)
        offsets = document.words or find_words(text)
        if document.mentions:
            offsets = split_words_at(offsets, [m.span for m in (*document.mentions, *document.components)], text)
        if not offsets:
            return None
        words = [text[start:end] for start, end in offsets]
        follows_space = [start == 0 or text[start - 1].isspace() for start, _ in offsets]
        in_full = _with_long_forms(words, offsets, text)
        keys = list(map(_normalize, words))
        numbers = {key: number for number, key in enumerate(keys)}
        sentence, speaker = map(torch.tensor, _sentences_and_speakers(document, offsets))
        entity_tokens = tokenize_words(self.entity_tokenizer, words, follows_space)
        return Inputs(
            texts=[text],
            lengths=torch.tensor([len(words)]),
            finds_mentions=torch.tensor([finds_mentions]),
            offsets=offsets,
            words=words,
            keys=keys,
            keys_in_full=keys if in_full == words else list(map(_normalize, in_full)),
            spelt=list(map(_spell, in_full)),
            key_number=torch.tensor([numbers[key] for key in keys]),
            is_acronym=torch.tensor([word != long_form for word, long_form in zip(words, in_full, strict=True)]),
            is_content=torch.tensor([key not in _NO_CONTENT for key in keys]),
            continues_line=torch.tensor([False, *("\n" not in text[a:b] for (_, a), (b, _) in pairwise(offsets))]),
            shape=torch.tensor(list(map(Shape.of, words))),
            sentence=sentence,
            speaker=speaker,
            document=torch.zeros(len(words), dtype=torch.long),
            position=torch.arange(len(words)),
            windows=self.cut_windows(words, follows_space, sentence, jitter),
            tokens=entity_tokens.ids,
            token_word=entity_tokens.word,
            given_spans=_in_words(document.mentions, offsets),
            given_components=_in_words(document.components, offsets),
        )

    def count_tokens(self, texts: list[str]) -> list[int]:
        """About as many as the encoder will read."""
        plain = [" ".join(_without_surrogates(text).split()) for text in texts]
        return list(map(len, self.cut_windows.tokenizer.encode_batch_fast(plain)))


def _without_surrogates(text: str) -> str:
    return _SURROGATE.sub("\ufffd", text)


def _with_long_forms(words: list[str], offsets: list[Span], text: str) -> list[str]:
    """An acronym's long form takes the place of its first word, and its other words are left empty."""
    in_full = words.copy()
    for acronym in find_acronyms(text):
        for start, end in acronym.uses:
            first, stop = bisect_left(offsets, (start, 0)), bisect_left(offsets, (end, 0))
            if first < stop and offsets[first][0] == start:
                in_full[first:stop] = [text[slice(*acronym.long_form)], *[""] * (stop - first - 1)]
    return in_full


def _in_words(mentions: list[Mention], offsets: list[Span]) -> Tensor:
    starts, ends = zip(*offsets, strict=True)
    spans = [(bisect_left(starts, mention.start), bisect_right(ends, mention.end) - 1) for mention in mentions]
    return torch.tensor(spans, dtype=torch.long).view(-1, 2)


def _sentences_and_speakers(document: Document, words: list[Span]) -> tuple[list[int], list[int]]:
    """Those of each word."""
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
