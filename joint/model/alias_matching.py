"""Candidates by name: the phrases around a mention's head, looked up in the alias table.

The phrase must hold the head, so "President Obama" reaches Obama and "the mayor of Paris" not Paris.
"""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional as F

from joint.model.features import Features
from joint.model.inputs import Inputs, Shape
from joint.model.masked_kb import MaskedKB
from joint.model.mentions import Mentions
from joint.model.ops import Groups, Tensors

_REACH = 7  # words on either side of the head
_PER_PHRASE = 8


@dataclass
class AliasEvidence(Features):
    """How a phrase matched. None is below zero, which is what a candidate with no match has."""

    is_name: Tensor
    is_base_name: Tensor
    is_alias: Tensor
    is_last_word: Tensor
    is_initials: Tensor
    log_count: Tensor  # links seen with this alias
    prior: Tensor  # their share of the alias's links
    uniqueness: Tensor  # 1 / the number of entities that go by it
    log_matched_words: Tensor
    matched_share: Tensor  # of the mention's content words
    covers_mention: Tensor
    is_longest_match: Tensor
    capitalised_share: Tensor  # of the phrase's words
    capitals_covered: Tensor  # the share of the mention's capitalised words that are in the phrase
    starts_name: Tensor  # no capitalised word of the mention comes just before the phrase,
    ends_name: Tensor  # or just after it
    in_capitals: Tensor


@dataclass
class NameRules(Features):
    """Read by rules and not learnt, since Wikipedia has no synonyms and is no small KB."""

    is_synonym: Tensor
    is_whole_name: Tensor


@dataclass
class AliasMatches(Tensors):
    mention: Tensor  # [matches]
    row: Tensor  # [matches]
    evidence: AliasEvidence
    rules: NameRules


def match_aliases(mentions: Mentions, inputs: Inputs, kb: MaskedKB) -> AliasMatches:
    phrases, places = _phrases(mentions, inputs.spellings)
    hits = kb.lookup(phrases, mentions.document[places[:, 0]], _PER_PHRASE)
    mention, start, end = places[hits.phrase].T  # [matches] the phrase's first and last word
    first, last = mentions.spans[mention].T

    is_capitalised = F.pad(inputs.is_capitalised, (0, 1))  # so that a word beyond either end is not
    in_capitals = (inputs.shape[start] == Shape.CAPITALS) & (start == end)
    # A guessed name counts only where the text is written like one.
    hits.is_last_word &= is_capitalised[start]
    hits.is_initials &= in_capitals

    matched, total = _count(inputs.is_content, start, end), _count(inputs.is_content, first, last)
    matched_capitals, capitals = _count(is_capitalised, start, end), _count(is_capitalised, first, last)
    evidence = AliasEvidence(
        is_name=hits.is_name,
        is_base_name=hits.is_base_name,
        is_alias=hits.is_alias,
        is_last_word=hits.is_last_word,
        is_initials=hits.is_initials,
        log_count=hits.count.log1p() / 2,
        prior=hits.prior,
        uniqueness=1 / (1 + hits.rivals),
        log_matched_words=matched.log1p(),
        matched_share=matched / total.clamp(min=1),
        covers_mention=matched == total,
        is_longest_match=matched == Groups(mention, len(mentions)).max(matched)[mention],
        capitalised_share=matched_capitals / (end - start + 1),
        capitals_covered=matched_capitals / capitals.clamp(min=1),
        starts_name=(start == first) | ~is_capitalised[start - 1],
        ends_name=(end == last) | ~is_capitalised[end + 1],
        in_capitals=in_capitals,
    )
    has_capitals = matched_capitals > 0
    is_whole = (matched == total) | (has_capitals & (matched_capitals == capitals))
    rules = NameRules(is_synonym=is_whole & hits.is_synonym, is_whole_name=is_whole & hits.is_base_name & has_capitals)
    return AliasMatches(mention, hits.row, evidence, rules)[hits.has_a_source()]


def _phrases(mentions: Mentions, spellings: list[str]) -> tuple[list[str], Tensor]:
    """The runs of words that hold a head, and [phrases, 3] their mention, first word and last word."""
    phrases, places = [], []
    for mention, ((first, last), head) in enumerate(zip(mentions.spans.tolist(), mentions.heads.tolist(), strict=True)):
        starts = [start for start in range(max(first, head - _REACH), head + 1) if spellings[start]]
        ends = [end for end in range(head, min(last, head + _REACH) + 1) if spellings[end]]
        for start in starts:
            phrases += ["".join(spellings[start : end + 1]) for end in ends]
            places += [(mention, start, end) for end in ends]
    return phrases, mentions.spans.new_tensor(places).view(-1, 3)


def _count(flags: Tensor, first: Tensor, last: Tensor) -> Tensor:
    """How many words from `first` to `last` have the flag."""
    before = F.pad(torch.cumsum(flags, 0), (1, 0))
    return before[last + 1] - before[first]
