"""What mentions literally say, in the KB's token space. Both coreference and linking compare it."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional as F

from joint.kb.space import TokenSpace
from joint.model.inputs import Inputs, is_capitalised
from joint.model.mentions import Mentions
from joint.model.ops import expand_ranges, group_sum

_REACH = 6  # words this far from the head belong to a clause, not to the name


@dataclass
class Wording:
    mention: Tensor  # [rows] one row for each token near a mention's head
    word: Tensor  # [rows]
    token: Tensor  # [rows]
    vectors: Tensor  # [rows, NAME_SIZE]
    document: Tensor  # [mentions]
    phrase: Tensor  # [mentions, NAME_SIZE] unit vectors of all those tokens,
    name: Tensor  # of the capitalised ones,
    head: Tensor  # and of the head word's

    @classmethod
    def of(cls, mentions: Mentions, inputs: Inputs, space: TokenSpace) -> "Wording":
        first = torch.maximum(mentions.spans[:, 0], mentions.heads - _REACH)
        last = torch.minimum(mentions.spans[:, 1], mentions.heads + _REACH)
        start, end = torch.searchsorted(inputs.token_word, torch.stack([first, last + 1]))
        mention, position = expand_ranges(start, end - start)
        word, token = inputs.token_word[position], inputs.tokens[position]
        vectors = space.vectors[token.cpu()].to(token.device)

        def direction(chosen: Tensor) -> Tensor:
            return F.normalize(group_sum(vectors * chosen[:, None], mention, len(mentions)))

        choices = torch.ones_like(word), is_capitalised(inputs.shape[word]), word == mentions.heads[mention]
        return cls(mention, word, token, vectors, inputs.document[first], *map(direction, choices))
