"""Chains that are sure of one named entity are one chain, however far apart they are."""

from dataclasses import replace

import torch
from torch import Tensor

from joint.document import KINDS
from joint.kb.store import NIL
from joint.model.coref.clustering import Joins
from joint.model.mentions.mention_encoder import Mentions
from joint.model.retrieval.candidates import Links, TopLinks
from joint.ragged import Groups, pair_key, rank_in_group

_SURE = 0.7  # a probability


def merge_sure_chains(
    joins: Joins, links: Links, top: TopLinks, mentions: Mentions, is_reviewed: Tensor
) -> tuple[Joins, Links]:
    """A merged chain has the links of its surest part. `top` is each chain's best link of those that are wanted.

    A chain with a mention that a person has checked stays as it is.
    """
    chains = joins.chains
    entity = torch.where(top.probability >= _SURE, top.row, NIL)[chains.index]
    is_name = (mentions.kinds.argmax(1) == KINDS.index("name")) & (entity != NIL)
    is_named = chains.sum((is_name & ~_is_nested(mentions, entity)).long()) > 0
    may_merge = is_named & (chains.sum(is_reviewed.long()) == 0)

    themselves = torch.arange(chains.count, device=entity.device)
    keys = torch.where(may_merge, pair_key(chains.max(mentions.document), top.row), -1 - themselves)
    _, parts = Groups.by_key(keys)
    is_surest = rank_in_group(top.probability, parts.index) == 0
    number = parts.max((is_surest.cumsum(0) - 1) * is_surest)[parts.index]  # [chains] that of its merged chain
    merged = Groups(number[chains.index], parts.count)

    places = torch.arange(len(mentions), device=entity.device)
    starts_later_part = (chains.min(places)[chains.index] == places) & (merged.min(places)[merged.index] != places)
    by_link = top.probability[chains.index] * starts_later_part
    return replace(joins, chains=merged, by_link=by_link), links.where(is_surest)


def _is_nested(mentions: Mentions, entity: Tensor) -> Tensor:
    """[mentions] those inside another of the same entity, which are only a part of its name."""
    order = entity.argsort(stable=True)  # and in text order, the longer first
    ends = pair_key(1 + entity[order], mentions.spans[order, 1])
    furthest_before = torch.cat([ends.new_tensor([-1]), ends.cummax(0).values[:-1]])
    return torch.empty_like(entity, dtype=torch.bool).index_put((order,), ends <= furthest_before)
