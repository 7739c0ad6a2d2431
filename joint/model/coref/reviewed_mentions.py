"""The given mentions that a person has checked. They steer the others into their chains."""

from dataclasses import dataclass

import torch
from torch import Tensor

from joint.inputs.spans import span_key
from joint.model.mentions.mention_encoder import Mentions
from joint.model.retrieval.candidates import TopLinks
from joint.ragged import Tensors, find

UNCHECKED = -2  # as a chain or a row: nobody has checked it


@dataclass
class ReviewedMentions(Tensors):
    spans: Tensor  # [mentions, 2]
    chain: Tensor  # [mentions] numbered through the batch. Equal ones share a chain, and unequal ones never do
    row: Tensor  # [mentions] an entity, NIL or UNCHECKED

    def chains_of(self, mentions: Mentions) -> Tensor:
        return self._for(mentions, self.chain)

    def over(self, links: TopLinks, mentions: Mentions) -> TopLinks:
        row = self._for(mentions, self.row)
        is_unchecked = row == UNCHECKED
        probability = torch.where(is_unchecked, links.probability, row >= 0)
        return TopLinks(torch.where(is_unchecked, links.row, row), probability)

    def _for(self, mentions: Mentions, values: Tensor) -> Tensor:
        place = find(span_key(self.spans), span_key(mentions.spans))
        return torch.full_like(mentions.heads, UNCHECKED).index_put((place,), values)
