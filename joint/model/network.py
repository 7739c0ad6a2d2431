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
from joint.model.mentions import MentionEncoder, Mentions, SpanProposer, in_text_order, well_nested
from joint.model.ops import pair_key
from joint.model.pooling import POOL_FEATURES, pool, surest_mentions
from joint.model.scorer import EntityScorer, Links, Owners
from joint.model.wording import Wording

_PROPOSAL_FLOOR = -4.0


@dataclass
class Resolution:
    mentions: Mentions
    antecedents: Antecedents
    chain: Tensor  # [mentions]
    queries: Tensor  # [mentions, VECTOR_SIZE]
    alone: Links  # of each mention by itself
    together: Links  # of each chain


class Network(nn.Module):
    def __init__(self, config: ModelConfig, encoder: Encoder, types: list[str]) -> None:
        super().__init__()
        self.config, self.types = config, types
        size, dropout, classes = config.size, config.dropout, len(KINDS) + len(types)
        self.encoder = encoder
        self.word_norm = nn.Sequential(nn.LayerNorm(encoder.size), nn.Dropout(dropout))
        self.proposer = SpanProposer(encoder.size, size, dropout)
        self.mention_encoder = MentionEncoder(encoder.size, size, len(types), dropout)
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
        """The proposed spans that are worth a closer look."""
        best = scores.topk(min(len(scores), len(inputs)))
        return spans[best.indices[best.values > _PROPOSAL_FLOOR]]

    def find_mentions(self, words: Tensor, inputs: Inputs) -> Mentions:
        spans, scores = self.proposer(words, inputs)
        mentions, _ = self.mention_encoder(words, in_text_order(self.shortlist(spans, scores, inputs)))
        mentions.scores = (mentions.scores + scores_of(mentions.spans, spans, scores)) / 2
        return mentions[well_nested(mentions.spans, mentions.scores)]

    def given_mentions(self, words: Tensor, inputs: Inputs) -> Mentions:
        return self.mention_encoder(words, in_text_order(inputs.spans))[0]

    def resolve(
        self,
        words: Tensor,
        mentions: Mentions,
        inputs: Inputs,
        view: KBView,
        chain: Tensor | None = None,
        temperature: float = 0,
    ) -> Resolution:
        """Chain and link at least one mention. `chain` stands in for the predicted chains."""
        config = self.config
        wording = Wording.of(mentions, inputs, self.space)
        queries = self.query_encoder(words, mentions, wording, inputs)
        retrieved = view.kb.index.search(queries, config.retrieved)
        candidates = join_candidates(retrieved, match_aliases(mentions, inputs, view), view)
        said, document_tokens = pair_key(wording.mention, wording.token).unique(), inputs.tokens.unique()
        each = Owners(mentions.vectors, mentions.classes(), queries, said)
        alone = self.mention_scorer(each, candidates, document_tokens, view)

        antecedents = self.antecedent_scorer(mentions, wording, alone, inputs)
        near_misses = antecedents if chain is None and config.pooling else None
        if chain is None:
            chain = decode_chains(antecedents, temperature)

        surest, everyone = surest_mentions(alone, chain), torch.ones_like(chain, dtype=torch.bool)
        pooled = pool(alone, chain, everyone if config.pooling else surest, near_misses, config.pool_size)
        fused_members = surest if config.fusion == "none" else everyone
        fused = self.fusion(each, 1 - alone.nil.detach().exp(), chain, fused_members, config.fusion)
        together = self.chain_scorer(fused, pooled, document_tokens, view)
        return Resolution(mentions, antecedents, chain, queries, alone, together)


def scores_of(wanted: Tensor, spans: Tensor, scores: Tensor) -> Tensor:
    """The scores of some of the proposer's spans."""
    return scores[torch.searchsorted(pair_key(*spans.T), pair_key(*wanted.T))]
