"""The coreference head: each mention scores the earlier ones, coarsely and then finely.

It sees what each mention links to by itself, so that links help chains as chains help links.
"""

from dataclasses import dataclass
from functools import partial
from typing import Annotated

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from joint.inputs.batch import Inputs
from joint.model.coref.described_antecedents import Bonus
from joint.model.coref.look_back import Block, blocks
from joint.model.coref.speakers import Speakers
from joint.model.features import Features, Layout, NamedLinear, WeightedSum, Width
from joint.model.mentions.mention_encoder import Mentions
from joint.model.mentions.surface_forms import SurfaceForms
from joint.model.retrieval.candidates import TopLinks
from joint.ragged import BUCKETS, IMPOSSIBLE, bucket, one_hot, take

_KEPT_IN_PREDICTION = 12  # once trained, the coarse scores have the right antecedent near the top
_COARSE_SIZE = 96
_NEAREST, _HEAD_START = 4, 100  # so many mentions always reach the fine scorer
_SAME = 0.99  # a cosine


@dataclass
class Antecedents:
    index: Tensor  # [mentions, k] earlier mentions; a mention itself pads
    scores: Tensor  # [mentions, k] logits, against 0 for "none"; IMPOSSIBLE pads
    coarse: Tensor  # [mentions, k] the part of the score that chose them


def with_none(scores: Tensor) -> Tensor:
    """[mentions, 1 + k] logits, those of having no antecedent first."""
    return F.pad(scores, (1, 0))


@dataclass
class Likeness(Features):
    """Cheap enough for every pair."""

    phrase_cosine: Tensor
    name_cosine: Tensor
    head_cosine: Tensor
    same_entity: Tensor  # the probability that both have their top link, if it is one entity,
    different_entity: Tensor  # and if it is two
    same_participant: Tensor  # by the layout, as an "I" and the label of its turn are
    different_participant: Tensor


@dataclass
class PairFeatures(Likeness):
    """The features of a mention and an antecedent that reach the fine scorer."""

    same_speaker: Tensor
    different_speaker: Tensor
    same_quotation: Tensor
    later_is_quoted: Tensor
    earlier_is_quoted: Tensor
    later_is_group: Tensor
    earlier_is_group: Tensor
    later_is_label: Tensor
    earlier_is_label: Tensor
    is_nested: Tensor
    is_side_by_side: Tensor  # as in an apposition
    shares_head: Tensor
    same_type: Tensor
    same_phrase: Tensor
    same_name: Tensor
    same_head_word: Tensor
    is_latest_with_head_word: Tensor
    mention_distance: Annotated[Tensor, Width(BUCKETS)]
    sentence_distance: Annotated[Tensor, Width(BUCKETS)]


