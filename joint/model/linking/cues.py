"""What is known of a mention and of the KB before any candidate is looked at."""

from dataclasses import dataclass

import torch
from torch import Tensor

from joint.inputs.batch import Inputs
from joint.model.features import Features
from joint.model.mentions.mention_encoder import Mentions
from joint.model.mentions.surface_forms import SurfaceForms
from joint.model.retrieval.masked_kb import MaskedKB
from joint.ragged import Groups, count_between, pair_key


@dataclass
class Cues(Features):
    """A chain has the greatest of its witnesses'. "Elsewhere" is in the passages around the mention."""

    is_given: Tensor
    is_found: Tensor  # by the detector, and not only listed by the KB
    has_given_candidates: Tensor
    head_is_capitalised: Tensor
    share_of_capitals: Tensor
    capital_is_telling: Tensor  # it has one that starts no sentence
    head_is_capitalised_elsewhere: Tensor
    head_is_lower_case_elsewhere: Tensor
    follows_capital: Tensor  # as if it were a part of a longer name
    precedes_capital: Tensor
    text_has_capitals: Tensor
    has_defined_acronym: Tensor
    head_rarity: Tensor
    log_words: Tensor
    kb_smallness: Tensor
    kb_has_counts: Tensor

    @classmethod
    def of(
        cls, mentions: Mentions, forms: SurfaceForms, inputs: Inputs, kb: MaskedKB, has_given_candidates: Tensor
    ) -> "Cues":
        (first, last), head, document = mentions.spans.T, mentions.heads, mentions.document
        is_telling = inputs.has_telling_capital
        words = count_between(inputs.is_content, first, last).clamp(min=1)
        rarity = kb.encoder.vocabulary.weights_of(forms.token) * (forms.word == head[forms.mention])

        passages = inputs.passages
        passage = passages.of_word[head]
        spellings, by_spelling = Groups.by_key(pair_key(inputs.key_number, passages.of_word))

        def elsewhere(flags: Tensor) -> Tensor:
            uses = passages.nearby(by_spelling.sum(flags.long()), spellings, inputs.key_number[head], passage)
            return uses.sum(1) > flags[head]

        return cls(
            is_given=~inputs.finds_mentions[document],
            is_found=~mentions.is_only_listed,
            has_given_candidates=has_given_candidates,
            head_is_capitalised=inputs.is_capitalised[head],
            share_of_capitals=(count_between(inputs.is_capitalised, first, last) / words).clamp(max=1),
            capital_is_telling=count_between(is_telling, first, last) > 0,
            head_is_capitalised_elsewhere=elsewhere(is_telling),
            head_is_lower_case_elsewhere=elsewhere(~inputs.is_capitalised),
            follows_capital=inputs.is_capitalised[first - 1] & inputs.continues_line[first],
            precedes_capital=(inputs.is_capitalised & inputs.continues_line)[(last + 1) % len(inputs)],
            text_has_capitals=passages.sum_around(inputs.is_capitalised.long(), passages.of_word)[passage] > 0,
            has_defined_acronym=count_between(inputs.is_acronym, first, last) > 0,
            head_rarity=Groups(forms.mention, len(mentions)).sum(rarity).clamp(max=2) / 2,
            log_words=words.log() / 2,
            kb_smallness=torch.full_like(mentions.scores, kb.smallness),
            kb_has_counts=~kb.mask.hides_counts[document] & kb.store.has_counts,
        )
