"""The KB as one forward pass sees it. Training hides parts of it from each document, since users' KBs lack them."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from joint.kb.aliases import Source
from joint.kb.embedding import NAME_TOKENS
from joint.kb.index import EXACT_UP_TO
from joint.kb.segment import Facts
from joint.kb.store import NIL, EntityStore
from joint.model.entity_encoder import EntityEncoder
from joint.model.features import Features
from joint.model.ops import Tensors, is_among, pair_key


@dataclass
class KBMask(Tensors):
    hides_counts: Tensor  # [documents]
    hides_aliases: Tensor  # [documents] and with them, their counts
    hides_descriptions: Tensor  # [documents]
    hidden_entities: Tensor  # sorted pair keys of (document, row)

    @classmethod
    def nothing(cls, documents: int, device: torch.device) -> "KBMask":
        never = torch.zeros(documents, dtype=torch.bool, device=device)
        return cls(never, never, never, torch.zeros(0, dtype=torch.long, device=device))


@dataclass
class EntityFacts(Features):
    """What the KB stores of an entity, halved to the scale of the other features."""

    log_popularity: Tensor
    log_aliases: Tensor
    has_qualifier: Tensor
    name_capitalised_share: Tensor
    log_name_words: Tensor


@dataclass
class Entities(Tensors):
    vectors: Tensor  # [entities, size]
    tokens: Tensor  # [entities, NAME_TOKENS + DESCRIPTION_TOKENS]
    weights: Tensor  # the same shape; 0 pads
    facts: EntityFacts


@dataclass
class AliasHits(Tensors):
    """Entries of the alias table. The flags say why the entity goes by that name; see `Source`."""

    phrase: Tensor
    row: Tensor
    count: Tensor
    prior: Tensor
    rivals: Tensor
    is_name: Tensor
    is_base_name: Tensor
    is_alias: Tensor
    is_last_word: Tensor
    is_initials: Tensor
    is_synonym: Tensor

    def has_a_source(self) -> Tensor:
        return self.is_name | self.is_base_name | self.is_alias | self.is_last_word | self.is_initials


@dataclass
class MaskedKB:
    store: EntityStore
    encoder: EntityEncoder
    mask: KBMask

    @property
    def is_small(self) -> bool:
        return len(self.store) <= EXACT_UP_TO

    def is_visible(self, document: Tensor, rows: Tensor) -> Tensor:
        return (rows != NIL) & ~is_among(pair_key(document, rows), self.mask.hidden_entities)

    def entities(self, document: Tensor, rows: Tensor) -> Entities:
        """Each entity as its document sees it."""
        on_host = rows.cpu().numpy()
        vectors, tokens, facts = (
            torch.from_numpy(self.store.feature(name, on_host)).to(rows.device)
            for name in ("vectors", "tokens", "facts")
        )
        encoder, hides_description = self.encoder, self.mask.hides_descriptions[document, None]
        tokens[:, NAME_TOKENS:].masked_fill_(hides_description, encoder.vocabulary.padding)
        if encoder.description_part != encoder.name_part:
            vectors[:, encoder.description_part].masked_fill_(hides_description, 0)
        named = EntityFacts(**dict(zip(Facts._fields, facts.float().T / 2, strict=True)))
        named.log_popularity *= ~self.mask.hides_counts[document]
        named.log_aliases *= ~self.mask.hides_aliases[document]
        return Entities(vectors.float(), tokens, encoder.vocabulary.weights_of(tokens), named)

    def lookup(self, phrases: list[str], document: Tensor, limit: int) -> AliasHits:
        """The best `limit` entities that go by each normalised phrase."""
        phrase, entries = self.store.lookup(phrases, limit)

        def column(values: np.ndarray) -> Tensor:
            return torch.from_numpy(values.copy()).to(document.device)

        def comes_from(source: Source) -> Tensor:
            return column(np.bitwise_and(entries["source"], source.value) != 0)

        hits = AliasHits(
            phrase=column(phrase),
            row=column(entries["row"]).long(),
            count=column(entries["count"]),
            prior=column(entries["prior"]),
            rivals=column(entries["rivals"]),
            is_name=comes_from(Source.NAME),
            is_base_name=comes_from(Source.BASE_NAME),
            is_alias=comes_from(Source.ALIAS),
            is_last_word=comes_from(Source.LAST_WORD),
            is_initials=comes_from(Source.INITIALS),
            is_synonym=comes_from(Source.SYNONYM),
        )
        hides_aliases = self.mask.hides_aliases[document[hits.phrase]]
        hides_counts = self.mask.hides_counts[document[hits.phrase]] | hides_aliases
        hits.count.masked_fill_(hides_counts, 0)
        hits.prior.masked_fill_(hides_counts, 0)
        hits.is_alias.masked_fill_(hides_aliases, False)
        return hits[hits.has_a_source() & ~(hits.is_synonym & hides_aliases)]
