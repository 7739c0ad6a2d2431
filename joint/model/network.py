"""The whole model, from words to one link a chain."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor, nn

from joint.inputs.batch import Inputs
from joint.inputs.passages import Passages
from joint.inputs.preprocessing import Preprocessor
from joint.kb.store import EntityStore
from joint.kb.vocabulary import Vocabulary
from joint.lang import language_of
from joint.model.config import ModelConfig
from joint.model.coref.antecedents import AntecedentScorer
from joint.model.coref.attribution import Attribution, QuoteAttributor
from joint.model.coref.clustering import ChainDecoder
from joint.model.coref.confidence import Calibrator, DeepCalibrator, Support
from joint.model.coref.described_antecedents import DescribedAntecedents
from joint.model.coref.items import Items
from joint.model.coref.reviewed_mentions import UNCHECKED, ReviewedMentions
from joint.model.coref.speakers import Speakers
from joint.model.coref.sure_links import merge_sure_chains
from joint.model.coref.traits import traits_of
from joint.model.encoder.word_encoder import Encoder
from joint.model.labels import Labels
from joint.model.linking.clusters import Clusters, ClusterTokens
from joint.model.linking.comparisons import Background, TextTokens
from joint.model.linking.confidence import LinkSupport, link_probabilities
from joint.model.linking.context import Coherence, ContextReader, company_of
from joint.model.linking.cues import Cues
from joint.model.linking.fusion import fuse
from joint.model.linking.pooling import PooledCandidates, PoolEvidence, pool
from joint.model.linking.scorer import EntityScorer
from joint.model.linking.voters import Voters
from joint.model.mentions.detector import Detection, MentionDetector
from joint.model.mentions.groups import fit_their_groups, whole_names
from joint.model.mentions.listed_names import Listed, listed_spans, staying
from joint.model.mentions.mention_encoder import Mentions, class_layout
from joint.model.mentions.surface_forms import SurfaceForms
from joint.model.outputs import Confidence, Coreference, LinkedMentions, Linking, Output
from joint.model.plugins import fusion_class, make_entity_encoder
from joint.model.retrieval.candidates import EVIDENCE, Links, TopLinks
from joint.model.retrieval.entity_encoder import MentionsInContext
from joint.model.retrieval.given_candidates import Allowed, GivenCandidates
from joint.model.retrieval.masked_kb import KBMask, MaskedKB
from joint.model.retrieval.retriever import Retriever
from joint.ragged import Groups, pair_key


@dataclass(frozen=True)
class Given:
    """What the caller brings beside the text. Given mentions are a part of the Inputs."""

    words: Callable[[], Tensor] | None = None  # the encoder's output, if it has read ahead
    candidates: GivenCandidates | None = None
    reviewed: ReviewedMentions | None = None
    chains: Groups | None = None  # they stand in for the predicted ones
    links: Callable[[Mentions], TopLinks] | None = None  # another linker's, which guide the chains in place of ours

    def checked_chains(self, mentions: Mentions) -> Tensor:
        return self.reviewed.chains_of(mentions) if self.reviewed else torch.full_like(mentions.heads, UNCHECKED)


@dataclass(frozen=True)
class Noise:
    """Training's augmentation within the network."""

    kb_mask: KBMask | None = None
    word_dropout: float = 0
    chain_temperature: float = 0


