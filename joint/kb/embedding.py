"""What a KB needs of the model's entity encoder, and what it shows it of an entity."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
import torch
from torch import Tensor

from joint.errors import JointError
from joint.kb.entities import Entity
from joint.kb.indexes.aliases import base_name
from joint.kb.vocabulary import Vocabulary

NAME_TOKENS, DESCRIPTION_TOKENS = 12, 36


@dataclass
class EntityTexts:
    names: list[str]
    descriptions: list[str]
    vocabulary: Vocabulary

    @classmethod
    def of(cls, entities: list[Entity], vocabulary: Vocabulary) -> "EntityTexts":
        names = [base_name(entity.name) for entity in entities]
        # A qualifier, as in "Mercury (planet)", is rarely part of a mention: it describes.
        qualifiers = [entity.name.removeprefix(name) for entity, name in zip(entities, names, strict=True)]
        descriptions = [f"{q} {entity.description}".strip() for q, entity in zip(qualifiers, entities, strict=True)]
        return cls(names, descriptions, vocabulary)

    @cached_property
    def name_tokens(self) -> np.ndarray:
        return self.vocabulary.tokenize(self.names, NAME_TOKENS)

    @cached_property
    def description_tokens(self) -> np.ndarray:
        return self.vocabulary.tokenize(self.descriptions, DESCRIPTION_TOKENS)


class Embedder(Protocol):
    """See `joint.model.retrieval.entity_encoder.EntityEncoder`."""

    vocabulary: Vocabulary
    size: int

    @property
    def name(self) -> str: ...

    @property
    def fingerprint(self) -> str: ...

    def embed_entities(self, entities: EntityTexts) -> Tensor: ...


@torch.no_grad()
def embed(embedder: Embedder, entities: EntityTexts) -> Tensor:
    """The embedder may be a user's, and a wrong shape would spoil the KB."""
    vectors, expected = torch.as_tensor(embedder.embed_entities(entities)), [len(entities.names), embedder.size]
    if list(vectors.shape) != expected:
        raise JointError(f"{embedder.name} gave vectors of shape {list(vectors.shape)}, not {expected}")
    return vectors.float().cpu()
