"""What a description's fit to a name's candidates adds to that name's score as its antecedent."""

from dataclasses import dataclass
from typing import Annotated

import torch
from torch import Tensor, nn

from joint.inputs.batch import Inputs
from joint.model.features import Features, Layout, NamedLinear, Width
from joint.model.mentions.mention_encoder import Mentions
from joint.model.retrieval.candidates import Links
from joint.model.retrieval.descriptions import NAMES_BACK, Fits
from joint.ragged import BUCKETS, Groups, Tensors, bucket, look_up, one_hot, pair_key, rank_in_group, take

_HIDDEN = 64
_WORTH_WEIGHING = -4.0  # a logit
_SCALE = 4  # the bonus must be able to outweigh a score that is sure of the opposite


@dataclass
class Bonus(Tensors):
    """Logits for a few pairs of mentions, sorted by the later."""

    later: Tensor
    earlier: Tensor
    score: Tensor


@dataclass
class PairFit(Features):
    best_fit: Tensor
    fits_some: Tensor  # the probability that it describes one of the name's candidates
    fits_its_link: Tensor  # the same, weighed by the name's own votes
    fits_a_likely_one: Tensor  # and by their roots, so that a runner-up counts
    lead_over_other_names: Tensor
    name_has_link: Tensor
    description_has_link: Tensor
    same_type: Tensor
    same_sentence: Tensor
    next_sentence: Tensor
    names_between: Annotated[Tensor, Width(NAMES_BACK)]
    words_between: Annotated[Tensor, Width(BUCKETS)]


class DescribedAntecedents(nn.Module):
    def __init__(self, size: int, classes: Layout, dropout: float) -> None:
        super().__init__()
        self.dropout = nn.Dropout(dropout)
        self.description, self.name = (NamedLinear({"vector": size} | classes, _HIDDEN) for _ in range(2))
        self.pair = NamedLinear(PairFit.layout(), _HIDDEN)
        self.bonus = nn.Sequential(nn.GELU(), nn.Linear(_HIDDEN, _HIDDEN), nn.GELU(), nn.Linear(_HIDDEN, 1))

    def forward(self, fits: Fits, mentions: Mentions, links: Links, inputs: Inputs) -> Bonus:
        fits = fits.map(torch.detach)[fits.logit > _WORTH_WEIGHING]
        pairs, by_pair = fits.by_pair()
        later, earlier = pairs.description, pairs.name
        fit, has_link = fits.logit.sigmoid(), 1 - links.nil.detach().exp()
        vote = look_up(pair_key(fits.name, fits.row), links.candidates.keys, links.scores.detach().exp(), 0)
        best, (first, last) = by_pair.max(fit), mentions.spans.T
        types, sentences = mentions.types.detach().softmax(1), inputs.sentence[first]
        features = PairFit(
            best_fit=by_pair.max(fits.logit).clamp(max=8) / 4,
            fits_some=1 - fits.log_probabilities()[1].exp(),
            fits_its_link=by_pair.sum(fit * vote),
            fits_a_likely_one=by_pair.max(fit * vote**0.25),
            lead_over_other_names=best - Groups(later, len(mentions)).max(best)[later],
            name_has_link=has_link[earlier],
            description_has_link=has_link[later],
            same_type=(types[later] * types[earlier]).sum(1),
            same_sentence=sentences[later] == sentences[earlier],
            next_sentence=sentences[later] == sentences[earlier] + 1,
            names_between=one_hot(rank_in_group(earlier, later), NAMES_BACK),
            words_between=one_hot(bucket(first[later] - last[earlier] - 1), BUCKETS),
        )
        # Their vectors tell who does what, as in "Armstrong met the trumpeter".
        roles = torch.cat([self.dropout(mentions.vectors) / 2, mentions.classes()], 1)
        hidden = (
            self.description(take(roles, later)) + self.name(take(roles, earlier)) + self.pair(4 * features.stack())
        )
        return Bonus(later, earlier, _SCALE * best.sqrt() * self.bonus(hidden)[:, 0].float())
