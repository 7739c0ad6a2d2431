"""What the KB tells coreference: "the jazz trumpeter" may be a name's later mention if it fits one of its candidates.

The same fit then lets the chain choose that candidate, though the name alone would not (Hajishirzi et al., 2013).
"""

from dataclasses import dataclass, replace
from functools import lru_cache

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from joint.document import KINDS
from joint.inputs.batch import Inputs
from joint.kb.embedding import NAME_TOKENS
from joint.kb.vocabulary import TOKEN_VECTOR_SIZE, Vocabulary
from joint.model.features import Features, NamedLinear, mlp
from joint.model.mentions.mention_encoder import Mentions
from joint.model.mentions.surface_forms import SurfaceForms
from joint.model.retrieval.masked_kb import MaskedKB
from joint.ragged import (
    Groups,
    Tensors,
    count_between,
    expand_ranges,
    in_blocks,
    pair_key,
    rank_in_group,
    split_key,
    take,
    where_true,
)
from joint.text.regions import gazetteer

NAMES_BACK, _SENTENCES_BACK = 4, 2  # how far a description reaches
_TITLE_TOKENS = NAME_TOKENS + 4  # with the qualifier
_HIDDEN, _SORT = 32, 32
_SAME = 0.99  # a cosine
_BEST = 2  # candidates that a description may add to its name's
_FITS_AT_ONCE = 8192


@dataclass
class DescriptionPairs(Tensors):
    """Pairs of a description and a name shortly before it, as places among the mentions. They come sorted."""

    description: Tensor
    name: Tensor

    @classmethod
    def of(cls, mentions: Mentions, inputs: Inputs) -> "DescriptionPairs":
        (first, last), kind = mentions.spans.T, mentions.kinds.argmax(1)
        is_worded = (kind != KINDS.index("pronoun")) & ~mentions.is_only_listed & ~mentions.is_group
        is_capitalised = inputs.is_capitalised[mentions.heads]
        determiners = inputs.language.definite_determiners | inputs.language.indefinite_articles
        is_determiner = first.new_tensor([word.lower() in determiners for word in inputs.words], dtype=torch.bool)
        is_possessive = first.new_tensor([word in inputs.language.possessive_endings for word in inputs.words])
        is_determined = is_determiner[first] | (count_between(is_possessive, first, mentions.heads) > 0)
        is_description = is_worded & is_determined & ~is_capitalised
        names = where_true(is_worded & ~is_description & (is_capitalised | (kind == KINDS.index("name"))))

        descriptions = where_true(is_description)
        before = torch.searchsorted(first[names], first[descriptions])
        count = before.clamp(max=NAMES_BACK)
        asking, place = expand_ranges(before - count, count)
        pairs = cls(descriptions[asking], names[place])
        is_near = inputs.sentence[first[pairs.description]] - inputs.sentence[first[pairs.name]] <= _SENTENCES_BACK
        is_own = mentions.document[pairs.description] == mentions.document[pairs.name]
        return pairs[is_near & is_own & (last[pairs.name] < first[pairs.description])]


@dataclass
class Fits(Tensors):
    """How well a description fits each candidate of a name before it."""

    description: Tensor  # [fits]
    name: Tensor
    row: Tensor
    logit: Tensor  # against 0 for "it describes none of them"

    def by_pair(self) -> tuple[DescriptionPairs, Groups]:
        keys, groups = Groups.by_key(pair_key(self.description, self.name))
        return DescriptionPairs(*split_key(keys)), groups

    def log_probabilities(self) -> tuple[Tensor, Tensor]:
        """[fits] that the description means that candidate, and [pairs] that it means none."""
        _, pairs = self.by_pair()
        options = Groups(torch.cat([pairs.index, torch.arange(pairs.count, device=self.row.device)]), pairs.count)
        scores = options.log_softmax(F.pad(self.logit, (0, pairs.count)))
        return scores[: len(self.row)], scores[len(self.row) :]

    def best_keys(self) -> Tensor:
        """Return the pair keys of (name, row) that fit a description best, and well."""
        fitting = self[self.logit > 0]
        best = fitting[rank_in_group(fitting.logit, fitting.by_pair()[1].index) < _BEST]
        return pair_key(best.name, best.row).unique()

    def where(self, is_kept: Tensor) -> "Fits":
        """Keep those between some mentions, which are numbered from 0 again."""
        kept, number = self[is_kept[self.description] & is_kept[self.name]], is_kept.cumsum(0) - 1
        return replace(kept, description=number[kept.description], name=number[kept.name])


