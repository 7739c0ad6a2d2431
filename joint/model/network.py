"""The whole model, from words to one link a chain."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import torch
from torch import Tensor, nn

from joint.inputs.batch import Inputs
from joint.inputs.passages import Passages
from joint.inputs.preprocessing import Preprocessor
from joint.kb.store import EntityStore
from joint.kb.vocabulary import Vocabulary
from joint.model.config import ModelConfig
from joint.model.coref.antecedents import Antecedents, AntecedentScorer
from joint.model.coref.attribution import Attribution, QuoteAttributor
from joint.model.coref.clustering import ChainDecoder, Joins
from joint.model.coref.confidence import Calibrator, DeepCalibrator, Support
from joint.model.coref.described_antecedents import DescribedAntecedents
from joint.model.coref.reviewed_mentions import FREE, Pins
from joint.model.coref.speakers import Cast
from joint.model.coref.sure_links import merge_sure_chains
from joint.model.coref.traits import traits_of
from joint.model.encoder.word_encoder import Encoder
from joint.model.labels import Labels
from joint.model.linking.clusters import Clusters, Said
from joint.model.linking.comparisons import Background, TextTokens
from joint.model.linking.confidence import LinkSupport
from joint.model.linking.context import Coherence, ContextReader, company_of
from joint.model.linking.cues import Cues
from joint.model.linking.fusion import fuse
from joint.model.linking.pooling import PooledCandidates, PoolEvidence, pool
from joint.model.linking.scorer import EntityScorer
from joint.model.linking.voters import Voters
from joint.model.mentions.detector import Detection, MentionDetector
from joint.model.mentions.groups import fit_their_groups
from joint.model.mentions.listed_names import Listed, listed_spans, staying
from joint.model.mentions.mention_encoder import Mentions, class_layout
from joint.model.mentions.surface_forms import SurfaceForms
from joint.model.plugins import fusion_class, make_entity_encoder
from joint.model.retrieval.candidates import EVIDENCE, Links, TopLinks
from joint.model.retrieval.descriptions import Fits
from joint.model.retrieval.entity_encoder import MentionsInContext
from joint.model.retrieval.given_candidates import Allowed, GivenCandidates
from joint.model.retrieval.masked_kb import KBMask, MaskedKB
from joint.model.retrieval.retriever import Retriever
from joint.ragged import Groups, pair_key


@dataclass
class Alone:
    """Every span that was weighed, the listed ones too, linked by itself."""

    mentions: Mentions
    queries: Tensor  # [mentions, the entity encoder's size]
    links: Links
    fits: Fits


@dataclass
class Linking:
    """Links say which entity a cluster is. `Links.wanted` says whether that is worth a link."""

    alone: Alone
    mention_links: Links  # of each mention that stayed, by itself
    attribution: Attribution | None  # None if it has not learnt quotations
    cast: Cast
    antecedents: Antecedents
    joins: Joins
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
        self.preprocess = Preprocessor(encoder.cut_windows, vocabulary.tokenizer, labels.has_discourse)
        size, dropout, classes = config.size, config.dropout, class_layout(labels.types)
        description_size = len(range(entities.size)[entities.description_part])

        self.encoder = encoder
        self.word_norm = nn.Sequential(nn.LayerNorm(encoder.size), nn.Dropout(dropout))
        self.detector = MentionDetector(encoder.size, size, labels, dropout)
        self.antecedent_scorer = AntecedentScorer(size, classes, config.antecedents, dropout)
        self.described_antecedents = DescribedAntecedents(size, classes, dropout)
        self.attributor = QuoteAttributor(encoder.size, size, classes, dropout) if labels.has_quotes else None
        self.chain_decoder = ChainDecoder()
        self.confidence, self.link_confidence = DeepCalibrator(Support), Calibrator(LinkSupport)
        self.retriever = Retriever(entities.query_encoder(encoder.size, size, dropout), dropout)
        self.context = ContextReader(encoder.size, size, dropout)
        self.mention_scorer = EntityScorer(config, classes, EVIDENCE, description_size)
        self.fusion = fusion_class(config.fusion)(size, classes)
        self.chain_scorer = EntityScorer(config, classes, (*EVIDENCE, PoolEvidence, Coherence), description_size)

    @property
    def device(self) -> torch.device:
        return self.encoder.embeddings.device

    def forward(
        self,
        inputs: Inputs,
        store: EntityStore,
        links_all: Tensor,
        *,
        encoded: Callable[[], Tensor] | None = None,
        kb_mask: KBMask | None = None,
        word_dropout: float = 0,
        chain_noise: float = 0,
        given_chains: Groups | None = None,
        given_links: Callable[[Mentions], TopLinks] | None = None,
        given_candidates: GivenCandidates | None = None,
        pins: Pins | None = None,
    ) -> Output:
        """Find, chain and link the mentions of a batch.

        `links_all` tells which documents want concepts linked too. `encoded` gives the encoder's output, if it read
        ahead. The next three options are training's noise.
        `given_chains` stand in for the predicted ones, and `given_links` for the links that help to find them.
        """
        config, vocabulary = self.config, self.entity_encoder.vocabulary
        kb = MaskedKB(store, self.entity_encoder, kb_mask or KBMask.nothing(len(inputs.texts), self.device))

        # Text → windows → shared encoder → mentions, and the KB's names
        words = self.word_norm(encoded() if encoded else self.encoder(inputs, word_dropout))  # [words, encoder size]
        takes_listed = self.labels.has_links and not self.detector.structure
        listed = listed_spans(inputs, store) if takes_listed else Listed.nothing(inputs)
        detection = self.detector(words, inputs, listed, self.labels.has_discourse and not given_chains)
        mentions = detection.mentions
        if not len(mentions) or not self.labels.has_chains:
            return Output(detection, None)

        # Aliases + FAISS + spelling → candidates for each mention, and its link by itself
        forms = SurfaceForms.of(mentions, inputs, vocabulary)
        allowed = given_candidates.for_mentions(mentions) if given_candidates else Allowed.anything(mentions)
        seen = MentionsInContext(mentions, forms, words, inputs)
        retrieval = self.retriever(seen, kb, allowed, links_all, config)
        queries, fits, passages = retrieval.queries, retrieval.fits, inputs.passages
        contexts = self.context(mentions, forms, words, inputs, vocabulary)
        cues, said = Cues.of(mentions, forms, inputs, kb, allowed.is_limited), Said.of(mentions, forms, inputs)
        place = mentions.document, passages.of_word[mentions.heads]
        singletons = Clusters(mentions.vectors, mentions.classes(), queries, contexts, *place, cues, said)
        background = Background(kb, self.context, TextTokens(inputs, vocabulary))
        mention_links = self.mention_scorer(singletons, retrieval.candidates, background)
        alone = Alone(mentions, queries, mention_links, fits)

        # A span that only the KB proposed stays if it links
        if mentions.is_only_listed.any():
            stays = staying(mentions, mention_links.wanted(links_all[mentions.document]), config.mention_threshold)
            mentions, singletons, mention_links = mentions[stays], singletons.where(stays), mention_links.where(stays)
            detection, forms = replace(detection, mentions=mentions), SurfaceForms.of(mentions, inputs, vocabulary)
            fits = fits.where(stays)
            if not len(mentions):
                return Output(detection, None)

        # Speakers and antecedents → chains
        attribution = self.attributor(words, mentions, inputs) if self.attributor else None
        cast = Cast.of(mentions, inputs, attribution) if self.labels.has_discourse else Cast.nobody(mentions)
        top_links = given_links(mentions) if given_links else mention_links.top()
        top_links = pins.over(top_links, mentions) if pins else top_links
        bonus = self.described_antecedents(fits, mentions, mention_links, inputs)
        antecedents = self.antecedent_scorer(mentions, forms, top_links, bonus, cast, inputs)
        traits = traits_of(
            mentions, top_links, cast, inputs, are_hints=given_links is not None, is_table=store.link == "all"
        )
        pinned = pins.chains_of(mentions) if pins else torch.full_like(mentions.heads, FREE)
        joins = self.chain_decoder(antecedents, traits, cast, chain_noise, pinned)
        chains = given_chains or joins.chains
        if given_candidates:
            chains, allowed = given_candidates.for_mentions(mentions).for_chains(chains)
        joins = replace(joins, chains=chains)

        # Candidates pooled and vectors fused, for each chain. Without either, its surest mention speaks for it.
        voters = Voters.of(chains, mentions, forms, mention_links, fits, passages)
        near_misses = antecedents if config.pooling and not given_chains else None
        pooled = pool(voters, voters.is_witness if config.pooling else voters.is_surest, near_misses, pinned != FREE)
        is_kept = fit_their_groups(pooled, mention_links.candidates, mentions, chains)
        pooled = pooled[is_kept & allowed.admits(pooled.keys) if given_candidates else is_kept]
        pooled = pooled.likeliest(config.pool_size)
        is_fused = voters.is_surest if config.fusion == "none" else voters.is_witness
        fused = fuse(self.fusion, singletons, voters, is_fused)
        fused.company = _company(fused, pooled, background, passages)

        # → one entity or NIL for each chain, and one chain for each sure entity
        chain_links = self.chain_scorer(fused, pooled, background)
        if not (self.training or given_chains or given_links):
            wanted = chain_links.wanted(links_all[fused.document])
            joins, chain_links = merge_sure_chains(joins, chain_links, wanted.top(), mentions, pinned != FREE)
        linking = Linking(alone, mention_links, attribution, cast, antecedents, joins, joins.chains, chain_links)
        return Output(detection, linking)


def _company(chains: Clusters, pooled: PooledCandidates, background: Background, passages: Passages) -> Tensor:
    """Each chain speaks for the entity that its mentions were surest of."""
    best = pooled.likeliest(1)
    _, profiles = background.entities(pair_key(chains.document[best.cluster], best.row))
    by_chain = Groups(best.cluster, len(chains))
    return company_of(profiles.map(by_chain.sum), by_chain.sum(best.pool.best_vote), chains.passage, passages)
