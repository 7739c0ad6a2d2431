"""How a candidate's vector and its words compare with what its cluster and its document say."""

from dataclasses import dataclass

import torch
from torch import Tensor

from joint.inputs.batch import Inputs
from joint.kb.embedding import NAME_TOKENS
from joint.kb.vocabulary import Vocabulary
from joint.model.features import Features
from joint.model.linking.clusters import Clusters
from joint.model.linking.context import ContextMatch, ContextReader, Profiles, match_company, match_context
from joint.model.retrieval.candidates import Candidates
from joint.model.retrieval.entity_encoder import EntityEncoder
from joint.model.retrieval.masked_kb import Entities, MaskedKB
from joint.ragged import Groups, find, is_among, pair_key, split_key, take

_NAME, _DESCRIPTION = slice(NAME_TOKENS), slice(NAME_TOKENS, None)
_QUALIFIER = 4  # tokens; a description starts with it
_TINY = 1e-3


@dataclass
class VectorMatch(Features):
    name_similarity: Tensor  # to the query
    description_similarity: Tensor  # to the query
    description_fit: Tensor  # to the sort of description that would suit the cluster


@dataclass
class TextOverlap(Features):
    """Shares and amounts of tokens, each counted by its IDF. "The document" is the passages around the cluster."""

    name_in_cluster: Tensor  # the share of the name that the cluster says,
    name_left_by_cluster: Tensor  # and the log of the rest
    cluster_in_name: Tensor  # the share of what the cluster says that is in the name,
    cluster_in_description: Tensor  # or in the description
    name_in_document: Tensor
    name_left_by_document: Tensor
    description_in_document: Tensor
    log_description_weight: Tensor
    log_name_weight: Tensor


@dataclass
class KeywordOverlap(Features):
    """The same for the description's words that are not the name's, which a mention would say in any case."""

    keywords_beside: Tensor  # as in "Paris, Texas"
    keywords_nearby: Tensor
    keywords_in_document: Tensor
    rarest_keyword_in_document: Tensor
    qualifier_beside: Tensor
    qualifier_in_document: Tensor
    name_nearby: Tensor  # the share of the name
    has_keywords: Tensor


class TextTokens:
    """Which tokens each document has, and which are around each passage: tables with a column for each in the batch."""

    def __init__(self, inputs: Inputs, vocabulary: Vocabulary) -> None:
        distinct, column = inputs.tokens.unique(return_inverse=True)
        self.column = distinct.new_full([vocabulary.padding + 1], len(distinct))  # the last is for all the others
        self.column[distinct] = torch.arange(len(distinct), device=distinct.device)
        self.of_document = inputs.is_content.new_zeros(len(inputs.texts), len(distinct) + 1)
        self.of_document[inputs.document[inputs.token_word], column] = True
        passages = inputs.passages
        self.of_passage = inputs.is_content.new_zeros(len(passages) + 1, len(distinct) + 1)
        self.of_passage[passages.around[passages.of_word[inputs.token_word]], column[:, None]] = True

    def in_document(self, document: Tensor, tokens: Tensor) -> Tensor:
        """[rows, tokens], with a document for each row."""
        return self.of_document[document[:, None], take(self.column, tokens)]

    def around(self, passage: Tensor, tokens: Tensor) -> Tensor:
        """[rows], with a passage and a token for each."""
        return self.of_passage[passage, take(self.column, tokens)]


@dataclass
class Background:
    """What candidates are read with, beside their clusters."""

    kb: MaskedKB
    reader: ContextReader
    text_tokens: TextTokens
    _first: tuple[Tensor, Entities, Profiles] | None = None

    def entities(self, keys: Tensor) -> tuple[Entities, Profiles]:
        """For pair keys of (document, row). Prediction keeps its first answer, for the chains to use again."""
        if self._first:
            known, entities, profiles = self._first  # sorted, as `compare` asks
            if ((at := find(keys, known)) >= 0).all():
                return entities[at], profiles[at]
        entities = self.kb.entities(*split_key(keys))
        profiles = self.reader.profiles(entities, self.kb.encoder.vocabulary)
        if not (self._first or torch.is_grad_enabled()):
            self._first = keys, entities, profiles
        return entities, profiles