class AntecedentScorer(nn.Module):
    def __init__(self, size: int, classes: Layout, keep: int, dropout: float) -> None:
        super().__init__()
        self.keep = keep
        self.dropout = nn.Dropout(dropout)
        self.coarse = nn.Linear(size, 2 * _COARSE_SIZE)
        self.coarse_likeness = WeightedSum(
            Likeness, phrase_cosine=2.0, name_cosine=2.0, head_cosine=3.0, same_entity=2.0, same_participant=3.0
        )
        self.coarse_distance = nn.Parameter(-0.3 * torch.arange(float(BUCKETS)))
        self.roles = NamedLinear({"vector": size} | classes, 4 * size)
        self.pair = NamedLinear({"product": size} | PairFeatures.layout(), size)
        self.fine = nn.Sequential(nn.GELU(), nn.Linear(size, size // 2), nn.GELU(), nn.Linear(size // 2, 1))

    def forward(
        self, mentions: Mentions, forms: SurfaceForms, links: TopLinks, bonus: Bonus, speakers: Speakers, inputs: Inputs
    ) -> Antecedents:
        vectors = self.dropout(mentions.vectors)
        queries, keys = self.coarse(vectors).chunk(2, 1)
        as_anaphor, as_antecedent, left, right = self.roles(torch.cat([vectors, mentions.classes()], 1)).chunk(4, 1)
        keep = self.keep if self.training else min(self.keep, _KEPT_IN_PREDICTION)
        keep, is_quoted_i = min(keep, len(mentions)), speakers.is_quoted_i

        results = []
        for block in blocks(mentions, forms, inputs, keep):
            # Coarse: [later, earlier]
            later, likeness = block.later[:, None], _likeness(block, forms, links, speakers)
            # A speaker must find its chain without its quoted "I", which only follows it there.
            block.is_allowed &= ~(is_quoted_i[block.earlier] & (speakers.quotation[later] < 0))
            distance = later - block.earlier
            match = (queries[block.later] @ keys[block.earlier].T).float() / _COARSE_SIZE**0.5
            coarse = match + self.coarse_likeness(likeness) + self.coarse_distance[bucket(distance)]
            coarse = (coarse + _spread(bonus, block)).masked_fill(~block.is_allowed, IMPOSSIBLE)
            best = (coarse + _HEAD_START * (distance <= _NEAREST)).topk(keep).indices
            of_best = partial(torch.gather, dim=1, index=best)

            # Fine: [later, keep]
            is_allowed, coarse = of_best(block.is_allowed), of_best(coarse)
            earlier = torch.where(is_allowed, block.earlier[best], later)
            features = _pair_features(later, earlier, likeness.map(of_best), mentions, speakers, inputs)
            # Doubled, since they are a few dozen beside hundreds of learnt ones.
            hidden = self.pair(torch.cat([take(left, later) * take(right, earlier), 2 * features.stack()], 2))
            fine = self.fine(hidden + take(as_anaphor, later) + take(as_antecedent, earlier))[..., 0].float()
            results.append((earlier, (coarse + fine).masked_fill(~is_allowed, IMPOSSIBLE), coarse))
        index, scores, coarse = (torch.cat(column) for column in zip(*results, strict=True))
        return Antecedents(index, scores, coarse)


def _spread(bonus: Bonus, block: Block) -> Tensor:
    """[later, earlier]. A bonus is for a recent mention, and those are the last columns, in order."""
    row = bonus.later - block.later[0]
    column = len(block.earlier) - 1 - (block.earlier[-1] - bonus.earlier)
    is_inside = (row >= 0) & (row < len(block.later)) & (column >= 0)
    scores = bonus.score.new_zeros(block.is_allowed.shape)
    return scores.index_put((row * is_inside, column * is_inside), bonus.score * is_inside, accumulate=True)


def _likeness(block: Block, forms: SurfaceForms, links: TopLinks, speakers: Speakers) -> Likeness:
    def cosines(directions: Tensor) -> Tensor:
        return (directions[block.later] @ directions[block.earlier].T).float()

    both_linked = links.probability[block.later, None] * links.probability[block.earlier]
    agree = links.row[block.later, None] == links.row[block.earlier]
    ours, theirs = speakers.participant[block.later, None], speakers.participant[block.earlier]
    both_take_part, are_one = (ours > 0) & (theirs > 0), ours == theirs
    return Likeness(
        phrase_cosine=cosines(forms.phrase),
        name_cosine=cosines(forms.name),
        head_cosine=cosines(forms.head),
        same_entity=both_linked * agree,
        different_entity=both_linked * ~agree,
        same_participant=both_take_part & are_one,
        different_participant=both_take_part & ~are_one,
    )


def _pair_features(
    later: Tensor, earlier: Tensor, likeness: Likeness, mentions: Mentions, speakers: Speakers, inputs: Inputs
) -> PairFeatures:
    first, last = mentions.spans.T
    sentence, speaker, quotation = inputs.sentence[first], inputs.voices.speaker[first], speakers.quotation
    each_later = later.expand_as(earlier)
    types = mentions.types.detach().softmax(1)
    words_between = first[later] - last[earlier] - 1
    same_head_word = likeness.head_cosine > _SAME
    latest_with_head_word = torch.where(same_head_word & (earlier < later), earlier, 0).amax(1, keepdim=True)
    return PairFeatures(
        **vars(likeness),
        same_speaker=(speaker[later] == speaker[earlier]) & (speaker[later] > 0),
        different_speaker=speaker[later] != speaker[earlier],
        same_quotation=(quotation[later] == quotation[earlier]) & (quotation[later] >= 0),
        later_is_quoted=quotation[each_later] >= 0,
        earlier_is_quoted=quotation[earlier] >= 0,
        later_is_group=mentions.is_group[each_later],
        earlier_is_group=mentions.is_group[earlier],
        later_is_label=speakers.is_label[each_later],
        earlier_is_label=speakers.is_label[earlier],
        is_nested=last[earlier] >= last[later],
        is_side_by_side=(words_between >= 0) & (words_between <= 2),
        shares_head=mentions.heads[later] == mentions.heads[earlier],
        same_type=(types[later] * types[earlier]).sum(2),
        same_phrase=likeness.phrase_cosine > _SAME,
        same_name=likeness.name_cosine > _SAME,
        same_head_word=same_head_word,
        is_latest_with_head_word=same_head_word & (earlier == latest_with_head_word),
        mention_distance=one_hot(bucket(later - earlier), BUCKETS),
        sentence_distance=one_hot(bucket(sentence[later] - sentence[earlier]), BUCKETS),
    )
