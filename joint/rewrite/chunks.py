"""Passages for a retrieval index. Each knows whom its pronouns stand for, though the name may lie in another."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Integral

from joint.document import Chain, Document, Mention, Span
from joint.errors import JointError
from joint.lang import language_of
from joint.text.edits import Revision
from joint.text.segmentation import find_sentences


@dataclass
class Chunk:
    start: int
    end: int
    text: str
    resolved: str
    """The text with names for its pronouns."""
    entities: list[str]
    """The ids of those that it refers to, in the order of their first mentions."""
    names: list[str]
    """One for each of `entities`."""


def chunks(document: Document, max_words: int, revision: Revision) -> list[Chunk]:
    """`revision` is the resolved text."""
    if not isinstance(max_words, Integral) or max_words < 1:
        raise JointError(f"a chunk's most words must be a whole number above 0, not {max_words!r}")
    mentions = sorted(document.mentions, key=lambda mention: mention.start)
    chains, made = {chain.id: chain for chain in document.chains}, []
    for start, end in _spans(document, max_words):
        first, stop = (bisect_left(mentions, offset, key=lambda mention: mention.start) for offset in (start, end))
        links = (link for mention in mentions[first:stop] for link in _links(mention, chains))
        names = {link.entity: link.name or link.entity for link in links if link.entity}
        with_names = revision.text[slice(*revision.to_new((start, end)))]
        made.append(Chunk(start, end, document.text[start:end], with_names, list(names), list(names.values())))
    return made


def _links(mention: Mention, chains: dict[int, Chain]) -> list[Mention | Chain]:
    """A group's mention refers to its members."""
    members = chains[mention.chain].members if mention.chain in chains else []
    return [mention, *(chains[member] for member in members if member in chains)]


def _spans(document: Document, max_words: int) -> Iterator[Span]:
    """Together they hold all but the white space between them."""
    text = document.text
    cuts = [start for start, _ in document.sentences or find_sentences(text, language_of(document.language))][1:]
    first = last = words = 0
    for start, end in zip([0, *cuts], [*cuts, len(text)], strict=True):
        sentence = text[start:end]
        if not (length := len(sentence.split())):
            continue
        if words and words + length > max_words:
            yield first, last
            words = 0
        if not words:
            first = end - len(sentence.lstrip())
        last, words = start + len(sentence.rstrip()), words + length
    if words:
        yield first, last