def compare(
    clusters: Clusters, suitable: Tensor, pairs: Candidates, background: Background
) -> tuple[ContextMatch, list[Features]]:
    """`suitable` is a description vector for each cluster."""
    kb, vocabulary = background.kb, background.kb.encoder.vocabulary
    keys, by_entity = Groups.by_key(pair_key(clusters.document[pairs.cluster], pairs.row))
    document, _ = split_key(keys)
    distinct, profiles = background.entities(keys)  # each is read from the KB once a document
    entities, profiles = distinct[by_entity.index], profiles[by_entity.index]

    # [pairs, tokens] which of the entity's tokens the cluster has in it, near it, and in the passages around it
    is_anywhere = take(background.text_tokens.in_document(document, distinct.tokens), by_entity.index)
    pair, place = (is_anywhere & (entities.weights > 0)).nonzero().T  # a cluster can only say what its document does
    cluster, token = pairs.cluster[pair], entities.tokens[pair, place]
    wanted = pair_key(cluster, token)
    in_cluster, beside, nearby, in_document = is_anywhere.new_zeros(4, *is_anywhere.shape)
    for is_said, said in (
        (in_cluster, clusters.tokens.own),
        (beside, clusters.tokens.beside),
        (nearby, clusters.tokens.nearby),
    ):
        is_said[pair, place] = is_among(wanted, said)
    in_document[pair, place] = background.text_tokens.around(clusters.passage[cluster], token)
    in_document |= in_cluster | nearby
    is_synonym = pairs.alias.is_whole_synonym > 0
    for is_said in (in_document, in_cluster, nearby):  # to say a synonym is to say the name
        is_said[:, _NAME] |= is_synonym[:, None]

    cluster, token = split_key(clusters.tokens.own)
    cluster_weight = Groups(cluster, len(clusters)).sum(vocabulary.weights_of(token))
    others: list[Features] = [
        entities.facts,
        _match_vectors(
            take(clusters.queries, pairs.cluster),
            take(suitable, pairs.cluster),
            entities.vectors,
            is_synonym,
            kb.encoder,
        ),
        _overlap(entities.weights, in_cluster, in_document, cluster_weight[pairs.cluster]),
        _keyword_overlap(entities, vocabulary.weights_of(entities.keywords), beside, nearby, in_document),
    ]
    if clusters.company is not None:
        others.append(match_company(take(clusters.company, pairs.cluster), profiles))
    return match_context(take(clusters.contexts, pairs.cluster), profiles), others


def _match_vectors(
    queries: Tensor, suitable: Tensor, vectors: Tensor, is_synonym: Tensor, encoder: EntityEncoder
) -> VectorMatch:
    name, description = encoder.name_part, encoder.description_part
    products, of_the_same_name = queries * vectors, queries[:, name].norm(dim=1)
    return VectorMatch(
        name_similarity=torch.where(is_synonym, of_the_same_name, products[:, name].sum(1)),
        description_similarity=4 * products[:, description].sum(1),
        description_fit=(suitable * vectors[:, description]).sum(1),
    )


def _overlap(weights: Tensor, in_cluster: Tensor, in_document: Tensor, cluster_weight: Tensor) -> TextOverlap:
    name, description = weights[:, _NAME], weights[:, _DESCRIPTION]
    name_weight = name.sum(1)
    cluster_name = (name * in_cluster[:, _NAME]).sum(1)
    document_name = (name * in_document[:, _NAME]).sum(1)
    cluster_description = (description * in_cluster[:, _DESCRIPTION]).sum(1)
    rare_words = description.square()  # in a whole document, only they say much
    document_description = (rare_words * in_document[:, _DESCRIPTION]).sum(1)
    return TextOverlap(
        name_in_cluster=cluster_name / (name_weight + _TINY),
        name_left_by_cluster=(name_weight - cluster_name).log1p(),
        cluster_in_name=(cluster_name / (cluster_weight + _TINY)).clamp(max=1),
        cluster_in_description=(cluster_description / (cluster_weight + _TINY)).clamp(max=1),
        name_in_document=document_name / (name_weight + _TINY),
        name_left_by_document=(name_weight - document_name).log1p(),
        description_in_document=2 * document_description / (rare_words.sum(1) + 1),
        log_description_weight=description.sum(1).log1p() / 2,
        log_name_weight=name_weight.log1p(),
    )


def _keyword_overlap(
    entities: Entities, keywords: Tensor, beside: Tensor, nearby: Tensor, in_document: Tensor
) -> KeywordOverlap:
    """`keywords` are their weights."""
    rare, name = keywords**4, entities.weights[:, _NAME]
    is_beside, is_nearby, is_in_document = (rare * flags[:, _DESCRIPTION] for flags in (beside, nearby, in_document))
    has_qualifier = entities.facts.has_qualifier > 0
    return KeywordOverlap(
        keywords_beside=(4 * is_beside.sum(1)).log1p(),
        keywords_nearby=(2 * is_nearby.sum(1)).log1p(),
        keywords_in_document=is_in_document.sum(1).log1p(),
        rarest_keyword_in_document=is_in_document.amax(1),
        qualifier_beside=2 * is_beside[:, :_QUALIFIER].amax(1) * has_qualifier,
        qualifier_in_document=2 * is_in_document[:, :_QUALIFIER].amax(1) * has_qualifier,
        name_nearby=(name * nearby[:, _NAME]).sum(1) / (name.sum(1) + _TINY),
        has_keywords=keywords.sum(1) > 0,
    )
