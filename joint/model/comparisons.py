"""How a candidate's vector and its words compare with what its cluster and its document say."""

from dataclasses import dataclass

import torch
from torch import Tensor

from joint.kb.embedding import NAME_TOKENS
from joint.model.candidates import Candidates, Clusters
from joint.model.entity_encoder import EntityEncoder
from joint.model.features import Features
from joint.model.masked_kb import EntityFacts, MaskedKB
from joint.model.ops import Groups, is_among, pair_key, split_key

_NAME, _DESCRIPTION = slice(NAME_TOKENS), slice(NAME_TOKENS, None)
_TINY = 1e-3


@dataclass
class VectorMatch(Features):
    name_similarity: Tensor  # to the query
    description_similarity: Tensor  # to the query
    description_fit: Tensor  # to the sort of description that would suit the cluster


@dataclass
class TextOverlap(Features):
    """Shares and amounts of tokens, each counted by its IDF."""

    name_in_cluster: Tensor  # the share of the name that the cluster says,
    name_left_by_cluster: Tensor  # and the log of the rest
    cluster_in_name: Tensor  # the share of what the cluster says that is in the name,
    cluster_in_description: Tensor  # or in the description
    name_in_document: Tensor
    name_left_by_document: Tensor
    description_in_document: Tensor
    log_description_weight: Tensor
    log_name_weight: Tensor


def compare(
    clusters: Clusters, suitable: Tensor, pairs: Candidates, document_tokens: Tensor, kb: MaskedKB
) -> tuple[EntityFacts, VectorMatch, TextOverlap]:
    """`suitable` is a description vector for each cluster, and `document_tokens` the keys of (document, token)."""
    keys, by_entity = Groups.by_key(pair_key(clusters.document[pairs.cluster], pairs.row))
    document, rows = split_key(keys)
    distinct = kb.entities(document, rows)  # each is read from the KB once a document
    entities = distinct[by_entity.index]

    # [pairs, tokens] which of the entity's tokens the document has, and which the cluster has
    in_document = is_among(pair_key(document[:, None], distinct.tokens), document_tokens)[by_entity.index]
    pair, place = in_document.nonzero().T  # a cluster can only say what its document does
    in_cluster = torch.zeros_like(in_document)
    in_cluster[pair, place] = is_among(pair_key(pairs.cluster[pair], entities.tokens[pair, place]), clusters.tokens)
    is_synonym = pairs.rules.is_synonym > 0
    for is_said in (in_document, in_cluster):  # to say a synonym is to say the name
        is_said[:, _NAME] |= is_synonym[:, None]

    cluster, token = split_key(clusters.tokens)
    cluster_weight = Groups(cluster, len(clusters)).sum(kb.encoder.vocabulary.weights_of(token))
    queries = clusters.queries[pairs.cluster]
    return (
        entities.facts,
        _match_vectors(queries, suitable[pairs.cluster], entities.vectors, is_synonym, kb.encoder),
        _overlap(entities.weights, in_cluster, in_document, cluster_weight[pairs.cluster]),
    )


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
