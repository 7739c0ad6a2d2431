"""The `.jsonlines` of e2e-coref and the systems after it: `sentences` of words, with `clusters` and `speakers`."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from joint.document import Document, Layer, Mention, Span
from joint.errors import JointError
from joint.formats.corpora.grid import Grid, WordJoiner
from joint.formats.fields import Fields

_FIELDS = ("doc_key", "sentences", "clusters", "speakers")
_NOBODY = "-"


def has_layout(record: dict[str, Any]) -> bool:
    return isinstance(record.get("sentences"), list) and not any(str(key).strip().lower() == "text" for key in record)


def from_record(record: dict[str, Any]) -> Document:
    if "subtoken_map" in record:
        raise JointError("its `sentences` are a tokenizer's pieces (it has a `subtoken_map`); use the file of words")
    fields, joiner = Fields(record, "a document", _FIELDS), WordJoiner()
    sentences = _lists_of(str, fields.required("sentences", list), "`sentences` must be lists of words")
    for sentence in sentences:
        for word in sentence:
            joiner.add(word)
        joiner.end_sentence()

    clusters = _lists_of(list, fields.optional("clusters", list) or [], "`clusters` must be lists of [first, last]")
    mentions = [
        Mention(*_span(bounds, joiner.words), chain=chain)
        for chain, cluster in enumerate(clusters)
        for bounds in cluster
    ]
    layers = {Layer.MENTIONS, Layer.CHAINS} if "clusters" in fields else set()
    if 1 in Counter(mention.chain for mention in mentions).values():
        layers.add(Layer.SINGLETONS)
    return Document(
        joiner.text,
        fields.optional("doc_key", str, int),
        sorted(mentions, key=lambda mention: (mention.start, -mention.end)),
        layers=frozenset(layers),
        words=joiner.words,
        sentences=joiner.sentences,
        speakers=_speakers(fields.optional("speakers", list) or [], sentences),
        extra=fields.extra,
    )


def _lists_of(type: type, values: list[Any], fault: str) -> list[list[Any]]:
    if not all(isinstance(value, list) and all(isinstance(item, type) for item in value) for value in values):
        raise JointError(fault)
    return values


def _span(bounds: list[Any], words: list[Span]) -> Span:
    if list(map(type, bounds)) != [int, int] or not 0 <= bounds[0] <= bounds[1] < len(words):
        raise JointError(f"the mention {bounds!r:.40} is not the first and the last of {len(words)} words, from 0")
    return words[bounds[0]][0], words[bounds[1]][1]


def _speakers(by_word: list[Any], sentences: list[list[str]]) -> list[str | None] | None:
    """Return each sentence's speaker, who is that of its first word."""
    _lists_of(str, by_word, "`speakers` must be lists of names, one for each word")
    if by_word and list(map(len, by_word)) != list(map(len, sentences)):
        raise JointError("`speakers` must have a name for each word of `sentences`")
    speakers = [None if own[0] in (_NOBODY, "_", "") else own[0] for own in by_word if own]
    return speakers if any(speakers) else None


def write(documents: Iterable[Document]) -> Iterator[str]:
    for number, document in enumerate(documents, 1):
        grid = Grid(document, number)
        record = {
            "doc_key": grid.name,
            "sentences": [list(map(grid.form, words)) for words, _ in grid.sentences],
            "speakers": [[speaker or _NOBODY] * len(words) for words, speaker in grid.sentences],
            "clusters": [list(map(grid.word_range, cluster)) for cluster in document.clusters()],
        }
        yield json.dumps(record, ensure_ascii=False) + "\n"
