"""How sure a mention is of its chain: the probability that most of the others in it refer to the same thing.

For a mention that stands alone, it is the probability that it should. The decoder is too sure of itself on
the text that it was trained on, so the correction is fitted afterwards, on held-out text (scripts/calibrate.py).
"""

from dataclasses import dataclass
from functools import partial
from typing import Annotated

import torch
from torch import Tensor, nn

from joint.document import KINDS
from joint.inputs.passages import Passages
from joint.model.coref.clustering import Joins
from joint.model.coref.speakers import Speakers
from joint.model.features import Features, NamedLinear, Width
from joint.model.mentions.mention_encoder import Mentions
from joint.ragged import Groups, pair_key

_HIDDEN = 12
_LEAST = 1e-4  # a probability


@dataclass
class Support(Features):
    own_choice: Tensor  # the logit of what it did: join this chain, or start it
    is_first: Tensor
    is_alone: Tensor
    is_follower: Tensor
    chosen_by_member: Tensor  # the most that a later mention of its chain gave it,
    chosen_by_other: Tensor  # and that one of another chain did
    antecedents_choices: Tensor  # how sure the mentions that it joined were themselves
    mean_choice_in_chain: Tensor  # this and the next two are of the chain's mentions in the passages around it
    worst_choice_in_chain: Tensor
    log_chain_size: Tensor
    span_probability: Tensor
    kind: Annotated[Tensor, Width(len(KINDS))]

    @classmethod
    def of(cls, joins: Joins, chains: Groups, speakers: Speakers, mentions: Mentions, passages: Passages) -> "Support":
        chain, themselves = chains.index, torch.arange(len(mentions), device=chains.index.device)
        is_follower, is_mention = speakers.leader != themselves, joins.antecedents != themselves[:, None]
        # In '"I agree," said Ida', it is Ida that starts the chain.
        rank = joins.order.argsort()
        is_first, size = chains.min(rank)[chain] == rank, chains.sizes()[chain]
        is_own, probabilities = chain[joins.antecedents] == chain[:, None], joins.scores.softmax(1)
        taken = probabilities * (is_own & (is_mention | is_first[:, None]))
        is_labelled = is_follower & ~speakers.is_quoted_i
        choice = taken.sum(1)[speakers.leader].masked_fill(is_labelled, 1).maximum(joins.by_link)
        by_antecedent = Groups(joins.antecedents.flatten(), len(mentions))
        passage = passages.of_word[mentions.heads]
        keys, by_passage = Groups.by_key(pair_key(chain, passage))
        nearby = partial(passages.nearby, keys=keys, key=chain, passage=passage)
        size_nearby = nearby(by_passage.sizes()).sum(1)
        return cls(
            own_choice=choice.logit(_LEAST),
            is_first=is_first,
            is_alone=size == 1,
            is_follower=is_follower | speakers.is_quoted_i,
            chosen_by_member=by_antecedent.max((probabilities * (is_mention & is_own)).flatten()),
            chosen_by_other=by_antecedent.max((probabilities * ~is_own).flatten()),
            antecedents_choices=(taken * choice[joins.antecedents]).sum(1),
            mean_choice_in_chain=nearby(by_passage.sum(choice)).sum(1) / size_nearby,
            worst_choice_in_chain=1 - nearby(by_passage.max(1 - choice)).amax(1),
            log_chain_size=size_nearby.log() / 2,
            span_probability=mentions.scores.sigmoid(),
            kind=mentions.kinds.softmax(1),
        )


class Calibrator(nn.Module):
    """Corrects a logit by a weighted sum of some features."""

    def __init__(self, features: type[Features]) -> None:
        super().__init__()
        self.direct = NamedLinear(features.layout(), 1)
        self._forget()

    def _forget(self) -> None:
        """There is no correction until one is fitted."""
        for weights in self.parameters():
            nn.init.zeros_(weights)
        self.requires_grad_(False)

    def forward(self, logits: Tensor, features: Features) -> Tensor:
        return logits + self._correction(features.stack())[:, 0]

    def _correction(self, columns: Tensor) -> Tensor:
        return self.direct(columns)


class DeepCalibrator(Calibrator):
    """A Calibrator with a hidden layer."""

    def __init__(self, features: type[Features]) -> None:
        super().__init__(features)
        self.hidden, self.correction = NamedLinear(features.layout(), _HIDDEN), nn.Linear(_HIDDEN, 1, bias=False)
        self._forget()

    def _correction(self, columns: Tensor) -> Tensor:
        return self.direct(columns) + self.correction(self.hidden(columns).tanh())
