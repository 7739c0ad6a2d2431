"""From scores of pairs to chains. Each item in turn joins a chain, or starts one.

An option starts from the probability that the pairs give its chain. A learnt scorer corrects that by the chain's state.
"""

from collections.abc import Collection
from dataclasses import dataclass
from functools import partial
from operator import attrgetter

import numpy as np
import torch
from torch import Tensor, nn

from joint.model.coref.forest import Forest
from joint.model.coref.items import Items
from joint.model.coref.memory import NO_ITEM, ChainMemory, Readings, Scorer, states_after
from joint.model.coref.placing import OPTION_FEATURES, OPTIONS, Placer
from joint.model.coref.traits import Traits
from joint.model.features import Layout
from joint.model.mentions.mention_encoder import Mentions
from joint.ragged import Groups, Tensors, take


@dataclass
class Choices(Tensors):
    """Each item's options, as they stood when it was placed. The first is to start a chain."""

    scores: Tensor  # [items, options] logits; IMPOSSIBLE pads
    antecedent: Tensor  # [items, options] a mention of each option's chain, or NO_ITEM,
    latest: Tensor  # its latest item,
    first_name: Tensor  # and its first name
    previous: Tensor  # [items] the item before it in the chain that it joined


@dataclass
class Speech(Tensors):
    """The quotations that someone says."""

    quotation: Tensor  # [quotes] its place among the text's
    speaker: Tensor  # [quotes] a mention of whoever says it, or NO_ITEM
    probability: Tensor  # [quotes] of that answer


@dataclass
class Joins:
    chains: Groups  # numbered in text order
    order: Tensor  # [mentions] in which they were placed
    antecedents: Tensor  # [mentions, options] a mention of each option's chain; a mention itself stands for none
    scores: Tensor  # [mentions, options] logits; a quoted "I" has those of its quotation
    by_link: Tensor  # [mentions] how sure its link is, if that alone joined it to an earlier chain; else 0
    speech: Speech
    choices: Choices


class ChainDecoder(nn.Module):
    def __init__(self, size: int, classes: Layout, dropout: float) -> None:
        super().__init__()
        self.memory = ChainMemory(size, classes, dict.fromkeys(OPTION_FEATURES, 1), dropout)

    def forward(
        self, mentions: Mentions, items: Items, traits: list[Traits], checked_chains: Tensor, temperature: float = 0
    ) -> Joins:
        """A temperature adds noise, so that training meets chains with mistakes."""
        readings, scorer = self.memory.read(mentions, items.features), self.memory.scorer()
        learns = torch.is_grad_enabled() and self.memory.correction.weight.requires_grad
        rows = items.rows(traits, checked_chains)
        forest = Forest(rows)
        on_the_host = Readings(*_arrays(readings)), Scorer(*_arrays(vars(scorer).values()))
        placer = Placer(rows, forest, *on_the_host, keeps_features=learns)
        random = np.random.default_rng(torch.initial_seed())  # which training sets for each step
        for item in sorted(rows, key=attrgetter("rank")):
            placer.place(item, random.gumbel(0, temperature, OPTIONS) if temperature else None)

        tensor = partial(torch.as_tensor, device=items.order.device)
        antecedent, latest, first_name = tensor(placer.members).unbind(2)
        choices = Choices(tensor(placer.scores), antecedent, latest, first_name, tensor(placer.previous))
        if learns:  # the same scores again, all at once and with a gradient
            states = take(states_after(readings, choices.previous), latest % (len(rows) + 1))
            features = tensor(placer.features)
            correction = scorer(readings.bias[:, None], readings.query[:, None], states, features).float()
            choices.scores = choices.scores + (correction - correction.detach()) * features.any(2)
        return _joins(choices, tensor(placer.chosen), items, forest)


def _arrays(tensors: Collection[Tensor]) -> list[np.ndarray]:
    """Move them to the host together, since each move waits for the device."""
    joined = torch.cat([values.detach().float().flatten() for values in tensors]).numpy(force=True)
    parts = np.split(joined, np.cumsum([values.numel() for values in tensors]))
    return [part.reshape(values.shape) for part, values in zip(parts, tensors, strict=False)]


def _joins(choices: Choices, chosen: Tensor, items: Items, forest: Forest) -> Joins:
    """Leave the quotations out of the chains."""
    mentions, scores = len(chosen) - len(items.quotations), choices.scores.detach()
    roots, numbers = list(map(forest.root, range(len(chosen)))), dict[int, int]()
    chains = [numbers.setdefault(root, len(numbers)) for root in roots[:mentions]]
    speakers = [forest.states[root].latest_mention for root in roots[mentions:]]
    chain, speaker = chosen.new_tensor(chains + speakers).split([mentions, len(speakers)])

    themselves = torch.arange(mentions, device=chain.device)
    decider = torch.where(items.leader[:mentions] >= mentions, items.leader[:mentions], themselves)
    antecedents = choices.antecedent[decider]
    probability = scores[mentions:].softmax(1).gather(1, chosen[mentions:, None])[:, 0]
    return Joins(
        chains=Groups(chain, len(numbers)),
        order=items.order.argsort()[:mentions].argsort(),
        antecedents=torch.where(antecedents == NO_ITEM, themselves[:, None], antecedents),
        scores=scores[decider],
        by_link=torch.zeros_like(scores[:mentions, 0]),
        speech=Speech(items.quotations, speaker, probability),
        choices=choices,
    )
