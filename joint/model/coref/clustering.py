"""From antecedent scores to chains, with the whole of each chain in view.

A mention joins the chain that holds most of its probability, once the clashes with that chain have been weighed.
"""

import math
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from joint.model.coref.antecedents import Antecedents, with_none
from joint.model.coref.reviewed_mentions import UNCHECKED
from joint.model.coref.speakers import Speakers
from joint.model.coref.traits import NO_CLASH, NO_TRAITS, Clashes, Traits, are_two, clashes
from joint.model.features import Named
from joint.ragged import Groups

_OPTIONS = 8
_OUT_OF_REACH = 9  # an option so far below the best is not worth a look at its chain


@dataclass
class Joins:
    chains: Groups  # numbered in text order
    options: Tensor  # [mentions, options] columns of `with_none`
    antecedents: Tensor  # [mentions, options] a mention itself stands for none
    scores: Tensor  # [mentions, options] logits, with the clashes
    by_link: Tensor  # [mentions] how sure its link is, if that alone joined it to an earlier chain; else 0


class ClashWeights(Named):
    def __init__(self) -> None:
        super().__init__()
        self.inputs = dict.fromkeys(Clashes._fields, 1)
        self.weight = nn.Parameter(torch.tensor(Clashes()))


class ChainDecoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.clashes = ClashWeights()

    def forward(
        self,
        antecedents: Antecedents,
        traits: list[Traits],
        speakers: Speakers,
        temperature: float = 0,
        checked_chains: Tensor | None = None,
    ) -> Joins:
        """A temperature adds noise, so that the linker trains on chains with mistakes."""
        scores = with_none(antecedents.scores.detach())
        gumbel_noise = -torch.empty_like(scores).exponential_().log() if temperature else 0
        noisy, options = (scores + temperature * gumbel_noise).topk(min(_OPTIONS, scores.shape[1]))
        themselves = torch.arange(len(scores), device=scores.device)[:, None]
        earlier = torch.cat([themselves, antecedents.index], 1).gather(1, options)

        checked = [UNCHECKED] * len(traits) if checked_chains is None else checked_chains.tolist()
        forest = _Forest(traits, speakers.leader.tolist(), checked, self.clashes.weight.tolist())
        for mention, row in enumerate(zip(earlier.tolist(), (noisy - noisy[:, :1]).tolist(), strict=True)):
            forest.place(mention, *row)
        kinds = scores.new_tensor(list(forest.clash_numbers))  # [kinds of clash, features]
        weighed = (kinds * self.clashes.weight).sum(1)[options.new_tensor(forest.clash_of_option)]
        by_link = torch.zeros_like(scores[:, 0])
        return Joins(forest.chains(options), options, earlier, scores.gather(1, options) + weighed, by_link)


class _Forest:
    """Chains as disjoint sets of mentions. A root holds its chain's traits and the number of its checked chain."""

    def __init__(
        self, traits: list[Traits], leaders: list[int], checked_chains: list[int], weights: list[float]
    ) -> None:
        self.traits, self.leaders, self.weights = traits.copy(), leaders, weights
        self.parent = list(range(len(traits)))
        self.clash_numbers, self.clash_scores = {NO_CLASH: 0}, [0.0]
        self.clash_of_option: list[list[int]] = []
        self.checked_chains, first_with = checked_chains.copy(), dict[int, int]()
        for mention, number in enumerate(checked_chains):
            if number != UNCHECKED:
                self._join(mention, first_with.setdefault(number, mention))
        for follower, leader in enumerate(leaders):
            if self._may_join(self._root(follower), self._root(leader)):
                self._join(follower, leader)

    def place(self, mention: int, earlier: list[int], scores: list[float]) -> None:
        """The options come best first, and the best has the score 0."""
        own, clash_of = self._root(mention), [0] * len(earlier)
        self.clash_of_option.append(clash_of)
        if self.leaders[mention] != mention:
            return
        mass: dict[int, float] = {}
        best = -math.inf
        for option, (antecedent, score) in enumerate(zip(earlier, scores, strict=True)):
            chain = self._root(antecedent)
            if not self._may_join(own, chain):
                continue
            if chain != own and self.traits[own] != NO_TRAITS and score > best - _OUT_OF_REACH:
                clash_of[option] = self._number(clashes(self.traits[own], self.traits[chain]))
                score += self.clash_scores[clash_of[option]]
            best = max(best, score)
            mass[chain] = mass.get(chain, 0) + math.exp(score)
        self._join(own, max(mass, key=mass.__getitem__, default=own))

    def chains(self, like: Tensor) -> Groups:
        numbers: dict[int, int] = {}
        index = [numbers.setdefault(self._root(mention), len(numbers)) for mention in range(len(self.parent))]
        return Groups(like.new_tensor(index), len(numbers))

    def _number(self, clash: Clashes) -> int:
        if clash not in self.clash_numbers:
            self.clash_numbers[clash] = len(self.clash_scores)
            self.clash_scores.append(sum(weight * flag for weight, flag in zip(self.weights, clash, strict=True)))
        return self.clash_numbers[clash]

    def _root(self, mention: int) -> int:
        while self.parent[mention] != mention:
            self.parent[mention] = self.parent[self.parent[mention]]
            mention = self.parent[mention]
        return mention

    def _may_join(self, root: int, other: int) -> bool:
        are_both_checked = self.checked_chains[root] != UNCHECKED and self.checked_chains[other] != UNCHECKED
        return root == other or not (are_both_checked or are_two(self.traits[root], self.traits[other]))

    def _join(self, mention: int, other: int) -> None:
        own, chain = self._root(mention), self._root(other)
        if own != chain:
            self.parent[own] = chain
            self.checked_chains[chain] = max(self.checked_chains[own], self.checked_chains[chain])
            if self.traits[own] != NO_TRAITS:
                self.traits[chain] = self.traits[chain].joined(self.traits[own])
