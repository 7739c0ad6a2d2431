"""Candidates by name: the phrases around a mention's head, looked up in the alias table.

The phrase must hold the head, so "President Obama" reaches Obama and "the mayor of Paris" not Paris.
"""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional as F

from joint.inputs.batch import Inputs, Shape
from joint.model.features import Features
from joint.model.mentions.mention_encoder import Mentions
from joint.model.retrieval.masked_kb import AliasHits, MaskedKB
from joint.model.retrieval.wording import Wording, phrases_around
from joint.ragged import Groups, Tensors, count_between, rank_in_group


@dataclass
class AliasEvidence(Features):
    """How a phrase matched as it is written. None is below zero, which is what a candidate with no match has."""

    is_name: Tensor
    is_base_name: Tensor
    is_alias: Tensor
    is_last_word: Tensor
    is_initials: Tensor
    log_count: Tensor  # links seen with this alias
    prior: Tensor  # their share of the alias's links, less if those are few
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
    is_whole_synonym: Tensor  # whole: it has all the mention's content words, or all its capitalised ones
    is_whole_name: Tensor


@dataclass
class BestPhraseEvidence(Features):
    """How the mention's longest match did, in any wording. A candidate's other evidence is the best of all its own."""

    longest_is_name: Tensor
    longest_is_base_name: Tensor
    longest_is_stated: Tensor  # and no guess, as a last word is
    longest_log_count: Tensor
    longest_log_total: Tensor
    longest_share: Tensor
    longest_uniqueness: Tensor
    longest_matched_share: Tensor
    longest_is_whole_span: Tensor  # even to its article
    longest_is_singular: Tensor
    longest_is_spelt_out: Tensor


@dataclass
class AliasMatches(Tensors):
    mention: Tensor  # [matches]
    row: Tensor  # [matches]
    rank: Tensor  # [matches] among the entities that go by its phrase, from 0
    evidence: AliasEvidence
    best: BestPhraseEvidence


def match_aliases(mentions: Mentions, inputs: Inputs, depth: Tensor, kb: MaskedKB, per_phrase: int) -> AliasMatches:
    """Each of a mention's phrases keeps its `depth` of the `per_phrase` best entities."""
    phrases, places = _phrases(mentions, inputs)
    hits = kb.lookup(phrases, mentions.document[places[:, 0]], per_phrase)
    mention, start, end, wording = places[hits.phrase].T  # [matches] with the phrase's first and last word
    # A guessed name counts only where the text is written like one.
    hits.is_last_word &= inputs.is_capitalised[start] & (wording == Wording.AS_WRITTEN)
    hits.is_initials &= (inputs.shape[start] == Shape.CAPITALS) & (start == end) & (wording == Wording.AS_WRITTEN)

    is_as_written = wording == Wording.AS_WRITTEN
    rank = rank_in_group(torch.zeros_like(hits.count), hits.phrase)  # they come best first
    evidence = _evidence(hits, mentions, mention, start, end, is_as_written, inputs)
    best = _best_phrase(hits, evidence, Groups(mention, len(mentions)), wording)
    best.longest_is_whole_span &= (mentions.spans[mention] == torch.stack([start, end], 1)).all(1)
    as_written = evidence.map(lambda values: values * is_as_written)
    return AliasMatches(mention, hits.row, rank, as_written, best)[hits.has_a_source() & (rank < depth[mention])]


def _phrases(mentions: Mentions, inputs: Inputs) -> tuple[list[str], Tensor]:
    """The phrases, and [phrases, 4] their mention, first word, last word and Wording."""
    phrases, places = [], list[int]()
    for mention, (first, last, head) in enumerate(torch.column_stack([mentions.spans, mentions.heads]).tolist()):
        for phrase, start, end, wording in phrases_around(head, first, last, inputs):
            phrases.append(phrase)
            places += mention, start, end, wording
    return phrases, mentions.spans.new_tensor(places).view(-1, 4)


def _evidence(
    hits: AliasHits,
    mentions: Mentions,
    mention: Tensor,
    start: Tensor,
    end: Tensor,
    is_as_written: Tensor,
    inputs: Inputs,
) -> AliasEvidence:
    first, last = mentions.spans[mention].T
    is_capitalised = F.pad(inputs.is_capitalised, (0, 1))  # so that a word beyond either end is not
    matched, total = count_between(inputs.is_content, start, end), count_between(inputs.is_content, first, last)
    matched_capitals, capitals = count_between(is_capitalised, start, end), count_between(is_capitalised, first, last)
    has_capitals = matched_capitals > 0
    is_whole = (matched == total) | (has_capitals & (matched_capitals == capitals))
    return AliasEvidence(
        is_name=hits.is_name,
        is_base_name=hits.is_base_name,
        is_alias=hits.is_alias,
        is_last_word=hits.is_last_word,
        is_initials=hits.is_initials,
        log_count=hits.count.log1p() / 2,
        prior=hits.count / (hits.total + 1),
        uniqueness=1 / (1 + hits.rivals),
        log_matched_words=matched.log1p(),
        matched_share=matched / total.clamp(min=1),
        covers_mention=matched == total,
        is_longest_match=matched == Groups(mention, len(mentions)).max(matched * is_as_written)[mention],
        capitalised_share=matched_capitals / (end - start + 1),
        capitals_covered=matched_capitals / capitals.clamp(min=1),
        starts_name=(start == first) | ~is_capitalised[start - 1],
        ends_name=(end == last) | ~is_capitalised[end + 1],
        in_capitals=(inputs.shape[start] == Shape.CAPITALS) & (start == end),
        is_whole_synonym=is_whole & hits.is_synonym,
        is_whole_name=is_whole & hits.is_base_name & has_capitals,
    )


def _best_phrase(hits: AliasHits, evidence: AliasEvidence, by_mention: Groups, wording: Tensor) -> BestPhraseEvidence:
    is_stated = hits.is_name | hits.is_base_name | hits.is_alias
    share = evidence.matched_share
    is_longest = share >= by_mention.max(share * is_stated)[by_mention.index]
    best = BestPhraseEvidence(
        longest_is_name=hits.is_name,
        longest_is_base_name=hits.is_base_name,
        longest_is_stated=is_stated,
        longest_log_count=evidence.log_count,
        longest_log_total=hits.total.log1p() / 2,
        longest_share=hits.count / (hits.total + 1e-6),
        longest_uniqueness=evidence.uniqueness,
        longest_matched_share=share,
        longest_is_whole_span=is_stated,
        longest_is_singular=wording == Wording.SINGULAR,
        longest_is_spelt_out=wording == Wording.SPELT_OUT,
    )
    return best.map(lambda values: values * is_longest)
