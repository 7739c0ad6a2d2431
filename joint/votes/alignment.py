"""Matching a linker's spans to the mentions of chains, which are cut differently."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import replace

from joint.document import Document, Mention, Span
from joint.errors import check_choice
from joint.lang import ENGLISH, Language
from joint.text.segmentation import find_words

MATCHINGS = ("head", "exact")
_POSSESSIVE = (*ENGLISH.possessive_endings, "'", "’")


def head_of(mention: Mention, language: Language = ENGLISH) -> Span:
    """The mention's head word. Where none is annotated: the last word before a preposition or a clause."""
    if mention.head:
        return mention.head
    head = (0, len(mention.text))
    for index, (start, end) in enumerate(find_words(mention.text, language)):
        word = mention.text[start:end]
        if index and (word in language.after_head or word in (",", "(")):
            break
        if word[0].isalnum():
            head = start, end
    return mention.start + head[0], mention.start + head[1]


def kind_of(mention: Mention, language: Language = ENGLISH) -> str:
    """The mention's kind. Where none is annotated, its spelling decides."""
    if mention.kind:
        return mention.kind
    word = mention.text.lower()
    if (
        word in language.pronouns or word in language.demonstratives
    ) and mention.text not in language.spelt_like_pronouns:
        return "pronoun"
    return "name" if mention.text[head_of(mention, language)[0] - mention.start].isupper() else "nominal"


def without_possessive(mention: Mention) -> Span:
    ending = next((e for e in _POSSESSIVE if mention.text.endswith(e) and len(mention.text) > len(e)), "")
    return mention.start, mention.end - len(ending)


def align(spans: Iterable[Span], mentions: list[Mention], matching: str) -> dict[Span, Mention]:
    """The mention that each span stands for, where there is one.

    With `head`, a span must hold the mention's head word: "Valery Ivankov" stands for "vendor Valery
    Ivankov", but "Paris" not for "the mayor of Paris". Of several such mentions it takes the closest fit.
    """
    check_choice(matching, MATCHINGS, "matching")
    exact = {mention.span: mention for mention in mentions}
    headed = sorted(((head_of(m), m) for m in mentions if matching == "head"), key=lambda pair: pair[0])
    heads = [head for head, _ in headed]
    aligned = {}
    for start, end in spans:
        inside = headed[bisect_left(heads, (start, 0)) : bisect_left(heads, (end, 0))]
        # A mention strictly inside the span is another thing: "York" is not "University of York".
        options = [m for head, m in inside if head[1] <= end and 2 * (m.end - m.start) > end - start]
        if (start, end) in exact:
            aligned[start, end] = exact[start, end]
        elif options:
            aligned[start, end] = min(options, key=lambda m: abs(m.start - start) + abs(m.end - end))
    return aligned


def with_chains(links: Document, chains: Document, matching: str) -> Document:
    """A linker's mentions, each in the chain of the mention that it stands for."""
    aligned = align((mention.span for mention in links.mentions), chains.mentions, matching)
    mentions = [replace(m, chain=aligned[m.span].chain if m.span in aligned else None) for m in links.mentions]
    return replace(links, mentions=mentions, chains=[])
