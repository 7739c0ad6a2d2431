"""Operations on ragged data: rows of values, each row tagged with the group that it belongs to."""

import torch
from torch import Tensor, nn

IMPOSSIBLE = -1e4  # a finite log-probability, so that sums and gradients stay finite


def mlp(inputs: int, hidden: int, outputs: int, dropout: float) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.GELU(), nn.Dropout(dropout), nn.Linear(hidden, outputs))


def group_sum(values: Tensor, group: Tensor, groups: int) -> Tensor:
    return values.new_zeros(groups, *values.shape[1:]).index_add(0, group, values)


def group_max(values: Tensor, group: Tensor, groups: int, empty: float = 0) -> Tensor:
    index = group.view(-1, *[1] * (values.dim() - 1)).expand_as(values)
    result = values.new_full((groups, *values.shape[1:]), empty)
    return result.scatter_reduce(0, index, values, "amax", include_self=False)


def group_log_softmax(scores: Tensor, group: Tensor, groups: int) -> Tensor:
    scores = scores.float() - group_max(scores.detach().float(), group, groups)[group]
    return scores - group_sum(scores.exp(), group, groups)[group].log()


def group_rank(scores: Tensor, group: Tensor) -> Tensor:
    """Each row's place in its group, 0 for the highest score. Ties keep their order."""
    order = scores.argsort(descending=True, stable=True)
    order = order[group[order].argsort(stable=True)]
    rank = torch.empty_like(group)
    rank[order] = torch.arange(len(group), device=group.device) - torch.searchsorted(group[order], group[order])
    return rank


def expand_ranges(starts: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
    """Every position in every range, as (range, position)."""
    group = torch.repeat_interleave(lengths)
    offsets = torch.arange(len(group), device=starts.device) - (lengths.cumsum(0) - lengths)[group]
    return group, starts[group] + offsets


def find(wanted: Tensor, keys: Tensor) -> Tensor:
    """The index of each wanted value among sorted `keys`, or -1."""
    if not len(keys):
        return torch.full_like(wanted, -1)
    at = torch.searchsorted(keys, wanted.contiguous()).clamp(max=len(keys) - 1)
    return torch.where(keys[at] == wanted, at, -1)


def pair_key(first: Tensor, second: Tensor) -> Tensor:
    """One integer for a pair of indices, which sorts as the pair does."""
    return (first.long() << 32) + second


def split_key(keys: Tensor) -> tuple[Tensor, Tensor]:
    return keys >> 32, keys & 0xFFFFFFFF


def bucket(distance: Tensor) -> Tensor:
    """0 to 15: exact up to 5, then ever wider."""
    return torch.where(distance < 6, distance, (2 * distance.clamp(min=1).log2()).long() + 1).clamp(0, 15)
