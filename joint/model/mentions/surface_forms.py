"""What mentions literally say, in the entity encoder's vocabulary. Both coreference and linking compare it."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional as F

from joint.inputs.batch import Inputs
from joint.kb.vocabulary import Vocabulary
from joint.model.mentions.mention_encoder import Mentions
from joint.ragged import Groups, expand_ranges

_REACH = 6  # words this far from the head belong to a clause, not to the name


@dataclass
class SurfaceForms:
    mention: Tensor  # [rows] one row for each token near a mention's head
    word: Tensor  # [rows]
    token: Tensor  # [rows]
    vectors: Tensor  # [rows, TOKEN_VECTOR_SIZE]
    phrase: Tensor  # [mentions, TOKEN_VECTOR_SIZE] unit vectors of all those tokens,
    name: Tensor  # of the capitalised ones,
    head: Tensor  # and of the head word's

    @classmethod
    def of(cls, mentions: Mentions, inputs: Inputs, vocabulary: Vocabulary) -> "SurfaceForms":
        first = torch.maximum(mentions.spans[:, 0], mentions.heads - _REACH)
        last = torch.minimum(mentions.spans[:, 1], mentions.heads + _REACH)
        start, end = torch.searchsorted(inputs.token_word, torch.stack([first, last + 1]))
        mention, position = expand_ranges(start, end - start)
        word, token = inputs.token_word[position], inputs.tokens[position]
        vectors, by_mention = vocabulary.vectors_of(token), Groups(mention, len(mentions))

        def direction(is_chosen: Tensor) -> Tensor:
            return F.normalize(by_mention.sum(vectors * is_chosen[:, None]))

        phrase = F.normalize(by_mention.sum(vectors))
        name, head = direction(inputs.is_capitalised[word]), direction(word == mentions.heads[mention])
        return cls(mention, word, token, vectors, phrase, name, head)
