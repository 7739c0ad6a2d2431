"""The entity encoder: how entities, and the queries that look for them, become vectors in one space.

It is apart from the document encoder and its entity side is never trained, so one built KB serves every
checkpoint that has the same entity encoder.
"""

import hashlib
from abc import ABC, abstractmethod
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from joint.inputs.batch import Inputs
from joint.kb.embedding import EntityTexts, embed
from joint.kb.vocabulary import Vocabulary
from joint.model.mentions.mention_encoder import Mentions
from joint.model.mentions.surface_forms import SurfaceForms


@dataclass
class MentionsInContext:
    """What a query encoder reads. Only `texts` and `vectors` are public."""

    mentions: Mentions
    forms: SurfaceForms
    words: Tensor  # [words, word size]
    inputs: Inputs

    @property
    def vectors(self) -> Tensor:
        """[mentions, mention size]"""
        return self.mentions.vectors

    @property
    def texts(self) -> list[str]:
        texts, offsets = self.inputs.texts, self.inputs.offsets
        places = zip(self.mentions.document.tolist(), self.mentions.spans.tolist(), strict=True)
        return [texts[document][offsets[first][0] : offsets[last][1]] for document, (first, last) in places]


class EntityEncoder(ABC):
    """A subclass sets `size` and defines `embed_entities`."""

    size: int
    version = 1
    """Raise it when the vectors change, so that a KB with the old ones is refused."""
    name_part = description_part = slice(None)
    """The dimensions that hold an entity's name and its description, if they are apart."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary

    @abstractmethod
    def embed_entities(self, entities: EntityTexts) -> Tensor:
        """[entities, size] from their `names` and `descriptions`, of about unit length."""

    def query_encoder(self, word_size: int, mention_size: int, dropout: float) -> nn.Module:
        """A new module from mentions to [mentions, size], which is trained and saved with the network."""
        return _TextAsName(self)

    @property
    def name(self) -> str:
        return f"{type(self).__module__}.{type(self).__name__}"

    @property
    def fingerprint(self) -> str:
        """A KB fits the checkpoints whose entity encoder has the same."""
        return hashlib.sha256(f"{self.name} {self.version} {self.vocabulary.fingerprint}".encode()).hexdigest()[:16]


class _TextAsName(nn.Module):
    """Embeds a mention as an entity of that name."""

    def __init__(self, encoder: EntityEncoder) -> None:
        super().__init__()
        self.encoder = encoder

    def forward(self, mentions: MentionsInContext) -> Tensor:
        names, device = mentions.texts, mentions.vectors.device
        with torch.autocast("cpu", enabled=False), torch.autocast(device.type, enabled=False):  # as when a KB is built
            vectors = embed(self.encoder, EntityTexts(names, [""] * len(names), self.encoder.vocabulary))
        return vectors.to(device)
