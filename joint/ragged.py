"""Operations on ragged data. A batch is flat rows of values, each tagged with the group that it belongs to."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Self

import torch
from torch import Tensor
from torch.nn import functional as F

IMPOSSIBLE = -1e4  # a finite log-probability, so that sums and gradients stay finite
BUCKETS = 16
_GPU_ROOM = 16  # times a CPU's, in a block


@dataclass
class Tensors:
    """A dataclass whose tensors move between devices together. If they all have the same rows, it can be indexed."""

    def map(self, function: Callable[[Tensor], Tensor]) -> Self:
        changed: dict[str, Any] = {}
        for name, value in vars(self).items():
            if isinstance(value, Tensor):
                changed[name] = function(value)
            elif isinstance(value, Tensors):
                changed[name] = value.map(function)
        return replace(self, **changed)

    def to(self, device: torch.device) -> Self:
        return self.map(lambda values: values.to(device))

    @classmethod
    def stacked(cls, parts: Sequence[Self]) -> Self:
        """The rows of one after those of another. It is for those whose fields are all plain tensors."""
        if len(parts) == 1:
            return parts[0]
        return cls(**{name: torch.cat([getattr(part, name) for part in parts]) for name in vars(parts[0])})

    def __getitem__(self, rows: Tensor | slice) -> Self:
        if isinstance(rows, slice):
            return self.map(lambda values: values[rows])
        # A mask would make each tensor wait for the device.
        index = where_true(rows) if rows.dtype == torch.bool else rows
        return self.map(lambda values: take(values, index))


@dataclass
class Groups:
    """The group of each row. Reductions turn [rows, ...] into [groups, ...]."""

    index: Tensor  # [rows]
    count: int

    @classmethod
    def by_key(cls, keys: Tensor) -> tuple[Tensor, "Groups"]:
        """The distinct keys, sorted, and a group for each."""
        distinct, index = keys.unique(return_inverse=True)
        return distinct, cls(index, len(distinct))

    def __getitem__(self, rows: Tensor | slice) -> "Groups":
        return Groups(self.index[rows], self.count)

    def sizes(self) -> Tensor:
        return self.sum(torch.ones_like(self.index))

    def sum(self, values: Tensor) -> Tensor:
        if values.is_floating_point():
            values = values.float()  # bf16 cannot count past 256
        return values.new_zeros(self.count, *values.shape[1:]).index_add(0, self.index, values)

    def mean(self, values: Tensor) -> Tensor:
        return self.sum(values) / _as_column(self.sizes(), values)

    def max(self, values: Tensor, empty: float = 0) -> Tensor:
        result = values.new_full((self.count, *values.shape[1:]), empty)
        index = _as_column(self.index, values).expand_as(values)
        return result.scatter_reduce(0, index, values, "amax", include_self=False)

    def min(self, values: Tensor) -> Tensor:
        return -self.max(-values)

    def log_softmax(self, scores: Tensor) -> Tensor:
        """[rows, ...] normalised within each group."""
        scores = scores.float() - self.max(scores.detach().float())[self.index]
        return scores - self.sum(scores.exp())[self.index].log()

    def softmax(self, scores: Tensor) -> Tensor:
        return self.log_softmax(scores).exp()


def in_blocks(costs: Tensor, budget: int) -> list[slice]:
    """Runs of rows that each cost about `budget`, so that no text takes much more memory than another of its length.

    With gradients there is one run, since all that it computes is kept in any case.
    """
    if torch.is_grad_enabled():
        return [slice(0, len(costs))]
    block = (costs.cumsum(0) - costs) // (budget * _GPU_ROOM if costs.is_cuda else budget)
    bounds = [0, *(where_true(block.diff()) + 1).tolist(), len(costs)]
    return [slice(first, end) for first, end in pairwise(bounds)]


def take(values: Tensor, index: Tensor) -> Tensor:
    """`values[index]` with no negative index. It copies whole rows, which is several times as fast on a CPU."""
    if index.dim() == 1:
        return values.index_select(0, index)
    return values.index_select(0, index.flatten()).unflatten(0, index.shape)


def _as_column(numbers: Tensor, like: Tensor) -> Tensor:
    return numbers.view(-1, *[1] * (like.dim() - 1))


def rank_in_group(scores: Tensor, group: Tensor) -> Tensor:
    """Each row's place in its group, 0 for the highest score. Ties keep their order."""
    by_score = scores.argsort(descending=True, stable=True)
    order = by_score[group[by_score].argsort(stable=True)]
    group_start = torch.searchsorted(group[order], group[order])
    rank = torch.empty_like(group)
    rank[order] = torch.arange(len(group), device=group.device) - group_start
    return rank


def where_true(mask: Tensor) -> Tensor:
    return mask.nonzero()[:, 0]


def expand_ranges(starts: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
    """Every position in every range, as (range, position)."""
    group = torch.repeat_interleave(lengths)
    rows_before = lengths.cumsum(0) - lengths
    return group, torch.arange(len(group), device=starts.device) + (starts - rows_before)[group]


def find(wanted: Tensor, keys: Tensor) -> Tensor:
    """The index of each wanted value among sorted `keys`, or -1."""
    if not len(keys):
        return torch.full_like(wanted, -1)
    at = torch.searchsorted(keys, wanted.contiguous()).clamp(max=len(keys) - 1)
    return torch.where(keys[at] == wanted, at, -1)


def is_among(wanted: Tensor, keys: Tensor) -> Tensor:
    """`torch.isin` for sorted keys, which needs no wait for the device."""
    return find(wanted, keys) >= 0


def look_up(wanted: Tensor, keys: Tensor, values: Tensor, default: float) -> Tensor:
    """The value of each wanted key among sorted `keys`, or the default."""
    return torch.cat([values, values.new_full([1], default)])[find(wanted, keys)]


def count_between(flags: Tensor, first: Tensor, last: Tensor) -> Tensor:
    """How many from `first` to `last`, inclusive, have the flag."""
    before = F.pad(torch.cumsum(flags, 0), (1, 0))
    return before[last + 1] - before[first]


def pair_key(first: Tensor, second: Tensor) -> Tensor:
    """One integer for a pair of indices, which sorts as the pair does."""
    return (first.long() << 32) + second


def split_key(keys: Tensor) -> tuple[Tensor, Tensor]:
    return keys >> 32, keys & 0xFFFFFFFF


def bucket(distance: Tensor) -> Tensor:
    """Put each distance into one of BUCKETS, which are exact up to 5, and then ever wider."""
    logarithmic = (2 * distance.clamp(min=1).log2()).long() + 1
    return torch.where(distance < 6, distance, logarithmic).clamp(0, BUCKETS - 1)


def one_hot(values: Tensor, classes: int) -> Tensor:
    """PyTorch's own reads the values back to check them."""
    return values[..., None] == torch.arange(classes, device=values.device)
