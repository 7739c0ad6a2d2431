"""Chains that are sure of one named entity are one chain, however far apart they are."""

from dataclasses import replace

import torch
from torch import Tensor

from joint.document import KINDS
from joint.kb.store import NIL
from joint.model.candidates import Links, TopLinks
from joint.model.clustering import Joins
from joint.model.mentions import Mentions
from joint.model.ops import Groups, pair_key

_SURE = 0.7  # a probability


def merge_sure_chains(
    joins: Joins, links: Links, top: TopLinks, mentions: Mentions, is_pinned: Tensor
) -> tuple[Joins, Links]:
    """A merged chain has the links of its first part. `top` is each chain's best link of those that are wanted.

    A chain that a person has checked takes in others, but never joins one.
    """
    chains = joins.chains
    entity = torch.where(top.probability >= _SURE, top.row, NIL)[chains.index]
    is_name = (mentions.kinds.argmax(1) == KINDS.index("name")) & (entity != NIL)
    is_named = chains.sum((is_name & ~_is_nested(mentions, entity)).long()) > 0

    themselves = torch.arange(chains.count, device=entity.device)
    _, by_entity = Groups.by_key(pair_key(chains.max(mentions.document), (1 + top.row) * is_named))
    is_free = is_named & (chains.sum(is_pinned.long()) == 0)
    target = torch.where(is_free, by_entity.min(themselves)[by_entity.index], themselves)
    is_kept = target == themselves

    merged = Groups((is_kept.cumsum(0) - 1)[target][chains.index], int(is_kept.sum()))
    places = torch.arange(len(mentions), device=entity.device)
    is_first = chains.min(places)[chains.index] == places
    by_link = top.probability[chains.index] * (is_first & ~is_kept[chains.index])
    return replace(joins, chains=merged, by_link=by_link), links.where(is_kept)


def _is_nested(mentions: Mentions, entity: Tensor) -> Tensor:
    """[mentions] those inside another of the same entity, which are only a part of its name."""
    order = entity.argsort(stable=True)  # and in text order, the longer first
    ends = pair_key(1 + entity[order], mentions.spans[order, 1])
    furthest_before = torch.cat([ends.new_tensor([-1]), ends.cummax(0).values[:-1]])
    return torch.empty_like(entity, dtype=torch.bool).index_put((order,), ends <= furthest_before)
