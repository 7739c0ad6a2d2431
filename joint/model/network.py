"""The whole model, from words to one link a chain."""

from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor, nn

from joint.document import KINDS
from joint.kb.space import TokenSpace
from joint.model.alias_matching import ALIAS_FEATURES, match_aliases
from joint.model.antecedents import Antecedents, AntecedentScorer, decode_chains
from joint.model.candidates import QueryEncoder, join_candidates
from joint.model.config import ModelConfig
from joint.model.encoder import Encoder
from joint.model.fusion import ChainFusion
from joint.model.inputs import Inputs
from joint.model.kb_view import KBView
from joint.model.labels import Labels
from joint.model.mentions import MentionEncoder, Mentions, SpanProposer, in_text_order
from joint.model.ops import group_rank, pair_key
from joint.model.pooling import POOL_FEATURES, pool, surest_mentions
from joint.model.scorer import EntityScorer, Links, Owners
from joint.model.structure import StructureHead
from joint.model.wording import Wording

_PROPOSAL_FLOOR, _TRAINING_FLOOR = -2.0, -4.0  # logits; training wants more false spans to learn from
_LEAST_LIKENESS = 0.3  # in a small KB even the nearest entity is mostly unrelated


@dataclass
class Resolution:
    mentions: Mentions
    antecedents: Antecedents
    chain: Tensor  # [mentions]
    queries: Tensor  # [mentions, VECTOR_SIZE]
    alone: Links  # of each mention by itself
    together: Links  # of each chain


class Network(nn.Module):
    def __init__(self, config: ModelConfig, encoder: Encoder, labels: Labels) -> None:
        super().__init__()
        self.config, self.labels, types = config, labels, labels.types
        size, dropout, classes = config.size, config.dropout, len(KINDS) + len(types)
        self.encoder = encoder
        self.word_norm = nn.Sequential(nn.LayerNorm(encoder.size), nn.Dropout(dropout))
        # Structured entities come from OCR and speech, whose sentence ends are unreliable.
        self.proposer = SpanProposer(encoder.size, size, dropout, overrun=int(labels.taxonomy is not None))
        self.mention_encoder = MentionEncoder(encoder.size, size, len(types), dropout)
        self.structure = StructureHead(size, labels, dropout) if labels.taxonomy else None
        self.antecedent_scorer = AntecedentScorer(size, classes, config.antecedents, dropout)
        self.query_encoder = QueryEncoder(encoder.size, size, dropout)
        self.mention_scorer = EntityScorer(size, classes, ALIAS_FEATURES + 1, dropout)
        self.fusion = ChainFusion(size, classes)
        self.chain_scorer = EntityScorer(size, classes, ALIAS_FEATURES + 1 + POOL_FEATURES, dropout)

    @cached_property
    def space(self) -> TokenSpace:
        return self.encoder.token_space()

    @property
    def device(self) -> torch.device:
        return self.encoder.embeddings.device

    def encode(self, inputs: Inputs, word_dropout: float = 0) -> Tensor:
        """[words, encoder size]: the one pass that serves every head."""
        return self.word_norm(self.encoder(inputs, word_dropout))

    def shortlist(self, spans: Tensor, scores: Tensor, inputs: Inputs) -> Tensor:
        """The proposed spans that are worth a closer look: at most one a word."""
        is_likely = scores > (_TRAINING_FLOOR if self.training else _PROPOSAL_FLOOR)
        spans, scores = spans[is_likely], scores[is_likely]
        document = inputs.document[spans[:, 0]]
        return spans[group_rank(scores, document) < inputs.document.bincount()[document]]

    def read_spans(self, words: Tensor, spans: Tensor, inputs: Inputs) -> tuple[Mentions, Tensor]:
        """The spans as mentions, and the log-probability that each of their words is the head."""
        mentions, attention = self.mention_encoder(words, in_text_order(spans), inputs)
        if self.structure:
            mentions.types = mentions.types + self.structure.family_logits(mentions.vectors)
        return mentions, attention

    def propose(self, words: Tensor, inputs: Inputs) -> Mentions:
        """The spans that may be mentions or components."""
        spans, scores = self.proposer(words, inputs)
        proposals, _ = self.read_spans(words, self.shortlist(spans, scores, inputs), inputs)
        proposed = scores_of(proposals.spans, spans, scores)
        if self.structure:  # the proposer is just as sure of a component, so it may only speak against a span
            proposed = proposed.minimum(proposals.scores)
        proposals.scores = (proposals.scores + proposed) / 2
        return proposals

    def resolve(
        self,
        words: Tensor,
        mentions: Mentions,
        inputs: Inputs,
        view: KBView,
        chain: Tensor | None = None,
        temperature: float = 0,
        hints: tuple[Tensor, Tensor] | None = None,
    ) -> Resolution:
        """Chain and link at least one mention.

        `chain` stands in for the predicted chains, and `hints` for the links that help to find them.
        """
        config = self.config
        wording = Wording.of(mentions, inputs, self.space)
        queries = self.query_encoder(words, mentions, wording, inputs)
        # A pronoun's words retrieve nothing of use, and a search is the dearest step after the encoder.
        searching = (mentions.kinds.argmax(1) != KINDS.index("pronoun")).nonzero()[:, 0]
        retrieved = view.kb.nearest(
            queries[searching], config.retrieved, _LEAST_LIKENESS if view.is_small else -torch.inf
        )
        candidates = join_candidates(searching, retrieved, match_aliases(mentions, inputs, view), view)
        said = pair_key(wording.mention, wording.token).unique()
        document_tokens = pair_key(inputs.document[inputs.token_word], inputs.tokens).unique()
        each = Owners(mentions.vectors, mentions.classes(), queries, said, wording.document)
        alone = self.mention_scorer(each, candidates, document_tokens, view)

        antecedents = self.antecedent_scorer(mentions, wording, hints or alone.favourites(), inputs)
        if chain is None and not self.labels.has_chains:
            chain = torch.arange(len(mentions), device=words.device)
        near_misses = antecedents if chain is None and config.pooling else None
        if chain is None:
            chain = decode_chains(antecedents, temperature)

        surest, everyone = surest_mentions(alone, chain), torch.ones_like(chain, dtype=torch.bool)
        pooled_members = everyone if config.pooling else surest
        pooled = pool(alone, chain, wording.document, pooled_members, near_misses, config.pool_size)
        fused_members = surest if config.fusion == "none" else everyone
        fused = self.fusion(each, 1 - alone.nil.detach().exp(), chain, fused_members, config.fusion)
        together = self.chain_scorer(fused, pooled, document_tokens, view)
        return Resolution(mentions, antecedents, chain, queries, alone, together)


def scores_of(wanted: Tensor, spans: Tensor, scores: Tensor) -> Tensor:
    """The scores of some of the proposer's spans."""
    return scores[torch.searchsorted(pair_key(*spans.T), pair_key(*wanted.T))]
