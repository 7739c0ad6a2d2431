"""From antecedent scores to chains."""

import torch
from torch.nn import functional as F

from joint.model.antecedents import Antecedents, with_none
from joint.model.ops import Groups

_OPTIONS = 8
_NONE = -1


def decode_chains(antecedents: Antecedents, temperature: float = 0) -> Groups:
    """The chain of each mention, numbered in text order.

    A mention joins the chain that holds most of its probability, which may be spread over several
    antecedents. A temperature adds noise, so that the linker trains on chains with mistakes.
    """
    scores = with_none(antecedents.scores.detach())
    if temperature:
        gumbel_noise = -torch.empty_like(scores).exponential_().log()
        scores = scores + temperature * gumbel_noise
    best = scores.softmax(1).topk(min(_OPTIONS, scores.shape[1]))
    options = F.pad(antecedents.index, (1, 0), value=_NONE).gather(1, best.indices)

    chain_of: list[int] = []
    chains = 0
    for mention, (earlier, probabilities) in enumerate(zip(options.tolist(), best.values.tolist(), strict=True)):
        mass: dict[int, float] = {}
        for antecedent, probability in zip(earlier, probabilities, strict=True):
            chain = chains if antecedent in (_NONE, mention) else chain_of[antecedent]
            mass[chain] = mass.get(chain, 0) + probability
        chain_of.append(max(mass, key=mass.__getitem__))
        chains = max(chains, chain_of[-1] + 1)
    return Groups(antecedents.index.new_tensor(chain_of), chains)