class Network(nn.Module):
    def __init__(self, config: ModelConfig, encoder: Encoder, vocabulary: Vocabulary, labels: Labels) -> None:
        super().__init__()
        self.config, self.labels = config, labels
        self.history: list[dict[str, Any]] = []  # the stages that have trained it
        self.entity_encoder = entities = make_entity_encoder(config.entity_encoder, vocabulary)
        self.languages = list(dict.fromkeys([config.language, *labels.languages]))
        rules = tuple(map(language_of, self.languages))
        self.preprocess = Preprocessor(encoder.cut_windows, vocabulary.tokenizer, labels.has_discourse, rules)
        size, dropout, classes = config.size, config.dropout, class_layout(labels.types)
        description_size = len(range(entities.size)[entities.description_part])

        self.encoder = encoder
        self.word_norm = nn.Sequential(nn.LayerNorm(encoder.size), nn.Dropout(dropout))
        self.detector = MentionDetector(encoder.size, size, labels, dropout)
        self.antecedent_scorer = AntecedentScorer(size, classes, config.antecedents, dropout)
        self.described_antecedents = DescribedAntecedents(size, classes, dropout)
        self.attributor = QuoteAttributor(encoder.size, size, classes, dropout) if labels.has_quotes else None
        self.chain_decoder = ChainDecoder(size, classes, dropout)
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
        self, inputs: Inputs, store: EntityStore, links_all: Tensor, given: Given = Given(), noise: Noise = Noise()
    ) -> Output:
        """Find, chain and link the mentions of a batch. `links_all` tells which documents want concepts linked too."""
        kb = MaskedKB(store, self.entity_encoder, noise.kb_mask or KBMask.nothing(len(inputs.texts), self.device))
        background = Background(kb, self.context, TextTokens(inputs, self.entity_encoder.vocabulary))

        words = self.word_norm(given.words() if given.words else self.encoder(inputs, noise.word_dropout))
        detection = self._detect_mentions(words, inputs, store, given)
        if not len(detection.mentions) or not self.labels.has_chains:
            return Output(detection, None)

        every_span = self._link_each_mention(words, detection.mentions, inputs, background, links_all, given)
        linked = self._settle_mentions(every_span, inputs, links_all)
        detection = replace(detection, mentions=linked.mentions)
        if not len(detection.mentions):
            return Output(detection, None)

        coreference = self._find_chains(words, linked, inputs, store, given, noise)
        chain_links = self._link_each_chain(linked, coreference, inputs, background, given)
        linking = Linking(every_span, linked.links, coreference, chain_links)
        if self.training:
            return Output(detection, linking)

        if not (given.chains or given.links):
            linking = _with_sure_chains_merged(linking, linked.mentions, links_all, given)
        return Output(detection, linking, self._estimate_confidence(linking, linked.mentions, inputs, links_all))

    def _detect_mentions(self, words: Tensor, inputs: Inputs, store: EntityStore, given: Given) -> Detection:
        """The detector finds noun phrases, and the KB proposes the spans that spell its names."""
        takes_listed = self.labels.has_links and not self.detector.structure
        listed = listed_spans(inputs, store) if takes_listed else Listed.nothing(inputs)
        return self.detector(words, inputs, listed, adds_tentative=self.labels.has_discourse and not given.chains)

    def _link_each_mention(
        self, words: Tensor, mentions: Mentions, inputs: Inputs, background: Background, links_all: Tensor, given: Given
    ) -> LinkedMentions:
        """Retrieve candidates by alias, by vector and by spelling, and score them for each mention by itself."""
        kb, vocabulary = background.kb, self.entity_encoder.vocabulary
        forms = SurfaceForms.of(mentions, inputs, vocabulary)
        allowed = given.candidates.for_mentions(mentions) if given.candidates else Allowed.anything(mentions)
        in_context = MentionsInContext(mentions, forms, words, inputs)
        retrieval = self.retriever(in_context, kb, allowed, links_all, self.config)
        singletons = Clusters(
            vectors=mentions.vectors,
            classes=mentions.classes(),
            queries=retrieval.queries,
            contexts=self.context(mentions, forms, words, inputs, vocabulary),
            document=mentions.document,
            passage=inputs.passages.of_word[mentions.heads],
            cues=Cues.of(mentions, forms, inputs, kb, allowed.is_limited),
            tokens=ClusterTokens.of(mentions, forms, inputs),
        )
        links = self.mention_scorer(singletons, retrieval.candidates, background)
        return LinkedMentions(mentions, forms, singletons, links, retrieval.fits)

    def _settle_mentions(self, linked: LinkedMentions, inputs: Inputs, links_all: Tensor) -> LinkedMentions:
        """A span that only the KB proposed is a mention if it links, and "A and B" is no group if it is one name."""
        mentions, threshold = linked.mentions, self.config.mention_threshold
        settles_groups = not self.training and bool(mentions.is_group.any())
        if not (settles_groups or mentions.is_only_listed.any()):
            return linked
        wanted = linked.links.wanted(links_all[mentions.document])
        stays = staying(mentions, wanted, threshold)
        if settles_groups:
            # Two people may well have the names of a famous pair.
            is_linked = (wanted.top().probability >= threshold) & ~self.labels.is_person(mentions.types)
            is_name, is_inside = whole_names(mentions, is_linked, inputs)
            is_group, is_tentative = mentions.is_group & ~is_name, mentions.is_tentative & ~is_name
            mentions, stays = replace(mentions, is_group=is_group, is_tentative=is_tentative), stays & ~is_inside
        kept = mentions[stays]
        forms = SurfaceForms.of(kept, inputs, self.entity_encoder.vocabulary)
        singletons, links = linked.singletons.where(stays), linked.links.where(stays)
        return LinkedMentions(kept, forms, singletons, links, linked.fits.where(stays))

    def _find_chains(
        self, words: Tensor, linked: LinkedMentions, inputs: Inputs, store: EntityStore, given: Given, noise: Noise
    ) -> Coreference:
        """Speakers, antecedents and the mentions' own links decide the chains."""
        mentions = linked.mentions
        attribution = self.attributor(words, mentions, inputs) if self.attributor else Attribution.nothing(mentions)
        speakers = Speakers.of(mentions, inputs) if self.labels.has_discourse else Speakers.nobody(mentions)
        links = given.links(mentions) if given.links else linked.links.top()
        links = given.reviewed.over(links, mentions) if given.reviewed else links

        bonus = self.described_antecedents(linked.fits, mentions, linked.links, inputs)
        antecedents = self.antecedent_scorer(mentions, linked.forms, links, bonus, speakers, inputs)
        is_person, is_table = self.labels.is_person(mentions.types), store.link == "all"
        traits = traits_of(mentions, is_person, links, speakers, inputs, are_hints=bool(given.links), is_table=is_table)
        items = Items.of(mentions, is_person, antecedents, attribution, speakers, traits, inputs)
        joins = self.chain_decoder(mentions, items, traits, given.checked_chains(mentions), noise.chain_temperature)

        chains, allowed = given.chains or joins.chains, None
        if given.candidates:
            chains, allowed = given.candidates.for_mentions(mentions).for_chains(chains)
        return Coreference(attribution, speakers, antecedents, replace(joins, chains=chains), allowed)

    def _link_each_chain(
        self, linked: LinkedMentions, coreference: Coreference, inputs: Inputs, background: Background, given: Given
    ) -> Links:
        """Pool the candidates and fuse the vectors of each chain. Without either, its surest mention speaks for it."""
        config, mentions, chains = self.config, linked.mentions, coreference.chains
        is_table = background.kb.store.link == "all"
        voters = Voters.of(chains, mentions, linked.forms, linked.links, linked.fits, inputs.passages, is_table)

        is_pooled = voters.is_witness if config.pooling else voters.is_surest
        near_misses = coreference.antecedents if config.pooling and not given.chains else None
        pooled = pool(voters, is_pooled, near_misses, given.checked_chains(mentions) != UNCHECKED)
        is_kept = fit_their_groups(pooled, linked.links.candidates, mentions, chains)
        if coreference.allowed is not None:
            is_kept &= coreference.allowed.admits(pooled.keys)
        pooled = pooled[is_kept].likeliest(config.pool_size)

        is_fused = voters.is_surest if config.fusion == "none" else voters.is_witness
        fused = fuse(self.fusion, linked.singletons, voters, is_fused)
        fused.company = _company(fused, pooled, background, inputs.passages)
        return self.chain_scorer(fused, pooled, background)

    def _estimate_confidence(
        self, linking: Linking, mentions: Mentions, inputs: Inputs, links_all: Tensor
    ) -> Confidence:
        """Calibrate the probability that each mention is in the right chain, and has the right link."""
        joins, speakers, chains = linking.coreference.joins, linking.coreference.speakers, linking.coreference.chains
        mention_links, chain_links = linking.wanted(mentions, links_all)
        support = Support.of(joins, chains, speakers, mentions, inputs.passages)
        chain_logits = self.confidence(support.own_choice, support)
        link_support = LinkSupport.of(chain_logits, joins, speakers, mentions, mention_links)
        belongs = self.link_confidence(chain_logits, link_support).sigmoid()
        of_link = link_probabilities(belongs, chains, speakers, chain_links, mention_links)
        return Confidence(chain_logits.sigmoid(), of_link, support, link_support)


def _with_sure_chains_merged(linking: Linking, mentions: Mentions, links_all: Tensor, given: Given) -> Linking:
    _, wanted = linking.wanted(mentions, links_all)
    is_reviewed, joins = given.checked_chains(mentions) != UNCHECKED, linking.coreference.joins
    joins, chain_links = merge_sure_chains(joins, linking.chain_links, wanted.top(), mentions, is_reviewed)
    return replace(linking, coreference=replace(linking.coreference, joins=joins), chain_links=chain_links)


def _company(chains: Clusters, pooled: PooledCandidates, background: Background, passages: Passages) -> Tensor:
    """Summarise the entities around each chain. A chain counts as the entity that its mentions were surest of."""
    best = pooled.likeliest(1)
    _, profiles = background.entities(pair_key(chains.document[best.cluster], best.row))
    by_chain = Groups(best.cluster, len(chains))
    return company_of(profiles.map(by_chain.sum), by_chain.sum(best.pool.best_vote), chains.passage, passages)
