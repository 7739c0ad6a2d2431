"""The KB as one forward pass sees it. Training hides parts of it from each document, since users' KBs lack them."""

import math
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np
import torch
from torch import Tensor

from joint.kb.embedding import NAME_TOKENS
from joint.kb.indexes.aliases import Source
from joint.kb.segment import Facts
from joint.kb.store import NIL, EntityStore
from joint.model.features import Features
from joint.model.retrieval.entity_encoder import EntityEncoder
from joint.ragged import Groups, Tensors, is_among, pair_key

_SMALL, _LARGE = 20_000, 100_000  # entities


@dataclass
class KBMask(Tensors):
    hides_counts: Tensor  # [documents]
    hides_aliases: Tensor  # [documents]
    hides_descriptions: Tensor  # [documents]
    count_scale: Tensor  # [documents]
    hidden_entities: Tensor  # sorted pair keys of (document, row)

    @classmethod
    def nothing(cls, documents: int, device: torch.device) -> "KBMask":
        never = torch.zeros(documents, dtype=torch.bool, device=device)
        none = torch.zeros(0, dtype=torch.long, device=device)
        return cls(never, never, never, torch.ones(documents, device=device), none)


@dataclass
class EntityFacts(Features):
    """What the KB stores of an entity, halved to the scale of the other features."""

    log_popularity: Tensor
    log_aliases: Tensor
    has_qualifier: Tensor
    name_capitalised_share: Tensor
    log_name_words: Tensor
    linked_in_lower_case: Tensor  # the share of its counted links
    linked_with_capitals: Tensor


@dataclass
class Entities(Tensors):
    vectors: Tensor  # [entities, size]
    tokens: Tensor  # [entities, NAME_TOKENS + DESCRIPTION_TOKENS]
    weights: Tensor  # the same shape; 0 pads
    keywords: Tensor  # [entities, DESCRIPTION_TOKENS] with padding in place of the name's tokens
    facts: EntityFacts

    @property
    def name(self) -> Tensor:
        return self.tokens[:, :NAME_TOKENS]


@dataclass
class AliasHits(Tensors):
    """Entries of the alias table. The flags say why the entity goes by that name; see `Source`."""

    phrase: Tensor
    row: Tensor
    count: Tensor  # in the KB's units
    total: Tensor  # of all the entities that go by the phrase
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

    @cached_property
    def smallness(self) -> float:
        """From 0 for an encyclopedia, where a name is often a namesake's, to 1 for a table."""
        return min(max(math.log(_LARGE / len(self.store), _LARGE / _SMALL), 0), 1)

    def is_visible(self, document: Tensor, rows: Tensor) -> Tensor:
        return (rows != NIL) & ~is_among(pair_key(document, rows), self.mask.hidden_entities)

    def entities(self, document: Tensor, rows: Tensor) -> Entities:
        """Read entities, without what training hides from their documents."""
        encoder, mask, padding = self.encoder, self.mask, self.encoder.vocabulary.padding
        vectors, facts, letter_case = self._read(rows, "vectors", "facts", "letter_case")
        tokens, hides_description = self.tokens(document, rows), mask.hides_descriptions[document, None]
        if encoder.description_part != encoder.name_part:
            vectors[:, encoder.description_part].masked_fill_(hides_description, 0)

        shows_counts = ~mask.hides_counts[document]
        lower_case, capitals = letter_case.float().T * shows_counts
        stored = dict(zip(Facts._fields, facts.float().T / 2, strict=True))
        named = EntityFacts(**stored, linked_in_lower_case=lower_case, linked_with_capitals=capitals)
        popularity = (2 * named.log_popularity).expm1() * mask.count_scale[document] / self.store.base.units.popularity
        named.log_popularity = popularity.log1p() / 2 * shows_counts
        named.log_aliases *= ~mask.hides_aliases[document]
        keywords = tokens[:, NAME_TOKENS:].masked_fill(_repeats_name(tokens), padding)
        return Entities(vectors.float(), tokens, encoder.vocabulary.weights_of(tokens), keywords, named)

    def tokens(self, document: Tensor, rows: Tensor) -> Tensor:
        """[entities, NAME_TOKENS + DESCRIPTION_TOKENS]"""
        [tokens] = self._read(rows, "tokens")
        hides_description = self.mask.hides_descriptions[document, None]
        tokens[:, NAME_TOKENS:].masked_fill_(hides_description, self.encoder.vocabulary.padding)
        return tokens

    def _read(self, rows: Tensor, *features: str) -> list[Tensor]:
        on_host = rows.cpu().numpy()
        return [torch.from_numpy(self.store.feature(name, on_host)).to(rows.device) for name in features]

    def lookup(self, phrases: list[str], document: Tensor, limit: int) -> AliasHits:
        """The best `limit` entities that go by each normalised phrase."""
        phrase, entries = self.store.lookup(phrases, limit)
        counts = entries["count"].astype(np.float64)
        # The table keeps no totals, but its prior is count / (total + 1).
        totals = np.divide(counts, entries["prior"], out=np.ones_like(counts), where=entries["prior"] > 0) - 1

        def column(values: np.ndarray) -> Tensor:
            return torch.from_numpy(values.copy()).to(document.device)

        def comes_from(source: Source) -> Tensor:
            return column(np.bitwise_and(entries["source"], source.value) != 0)

        def in_units(values: np.ndarray) -> Tensor:
            return column((values / self.store.base.units.links).astype(np.float32))

        hits = AliasHits(
            phrase=column(phrase),
            row=column(entries["row"]).long(),
            count=in_units(counts),
            total=in_units(np.maximum(totals, counts)),
            rivals=column(entries["rivals"]),
            is_name=comes_from(Source.NAME),
            is_base_name=comes_from(Source.BASE_NAME),
            is_alias=comes_from(Source.ALIAS),
            is_last_word=comes_from(Source.LAST_WORD),
            is_initials=comes_from(Source.INITIALS),
            is_synonym=comes_from(Source.SYNONYM),
        )
        return self._masked(hits, document[hits.phrase], Groups(hits.phrase, len(phrases)))

    def _masked(self, hits: AliasHits, document: Tensor, by_phrase: Groups) -> AliasHits:
        """A hidden entity leaves no trace in its rivals' shares, as one that the KB lacks leaves none."""
        is_hidden, hides_aliases = ~self.is_visible(document, hits.row), self.mask.hides_aliases[document]
        scale = self.mask.count_scale[document] * ~self.mask.hides_counts[document]
        total = by_phrase.max(hits.total) - by_phrase.sum(hits.count * is_hidden)
        hits.count = scale * hits.count
        hits.total = (scale * total[hits.phrase]).maximum(hits.count)
        hits.rivals = hits.rivals - by_phrase.sum(is_hidden.long())[hits.phrase]
        hits.is_alias &= ~hides_aliases
        return hits[hits.has_a_source() & ~is_hidden & ~(hits.is_synonym & hides_aliases)]


def _repeats_name(tokens: Tensor) -> Tensor:
    """[entities, DESCRIPTION_TOKENS]"""
    by_place = tokens.T.contiguous()  # so that each comparison runs along the entities, which is far faster
    name, description = by_place[:NAME_TOKENS], by_place[NAME_TOKENS:]
    return reduce(torch.logical_or, (description == token for token in name)).T