@dataclass
class WordFit(Features):
    """Of one token of a description. Likeness is the cosine with the entity's nearest token."""

    likeness: Tensor
    likeness_to_title: Tensor
    is_same: Tensor
    rarity: Tensor
    is_head: Tensor
    is_capitalised: Tensor
    is_region: Tensor
    region_agrees: Tensor  # as "Cuban" does with "Cuba"
    region_differs: Tensor  # the entity has regions, and none agrees
    log_description_weight: Tensor  # a word that a short description lacks says little


class DescriptionMatcher(nn.Module):
    """It reads frozen word embeddings only, so it holds for entities and KBs that it never saw."""

    def __init__(self, dropout: float) -> None:
        super().__init__()
        self.word_dropout = nn.Dropout(0.4 * dropout)  # it hides words that match, to teach what else fits
        self.word = nn.Sequential(NamedLinear(WordFit.layout(), _HIDDEN), nn.GELU(), nn.Linear(_HIDDEN, _HIDDEN))
        self.said_sort, self.entity_sort = nn.Linear(2 * TOKEN_VECTOR_SIZE, _SORT), nn.Linear(TOKEN_VECTOR_SIZE, _SORT)
        self.fit = mlp(2 * _HIDDEN + _SORT, _HIDDEN, 1, 0)

    def forward(
        self,
        pairs: DescriptionPairs,
        keys: Tensor,
        mentions: Mentions,
        forms: SurfaceForms,
        inputs: Inputs,
        kb: MaskedKB,
    ) -> Fits:
        """`keys` are the sorted pair keys of (mention, row) that are to be tried."""
        owner, row = split_key(keys)
        first, end = (torch.searchsorted(owner, pairs.name, right=right) for right in (False, True))
        pair, place = expand_ranges(first, end - first)
        description, row = pairs.description[pair], row[place]

        # A name that comes twice before a description brings the same candidates twice.
        distinct, by_fit = Groups.by_key(pair_key(description, row))
        blocks = in_blocks(torch.ones_like(distinct), _FITS_AT_ONCE) if len(distinct) else []
        logits = [self._logits(*split_key(distinct[block]), mentions, forms, inputs, kb) for block in blocks]
        logit = torch.cat([forms.phrase.new_empty(0), *logits])[by_fit.index]
        return Fits(description, pairs.name[pair], row, logit)

    def _logits(
        self, description: Tensor, row: Tensor, mentions: Mentions, forms: SurfaceForms, inputs: Inputs, kb: MaskedKB
    ) -> Tensor:
        vocabulary = kb.encoder.vocabulary
        keys, by_entity = Groups.by_key(pair_key(mentions.document[description], row))
        entity_tokens = kb.tokens(*split_key(keys))  # [entities, tokens]

        # One row for each content token of each fit's description
        content = where_true(inputs.is_content[forms.word])
        first, end = (torch.searchsorted(forms.mention[content], description, right=right) for right in (False, True))
        fit, place = expand_ranges(first, end - first)
        word, token, entity = forms.word[content[place]], forms.token[content[place]], by_entity.index[fit]

        to_title, best = self._likeness(token, entity, entity_tokens, vocabulary)
        is_region, region_agrees, region_differs = _compare_regions(token, entity, entity_tokens, vocabulary)
        features = WordFit(
            likeness=best,
            likeness_to_title=to_title,
            is_same=best > _SAME,
            rarity=vocabulary.weights_of(token),
            is_head=word == mentions.heads[description[fit]],
            is_capitalised=inputs.is_capitalised[word],
            is_region=is_region,
            region_agrees=region_agrees,
            region_differs=region_differs,
            log_description_weight=(vocabulary.weights_of(entity_tokens[:, NAME_TOKENS:]).sum(1).log1p() / 2)[entity],
        )
        words, by_fit = self.word(4 * features.stack()), Groups(fit, len(row))

        descriptions, by_description = Groups.by_key(description)
        said_sort = self.said_sort(4 * torch.cat([forms.head[descriptions], forms.phrase[descriptions]], 1))
        entity_sort = self.entity_sort(4 * F.normalize(vocabulary.sum_of(entity_tokens[:, NAME_TOKENS:])))
        same_sort = take(said_sort, by_description.index) * take(entity_sort, by_entity.index)
        total, count = by_fit.sum(words), by_fit.sizes().clamp(min=1)[:, None]
        return 2 * self.fit(torch.cat([total / 2, total / count, same_sort.float()], 1))[:, 0].float()

    def _likeness(
        self, token: Tensor, entity: Tensor, entity_tokens: Tensor, vocabulary: Vocabulary
    ) -> tuple[Tensor, Tensor]:
        """[rows] each token's cosine with the nearest token of its entity's title, and with the nearest of all."""
        said, said_at = token.unique(return_inverse=True)
        is_known = torch.zeros(vocabulary.padding + 1, dtype=torch.bool, device=token.device)
        is_known.index_fill_(0, entity_tokens.flatten().long(), True)  # quicker than sorting them
        known, known_at = where_true(is_known), take(is_known.cumsum(0).int() - 1, entity_tokens)
        cosines = (F.normalize(vocabulary.vectors_of(said)) @ F.normalize(vocabulary.vectors_of(known)).T).float()
        if self.training:
            is_hidden = self.word_dropout(torch.ones_like(cosines[:, :1])) == 0
            cosines = cosines.masked_fill((cosines > _SAME) & is_hidden, 0)
        places = take(known_at, entity).add_(said_at.int()[:, None] * len(known))  # [rows, the entity's tokens]
        likeness = take(cosines.flatten(), places)
        return likeness[:, :_TITLE_TOKENS].amax(1), likeness.amax(1)


