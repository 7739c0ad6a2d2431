"""From a Document to Inputs. It needs no weights, so training runs it in the loader's workers."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress
from random import Random

import regex
import torch
from tokenizers import Tokenizer

from joint.document import Document, Span
from joint.inputs.batch import Inputs, Shape
from joint.inputs.passages import Passages
from joint.inputs.spans import in_words
from joint.inputs.tokenization import CACHED_WORDS, tokenize_words
from joint.inputs.voices import Voices
from joint.inputs.windows import WindowCutter
from joint.kb.indexes.aliases import normalize
from joint.kb.indexes.spelling import spell
from joint.lang import ENGLISH, Language
from joint.text.acronyms import find_acronyms
from joint.text.edits import Revision
from joint.text.hyphens import rejoined, unbroken
from joint.text.lines import find_lines, first_words
from joint.text.names import find_names
from joint.text.quotations import find_quotations
from joint.text.segmentation import MAX_SENTENCE_WORDS, find_sentence_starts, find_words, split_words_at
from joint.text.speakers import given_turns, with_labels
from joint.text.turns import find_turns

_SURROGATE = regex.compile(r"\p{Cs}")
_HYPHEN_AT_LINE_END = regex.compile(r"-(?<=\w-)[ \t]*\r?\n")
_normalize, _spell = lru_cache(CACHED_WORDS)(normalize), lru_cache(CACHED_WORDS)(spell)


@dataclass
class Preprocessor:
    cut_windows: WindowCutter
    entity_tokenizer: Tokenizer
    reads_speakers: bool = False  # in the layout, and the names of given ones
    languages: tuple[Language, ...] = (ENGLISH,)  # those that the network knows; the first is for any other

    def __post_init__(self) -> None:
        for tokenizer in (self.cut_windows.tokenizer, self.entity_tokenizer):
            tokenizer.encode_special_tokens = True  # "[SEP]" in a user's text is text

    def __reduce__(self) -> tuple[type, tuple]:
        return Preprocessor, tuple(vars(self).values())  # pickling forgets the setting above

    def language_for(self, document: Document) -> Language:
        return next((own for own in self.languages if own.code == document.language), self.languages[0])

    def __call__(self, document: Document, finds_mentions: bool, jitter: Random | None = None) -> Inputs | None:
        """Return the document's tensors, or None if it has no words."""
        original, language = document.text, self.language_for(document)
        document, labelling = with_labels(document) if self.reads_speakers else (document, Revision(original, []))
        text = _without_surrogates(document.text)
        offsets = document.words or rejoined(find_words(text, language), text, self._count_pieces)
        if document.mentions:
            offsets = split_words_at(offsets, [m.span for m in (*document.mentions, *document.components)], text)
        if not offsets:
            return None
        words, lines = [unbroken(text[start:end]) for start, end in offsets], find_lines(text, language)
        line_starts = first_words(lines, offsets)
        follows_space = _follows_space(text, offsets, line_starts)
        in_full = _with_long_forms(words, offsets, text)
        keys = list(map(_normalize, words))
        numbers = {key: number for number, key in enumerate(keys)}
        sentence = torch.tensor(_sentences(document, offsets, line_starts, language))
        is_given = any(document.speakers or ()) or not self.reads_speakers
        conversation = given_turns(document) if is_given else find_turns(lines)
        entity_tokens = tokenize_words(self.entity_tokenizer, words, follows_space)
        names = dict(find_names(text, lines, language))
        name_spans = in_words(names, offsets)
        has_words = name_spans[:, 0] <= name_spans[:, 1]  # given words may leave some text out
        return Inputs(
            language=language,
            texts=[_without_surrogates(original)],
            lengths=torch.tensor([len(words)]),
            finds_mentions=torch.tensor([finds_mentions]),
            offsets=list(map(labelling.to_old, offsets)) if labelling.old_spans else offsets,
            words=words,
            keys=keys,
            keys_in_full=keys if in_full == words else list(map(_normalize, in_full)),
            spelt=list(map(_spell, in_full)),
            key_number=torch.tensor([numbers[key] for key in keys]),
            is_acronym=torch.tensor([word != long_form for word, long_form in zip(words, in_full, strict=True)]),
            is_content=torch.tensor([bool(key) and key not in language.no_content for key in keys]),
            continues_line=torch.tensor([word > 0 and word not in line_starts for word in range(len(words))]),
            shape=torch.tensor(list(map(Shape.of, words))),
            sentence=sentence,
            names=list(compress(names.values(), has_words.tolist())),
            name_spans=name_spans[has_words],
            voices=Voices.of(conversation, find_quotations(text, language), words, keys, offsets, language),
            document=torch.zeros(len(words), dtype=torch.long),
            position=torch.arange(len(words)),
            passages=Passages.of(torch.arange(len(words))),
            windows=self.cut_windows(words, follows_space, sentence, jitter),
            tokens=entity_tokens.ids,
            token_word=entity_tokens.word,
            given_spans=in_words([mention.span for mention in document.mentions], offsets),
            given_components=in_words([component.span for component in document.components], offsets),
        )

    def _count_pieces(self, word: str) -> int:
        return len(tokenize_words(self.entity_tokenizer, [word], [True]))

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


def _follows_space(text: str, words: list[Span], line_starts: set[int]) -> list[bool]:
    """Tell for each word whether a space comes before it. A line break after a hyphen is no space."""
    follows_space = [start == 0 or text[start - 1].isspace() for start, _ in words]
    for hyphen in _HYPHEN_AT_LINE_END.finditer(text):
        word = bisect_left(words, (hyphen.end(), 0))
        if word < len(words) and word not in line_starts:
            follows_space[word] = False
    return follows_space


def _sentences(document: Document, words: list[Span], line_starts: set[int], language: Language) -> list[int]:
    """Return each word's sentence index."""
    if not document.sentences:
        breaks = list(find_sentence_starts(document.text, words, language, line_starts))
        return [bisect_right(breaks, index) for index in range(len(words))]
    starts = [start for start, _ in document.sentences]
    given = [max(bisect_right(starts, start) - 1, 0) for start, _ in words]
    sentence, first = [0] * len(words), 0
    for index in range(1, len(words)):
        if given[index] != given[index - 1] or index - first >= 4 * MAX_SENTENCE_WORDS:
            first = index
        sentence[index] = sentence[index - 1] + (first == index)
    return sentence
