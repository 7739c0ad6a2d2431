"""The built-in entity encoder: an entity is a weighted sum of frozen word embeddings.

Passing a million entities through a transformer would take hours, and again after every training run.
"""

from dataclasses import dataclass
from typing import Annotated

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from joint.inputs.batch import Shape
from joint.kb.embedding import EntityTexts
from joint.kb.vocabulary import TOKEN_VECTOR_SIZE
from joint.model.features import Features, Width, mlp
from joint.model.retrieval.entity_encoder import EntityEncoder, MentionsInContext
from joint.ragged import Groups, one_hot

_NAME_SIZE, _DESCRIPTION_SIZE = TOKEN_VECTOR_SIZE, 64
_DESCRIPTION_SCALE = 0.4  # the index should cluster entities by name first
_NARROW = 16  # so narrow a view of the mention has no room to memorise the training entities
_OFFSETS = 7


class WordBagEncoder(EntityEncoder):
    size = _NAME_SIZE + _DESCRIPTION_SIZE
    name_part, description_part = slice(_NAME_SIZE), slice(_NAME_SIZE, None)

    def embed_entities(self, entities: EntityTexts) -> Tensor:
        name, description = (
            F.embedding_bag(torch.from_numpy(tokens), self.vocabulary.vectors, mode="sum")
            for tokens in (entities.name_tokens, entities.description_tokens)
        )
        return torch.cat([F.normalize(name), _DESCRIPTION_SCALE * F.normalize(description[:, :_DESCRIPTION_SIZE])], 1)

    def query_encoder(self, word_size: int, mention_size: int, dropout: float) -> nn.Module:
        return GatedQueries(word_size, mention_size, dropout)

    @property
    def name(self) -> str:
        return "word-bag"

    @property
    def fingerprint(self) -> str:
        return self.vocabulary.fingerprint


@dataclass
class TokenCues(Features):
    context: Annotated[Tensor, Width(_NARROW)]
    shape: Annotated[Tensor, Width(len(Shape))]
    offset_from_head: Annotated[Tensor, Width(2 * _OFFSETS + 1)]


class GatedQueries(nn.Module):
    """A query weighs the mention's tokens by their part in the name, and adds the topic of the passages around it."""

    def __init__(self, word_size: int, mention_size: int, dropout: float) -> None:
        super().__init__()
        self.word = nn.Linear(word_size, _NARROW)
        self.mention = nn.Sequential(nn.Dropout(dropout), nn.Linear(mention_size, _NARROW))
        self.gate = mlp(TokenCues.layout(), 32, 1, 0)
        self.context = nn.Linear(_NARROW, WordBagEncoder.size, bias=False)
        nn.init.zeros_(self.context.weight)
        self.topic = nn.Parameter(torch.tensor(0.3))

    def forward(self, seen: MentionsInContext) -> Tensor:
        mentions, forms, inputs = seen.mentions, seen.forms, seen.inputs
        narrow = self.mention(mentions.vectors)
        offset = (forms.word - mentions.heads[forms.mention]).clamp(-_OFFSETS, _OFFSETS)
        cues = TokenCues(
            context=self.word(seen.words)[forms.word] * narrow[forms.mention].tanh(),
            shape=one_hot(inputs.shape[forms.word], len(Shape)),
            offset_from_head=one_hot(offset + _OFFSETS, 2 * _OFFSETS + 1),
        )
        gates = self.gate(cues.stack()).float().sigmoid()
        name = F.normalize(Groups(forms.mention, len(mentions)).sum(gates * forms.vectors))

        passages = inputs.passages
        passage = passages.of_word[mentions.heads]
        topics = passages.sum_around(forms.phrase[:, :_DESCRIPTION_SIZE], passage)
        topic = self.topic * F.normalize(topics)[passage]
        return torch.cat([name, topic], 1) + 0.1 * self.context(narrow).float()
