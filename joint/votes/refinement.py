"""Improving another linker's output with chains.

Chains have mistakes, and a linker is mostly right about names. So only names that could be one name vote
together, and a chain takes no link from a name that shares no word with its first.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate

from joint.document import Chain, Document, Layer, Mention, Span, link_of
from joint.errors import JointError
from joint.lang import Language, language_of
from joint.lang.pronouns import Pronoun
from joint.text.segmentation import find_words
from joint.votes.alignment import align, head_of, kind_of, without_possessive
from joint.votes.voting import VOTES, vote

# "We" and "you" seldom stand for just one entity.
_REFERRING = Pronoun.I | Pronoun.HE | Pronoun.SHE | Pronoun.IT | Pronoun.THEY
_LONGEST_DESCRIPTION = 3
_CREDIT = {"recognized_by": "joint", "linked_by": "joint"}


def named_links(links: Document) -> list[Mention]:
    """A link on "album" is to the class, and says nothing of which album is meant."""
    return [link for link in links.mentions if link.entity and not link.text.islower()]


def refine(
    links: Document, chains: Document, strategy: str = "vote", matching: str = "exact", nil_votes: bool = False
) -> Document:
    """Vote within each chain, and extend its link to its pronouns and descriptions."""
    if strategy not in VOTES:
        raise JointError(f"unknown vote {strategy!r}; choose from {', '.join(VOTES)}")
    language = language_of(chains.language)
    stands_for = align((link.span for link in links.mentions), chains.mentions, matching)
    voted = vote(_grouped(links, stands_for, language), strategy, nil_votes)
    named = {stands_for[link.span].span: link for link in named_links(voted) if link.span in stands_for}
    described = dict(_descriptions(voted, chains, language))

    reported, linked = {link.span for link in voted.mentions}, _Coverage([m.span for m in voted.mentions if m.entity])
    mentions = list(voted.mentions)
    for cluster in chains.clusters():
        for mention, link in _follow(cluster, named, described, language):
            span = without_possessive(mention)
            if _refers_back(mention, language) and span not in reported and not linked.touches(head_of(mention)):
                mentions.append(Mention(*span, chain=link.chain, extra=dict(_CREDIT), **link_of(link)))
    mentions.sort(key=lambda mention: (mention.start, -mention.end))
    refined = replace(links, mentions=mentions, quotes=[], layers=links.layers - {Layer.QUOTES} | {Layer.CHAINS})
    return replace(refined, chains=[Chain(first.chain or 0, **link_of(first)) for first, *_ in refined.clusters()])


def _grouped(links: Document, stands_for: dict[Span, Mention], language: Language) -> Document:
    """The links, chained where they are in one chain of ours and one name has all the words of the other."""
    fuller: dict[int, list[tuple[set[str], int]]] = {}
    groups = list(range(len(links.mentions)))
    for index, link in sorted(enumerate(links.mentions), key=lambda pair: -len(pair[1].text)):
        if link.span in stands_for and (chain := stands_for[link.span].chain) is not None:
            names, words = fuller.setdefault(chain, []), _words(link, language)
            groups[index] = next((group for name, group in names if words <= name), index)
            names.append((words, groups[index]))
    mentions = [replace(link, chain=group) for link, group in zip(links.mentions, groups, strict=True)]
    return replace(links, mentions=mentions, chains=[])


def _descriptions(links: Document, chains: Document, language: Language) -> Iterator[tuple[Span, Mention]]:
    """In "X is a song", the description's span and X's link. The chain often starts there, without X."""
    defining = rf"(?:{language.copula_pattern}) (?={language.article_pattern})"
    is_a = re.compile(rf"\W?(?: \([^\n]{{0,200}}?\))?(?:,[^.\n]{{0,100}},)? {defining}")
    sentence_start = re.compile(rf"(?:\A|[.!?] |\n)\W?(?i:{language.article_pattern})?\Z")
    longest = {mention.start: mention for mention in sorted(chains.mentions, key=lambda mention: mention.end)}
    for link in named_links(links):
        verb = is_a.match(links.text, link.end)
        if verb and verb.end() in longest and sentence_start.search(links.text, max(link.start - 8, 0), link.start):
            yield longest[verb.end()].span, link


def _follow(
    cluster: list[Mention], named: dict[Span, Mention], described: dict[Span, Mention], language: Language
) -> Iterator[tuple[Mention, Mention]]:
    """Yield each mention with the chain's latest link, once there is one."""
    first_name = next((_words(mention, language) for mention in cluster if kind_of(mention) == "name"), None)
    latest = None
    for mention in cluster:
        link = named.get(mention.span)
        fits = link and (not first_name or first_name & _words(link, language))
        latest = link if fits else described.get(mention.span, latest)
        if latest:
            yield mention, latest


def _words(mention: Mention, language: Language) -> set[str]:
    return set(re.findall(r"\w\w+", mention.text.lower())) - language.articles


def _refers_back(mention: Mention, language: Language) -> bool:
    """A pronoun, or a short definite description. "A German politician" says something new instead."""
    if kind_of(mention, language) == "nominal":
        first = mention.text[slice(*find_words(mention.text, language)[0])].lower()
        return first in language.definite_determiners and len(mention.text.split()) <= _LONGEST_DESCRIPTION
    word = mention.text.lower()
    return bool((language.pronouns.get(word) or language.stands_for(word)) & _REFERRING)


class _Coverage:
    def __init__(self, spans: list[Span]) -> None:
        spans = sorted(spans)
        self.starts = [start for start, _ in spans]
        self.reach = [0, *accumulate((end for _, end in spans), max)]

    def touches(self, span: Span) -> bool:
        return self.reach[bisect_left(self.starts, span[1])] > span[0]
