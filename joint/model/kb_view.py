"""The KB as one forward pass sees it. Training hides parts of it, since users' KBs lack them."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from joint.kb.aliases import Source
from joint.kb.index import EXACT_UP_TO
from joint.kb.segment import FEATURES
from joint.kb.space import NAME_SIZE, NAME_TOKENS, TokenSpace
from joint.kb.store import KnowledgeBase


@dataclass
class Entities:
    vectors: Tensor  # [entities, VECTOR_SIZE]
    tokens: Tensor  # [entities, NAME_TOKENS + DESCRIPTION_TOKENS]
    weights: Tensor  # the same shape; 0 pads
    facts: Tensor  # [entities, FACTS]


@dataclass
class KBView:
    kb: KnowledgeBase
    space: TokenSpace
    counts: bool = True
    aliases: bool = True
    descriptions: bool = True
    hidden_rows: tuple[int, ...] = ()

    @property
    def is_small(self) -> bool:
        return len(self.kb) <= EXACT_UP_TO

    def entities(self, rows: Tensor) -> Entities:
        at = rows.cpu().numpy()
        vectors, tokens, facts = (torch.from_numpy(self.kb.feature(name, at)) for name in FEATURES)
        if not self.descriptions:
            vectors[:, NAME_SIZE:], tokens[:, NAME_TOKENS:] = 0, self.space.padding
        facts[:, 0] *= self.counts
        facts[:, 1] *= self.aliases
        parts = vectors.float(), tokens, self.space.weights[tokens], facts.float()
        return Entities(*(part.to(rows.device) for part in parts))

    def lookup(self, names: list[str], limit: int) -> tuple[np.ndarray, np.ndarray]:
        name, entries = self.kb.lookup(names, limit)
        if not (self.counts and self.aliases):
            entries["count"] = entries["prior"] = 0
        if not self.aliases:
            entries["source"] &= ~Source.ALIAS.value * (entries["source"] & Source.SYNONYM.value == 0)
        return name[entries["source"] != 0], entries[entries["source"] != 0]

    def is_visible(self, rows: Tensor) -> Tensor:
        return (rows >= 0) & ~torch.isin(rows, rows.new_tensor(self.hidden_rows))