def _compare_regions(
    token: Tensor, entity: Tensor, entity_tokens: Tensor, vocabulary: Vocabulary
) -> tuple[Tensor, Tensor, Tensor]:
    """[rows] whether each token is a region, whether its entity lies in it, and whether that lies elsewhere."""
    region, country = _regions_of_tokens(vocabulary, token.device)
    rows = where_true(region[token] > 0)
    said, known = token[rows, None], take(entity_tokens, entity[rows])
    agrees = ((region[known] == region[said]) | (country[known] == region[said])).any(1)
    differs = ((region[known] > 0) & (region[known] != country[said])).any(1) & ~agrees
    never = torch.zeros_like(token, dtype=torch.bool)
    return region[token] > 0, never.index_put((rows,), agrees), never.index_put((rows,), differs)


@lru_cache(4)
def _regions_of_tokens(vocabulary: Vocabulary, device: torch.device) -> Tensor:
    """[2, tokens] a number for the region that each token names by itself, and one for its country; else 0."""
    numbers = {region.name: number for number, region in enumerate(gazetteer().regions, 1)}
    names = gazetteer().by_name
    with torch.inference_mode(False):  # training may use the same table
        table = torch.zeros(2, vocabulary.padding + 1, dtype=torch.long)
        for (token, following), (region, *_) in zip(vocabulary.tokenize(list(names), 2), names.values(), strict=True):
            if following == vocabulary.padding and token != vocabulary.padding:
                table[0, token], table[1, token] = numbers[region.name], numbers.get(region.country, 0)
        return table.to(device)
