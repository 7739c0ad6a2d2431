"""Reading the context: two small towers, one for a mention in its text and one for an entity.

An entity is read from frozen word embeddings, which carry over to a KB that training never saw.
"""

from dataclasses import dataclass
from typing import Annotated

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from joint.inputs.batch import Inputs
from joint.inputs.passages import Passages
from joint.kb.vocabulary import TOKEN_VECTOR_SIZE, Vocabulary
from joint.model.features import Features, Width, mlp
from joint.model.mentions.mention_encoder import Mentions
from joint.model.mentions.surface_forms import SurfaceForms
from joint.model.retrieval.masked_kb import Entities
from joint.ragged import Groups, Tensors, in_blocks, take

_HIDDEN, _PROFILE, _ASPECTS, _SORT = 256, 64, 4, 8
_BESIDE = 6  # words
_MENTIONS_AT_ONCE = 2048
_BAG_SCALE = TOKEN_VECTOR_SIZE**0.5 / 2  # from unit vectors to the scale of the encoder's
CONTEXT_SIZE = _PROFILE + 2 * TOKEN_VECTOR_SIZE


@dataclass
class Profiles(Tensors):
    topic: Tensor  # [entities, TOKEN_VECTOR_SIZE] the description's words, but for those of the name
    learnt: Tensor  # [entities, _PROFILE]
    sort: Tensor  # [entities, _SORT]


@dataclass
class ContextMatch(Features):
    context_fit: Annotated[Tensor, Width(_ASPECTS)]
    entity_sort: Annotated[Tensor, Width(_SORT)]  # such as whether it is a concept
    topic_of_sentence: Tensor
    topic_of_document: Tensor


class ContextReader(nn.Module):
    def __init__(self, word_size: int, mention_size: int, dropout: float) -> None:
        super().__init__()
        self.dropout = nn.Dropout(dropout)
        self.mention = nn.Linear(mention_size + 3 * word_size + TOKEN_VECTOR_SIZE, _HIDDEN)
        self.sentence = nn.Linear(word_size + 2 * TOKEN_VECTOR_SIZE, _HIDDEN, bias=False)
        self.mix = nn.Sequential(nn.GELU(), nn.Dropout(dropout), nn.Linear(_HIDDEN, _PROFILE))
        self.entity = mlp(2 * TOKEN_VECTOR_SIZE, _HIDDEN, _PROFILE + _SORT, dropout)

    def forward(
        self, mentions: Mentions, forms: SurfaceForms, words: Tensor, inputs: Inputs, vocabulary: Vocabulary
    ) -> Tensor:
        """[mentions, CONTEXT_SIZE]: the entity that would suit each, and the topics of its sentence and passages."""
        passages = inputs.passages
        _, sentences = Groups.by_key(inputs.sentence)
        said = sentences[inputs.token_word].sum(vocabulary.vectors_of(inputs.tokens))  # [sentences, token size]
        passage = sentences.min(passages.of_word)
        topics = [F.normalize(said), F.normalize(passages.sum_around(said, passage))[passage]]
        around = torch.cat([sentences.mean(words), *(_BAG_SCALE * topic for topic in topics)], 1)

        sentence = sentences.index[mentions.heads]
        blocks = in_blocks(torch.ones_like(sentence), _MENTIONS_AT_ONCE)
        itself = torch.cat([self._read(mentions[block], forms.phrase[block], words, sentences) for block in blocks])
        wanted = self.mix(itself + self.sentence(self.dropout(around))[sentence])
        return torch.cat([wanted.float(), *(topic[sentence] for topic in topics)], 1)

    def _read(self, mentions: Mentions, phrases: Tensor, words: Tensor, sentences: Groups) -> Tensor:
        beside = (_mean_beside(mentions.heads, side, words, sentences) for side in (-1, 1))
        parts = [mentions.vectors, take(words, mentions.heads), *beside, _BAG_SCALE * phrases]
        return self.mention(self.dropout(torch.cat(parts, 1)))

    def profiles(self, entities: Entities, vocabulary: Vocabulary) -> Profiles:
        name, topic = (F.normalize(vocabulary.sum_of(tokens)) for tokens in (entities.name, entities.keywords))
        read = self.entity(self.dropout(_BAG_SCALE * torch.cat([name, topic], 1))).float()
        learnt, sort = read.split([_PROFILE, _SORT], 1)
        return Profiles(topic, learnt, sort.tanh())


def _mean_beside(heads: Tensor, side: int, words: Tensor, sentences: Groups) -> Tensor:
    """[mentions, word size] the words on one side of each head, where a job or a place tells who is meant."""
    near = heads[:, None] + side * torch.arange(1, 1 + _BESIDE, device=heads.device)
    inside = near.clamp(0, len(words) - 1)
    is_in_sentence = (near == inside) & (sentences.index[inside] == sentences.index[heads, None])
    return F.embedding_bag(inside, words, mode="sum", per_sample_weights=is_in_sentence.to(words.dtype) * 2 / _BESIDE)


def match_context(contexts: Tensor, profiles: Profiles) -> ContextMatch:
    """Compare contexts with entities' profiles. Both have a row for each pair."""
    wanted, sentence, document = contexts.split([_PROFILE, TOKEN_VECTOR_SIZE, TOKEN_VECTOR_SIZE], 1)
    return ContextMatch(
        context_fit=(wanted * profiles.learnt).unflatten(1, (_ASPECTS, -1)).sum(2) / _PROFILE**0.5,
        entity_sort=profiles.sort / 2,
        topic_of_sentence=2 * torch.linalg.vecdot(sentence, profiles.topic),
        topic_of_document=2 * torch.linalg.vecdot(document, profiles.topic),
    )


@dataclass
class Coherence(Features):
    """How a candidate goes with the entities of the other chains around it."""

    shares_topic: Tensor
    shares_profile: Tensor
    log_other_entities: Tensor


def company_of(profiles: Profiles, probability: Tensor, passage: Tensor, passages: Passages) -> Tensor:
    """[chains, ...] the other chains' entities. The arguments have a row for each chain, about its likeliest."""
    own = probability[:, None] * F.pad(torch.cat([profiles.topic, F.normalize(profiles.learnt)], 1), (0, 1), value=1)
    return passages.sum_around(own, passage)[passage] - own


def match_company(company: Tensor, profiles: Profiles) -> Coherence:
    topic, learnt, count = company.split([TOKEN_VECTOR_SIZE, _PROFILE, 1], 1)
    count = count[:, 0].clamp(min=0)
    return Coherence(
        shares_topic=2 * torch.linalg.vecdot(topic, profiles.topic) / (topic.norm(dim=1) + 0.5),
        shares_profile=2 * torch.linalg.vecdot(learnt, F.normalize(profiles.learnt)) / (count + 0.5),
        log_other_entities=count.log1p() / 3,
    )
