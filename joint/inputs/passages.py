"""The text around a word: about a thousand words of its own document.

Whatever is read from a whole document grows or fades with its length, so the linker reads only this much.
"""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional as F

from joint.ragged import Groups, Tensors, find, pair_key, take

_WORDS = 200  # in a passage
_REACH = 2  # passages on either side


@dataclass
class Passages(Tensors):
    of_word: Tensor  # [words]
    around: Tensor  # [passages, 2 * _REACH + 1] its neighbours and itself; one past the last passage pads

    @classmethod
    def of(cls, position: Tensor) -> "Passages":
        """Cut documents into passages, given each word's position in its document."""
        starts_passage = position % _WORDS == 0
        words = Groups(starts_passage.cumsum(0) - 1, int(starts_passage.sum()))
        document, themselves = (position == 0).cumsum(0)[starts_passage], torch.arange(words.count)
        around = themselves[:, None] + torch.arange(-_REACH, _REACH + 1)
        inside = around.clamp(0, words.count - 1)
        is_neighbour = (around == inside) & (document[inside] == document[:, None])
        return cls(words.index, around.masked_fill(~is_neighbour, words.count))

    def __len__(self) -> int:
        return len(self.around)

    def sum_around(self, values: Tensor, passage: Tensor) -> Tensor:
        """[passages, ...] from [rows, ...] values, each in a `passage`."""
        return take(Groups(passage, len(self) + 1).sum(values), self.around).sum(1)

    def nearby(self, values: Tensor, keys: Tensor, key: Tensor, passage: Tensor) -> Tensor:
        """[rows, neighbours] the values of each row's `key` around its `passage`, and zero where there is none.

        `keys` are the sorted pair keys of (key, passage) that have `values`.
        """
        return F.pad(values, (0, 1))[find(pair_key(key[:, None], self.around[passage]), keys)]
