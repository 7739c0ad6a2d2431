"""The whole model, from words to one link a chain."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from joint.kb.store import EntityStore
from joint.kb.vocabulary import Vocabulary
from joint.model.alias_matching import AliasEvidence
from joint.model.antecedents import Antecedents, AntecedentScorer
from joint.model.candidates import Clusters, Links, SearchEvidence, TopLinks
from joint.model.clustering import decode_chains
from joint.model.config import ModelConfig
from joint.model.detector import Detection, MentionDetector
from joint.model.encoder import Encoder
from joint.model.entity_encoder import MentionsInContext
from joint.model.fusion import fuse
from joint.model.inputs import Inputs
from joint.model.labels import Labels
from joint.model.masked_kb import KBMask, MaskedKB
from joint.model.mentions import Mentions, class_layout
from joint.model.ops import Groups, pair_key
from joint.model.plugins import fusion_class, make_entity_encoder
from joint.model.pooling import PoolEvidence, pool, surest_mentions
from joint.model.preprocessing import Preprocessor
from joint.model.retriever import Retriever
from joint.model.scorer import EntityScorer
from joint.model.surface_forms import SurfaceForms


@dataclass
class Linking:
    queries: Tensor  # [mentions, the entity encoder's size]
    mention_links: Links  # of each mention by itself
    antecedents: Antecedents
    chains: Groups
    chain_links: Links


@dataclass
class Output:
    detection: Detection
    linking: Linking | None  # None with no mention, or for a network that has learnt neither chains nor links


class Network(nn.Module):
    def __init__(self, config: ModelConfig, encoder: Encoder, vocabulary: Vocabulary, labels: Labels) -> None:
        super().__init__()
        self.config, self.labels = config, labels
        self.entity_encoder = entities = make_entity_encoder(config.entity_encoder, vocabulary)
        self.preprocess = Preprocessor(encoder.cut_windows, vocabulary.tokenizer)
        size, dropout, classes = config.size, config.dropout, class_layout(labels.types)
        evidence = AliasEvidence, SearchEvidence
        description_size = len(range(entities.size)[entities.description_part])

        self.encoder = encoder
        self.word_norm = nn.Sequential(nn.LayerNorm(encoder.size), nn.Dropout(dropout))
        self.detector = MentionDetector(encoder.size, size, labels, dropout)
        self.antecedent_scorer = AntecedentScorer(size, classes, config.antecedents, dropout)
        self.retriever = Retriever(entities.query_encoder(encoder.size, size, dropout))
        self.mention_scorer = EntityScorer(size, classes, evidence, description_size, dropout)
        self.fusion = fusion_class(config.fusion)(size, classes)
        self.chain_scorer = EntityScorer(size, classes, (*evidence, PoolEvidence), description_size, dropout)

    @property
    def device(self) -> torch.device:
        return self.encoder.embeddings.device

    def forward(
        self,
        inputs: Inputs,
        store: EntityStore,
        *,
        kb_mask: KBMask | None = None,
        word_dropout: float = 0,
        chain_noise: float = 0,
        given_chains: Groups | None = None,
        given_links: Callable[[Mentions], TopLinks] | None = None,
    ) -> Output:
        """Find, chain and link the mentions of a batch.

        The first three options are training's noise. `given_chains` stand in for the predicted ones, and
        `given_links` for the links that help to find them.
        """
        config = self.config
        kb = MaskedKB(store, self.entity_encoder, kb_mask or KBMask.nothing(len(inputs.texts), self.device))

        # Text → windows → shared encoder → mentions
        words = self.word_norm(self.encoder(inputs, word_dropout))  # [words, encoder size]
        detection = self.detector(words, inputs)
        mentions = detection.mentions
        if not len(mentions) or not self.labels.has_chains:
            return Output(detection, None)

        # Aliases + FAISS → candidates for each mention, and its link by itself
        forms = SurfaceForms.of(mentions, inputs, self.entity_encoder.vocabulary)
        queries, candidates = self.retriever(MentionsInContext(mentions, forms, words, inputs), kb, config.retrieved)
        mention_tokens = pair_key(forms.mention, forms.token).unique()
        document_tokens = pair_key(inputs.document[inputs.token_word], inputs.tokens).unique()
        singletons = Clusters(mentions.vectors, mentions.classes(), queries, mentions.document, mention_tokens)
        mention_links = self.mention_scorer(singletons, candidates, document_tokens, kb)

        # Antecedents → chains
        top_links = given_links(mentions) if given_links else mention_links.top()
        antecedents = self.antecedent_scorer(mentions, forms, top_links, inputs)
        chains = given_chains or decode_chains(antecedents, chain_noise)

        # Candidates pooled and vectors fused, for each chain. Without either, its surest mention speaks for it.
        is_surest = surest_mentions(mention_links, chains)
        is_pooled, is_fused = is_surest | config.pooling, is_surest | (config.fusion != "none")
        near_misses = antecedents if config.pooling and not given_chains else None
        pooled = pool(mention_links, chains, mentions.document, is_pooled, near_misses, config.pool_size)
        fused = fuse(self.fusion, singletons, mention_links, chains, is_fused)

        # → one entity or NIL for each chain
        chain_links = self.chain_scorer(fused, pooled, document_tokens, kb)
        return Output(detection, Linking(queries, mention_links, antecedents, chains, chain_links))
