"""Which documents make up each step: those of like length, under a token budget."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from torch.utils.data import DistributedSampler

_MOST_TOKENS = 4096
_SIZE_NOISE = 1.5  # the batches of one step differ in size by about this factor at most
_FEWEST_STEPS = 128  # in an epoch, since a small corpus learns too little from a few large batches


@dataclass
class Step:
    documents: list[int]
    seed: int


def default_budget(lengths: Sequence[int], processes: int) -> int:
    return min(sum(lengths) // (_FEWEST_STEPS * processes), _MOST_TOKENS)


class StepSampler(DistributedSampler):
    """Every process plans the same epoch and takes its share, so each document is seen once and all take as many steps.

    A step follows from the seed, the epoch and its number alone. A resumed run thus sees what an unbroken one would.
    """

    def __init__(
        self,
        lengths: Sequence[int],
        tokens: int | None,
        documents: int | None,
        processes: int,
        rank: int,
        seed: int,
        groups: Sequence[int] = (),
    ) -> None:
        """`tokens` and `documents` are the most in one step. A document that is longer has a step to itself.

        A document shares steps only with those that have its number in `groups`.
        """
        super().__init__(lengths, processes, rank, seed=seed)  # type: ignore[arg-type]
        self.lengths = np.asarray(lengths)
        group = np.asarray(groups or [0] * len(lengths), int)
        self.keys = self.lengths + (1 + max(lengths, default=0)) * group
        in_order = self.keys.argsort(kind="stable")
        self.cuts = _cuts(
            self.lengths[in_order].tolist(),
            group[in_order].tolist(),
            sys.maxsize if tokens is None else tokens,
            documents or sys.maxsize,
        )
        self._resumed_at = 0, 0

    def resume(self, epoch: int, steps_done: int) -> None:
        self.set_epoch(epoch)
        self._resumed_at = epoch, steps_done

    def __len__(self) -> int:
        batches = len(self.cuts) - 1
        return -(-batches // self.num_replicas)

    def __iter__(self) -> Iterator[Step]:
        random = np.random.default_rng([self.seed, self.epoch])
        shuffled = random.permutation(len(self.lengths))  # so that ties fall anew
        by_length = shuffled[self.keys[shuffled].argsort(kind="stable")]
        batches = [by_length[start:end].tolist() for start, end in pairwise(self.cuts)]

        # The processes wait for each other, so a step has batches of like size. The noise mixes the corpora in it.
        if self.num_replicas > 1:
            sizes = np.array([self.lengths[batch].sum() for batch in batches])
            noisy_sizes = sizes * random.uniform(1, _SIZE_NOISE, len(batches))
            batches = [batches[place] for place in noisy_sizes.argsort()]
        batches += [[]] * (-len(batches) % self.num_replicas)
        own = batches[self.rank :: self.num_replicas]
        order, seeds = random.permutation(len(own)), random.integers(2**62, size=len(own)) + self.rank
        epoch, steps_done = self._resumed_at
        for number in range(steps_done if epoch == self.epoch else 0, len(own)):
            yield Step(own[order[number]], int(seeds[number]))


def _cuts(lengths: list[int], groups: list[int], most_tokens: int, most_documents: int) -> list[int]:
    """The bounds of the batches. They depend on the lengths alone, so every epoch has as many."""
    cuts, tokens = [0], 0
    for index, length in enumerate(lengths):
        documents = index - cuts[-1]
        is_full = tokens + length > most_tokens or documents == most_documents
        if documents and (is_full or groups[index] != groups[index - 1]):
            cuts.append(index)
            tokens = 0
        tokens += length
    return [*cuts, len(lengths)]
