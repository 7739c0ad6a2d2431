"""Each mention's candidates: the FAISS neighbours of its query, its alias matches, and names that are spelt alike."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from joint.document import KINDS
from joint.errors import JointError
from joint.inputs.batch import Inputs
from joint.model.config import ModelConfig
from joint.model.mentions.groups import may_name_group
from joint.model.mentions.mention_encoder import Mentions
from joint.model.retrieval.alias_matching import match_aliases
from joint.model.retrieval.candidates import Candidates, SearchEvidence
from joint.model.retrieval.descriptions import DescriptionMatcher, DescriptionPairs, Fits
from joint.model.retrieval.entity_encoder import MentionsInContext
from joint.model.retrieval.given_candidates import Allowed
from joint.model.retrieval.masked_kb import MaskedKB
from joint.model.retrieval.name_matching import name_evidence
from joint.model.retrieval.spelling_matching import Wordings
from joint.model.retrieval.written_names import written_names
from joint.ragged import Groups, count_between, is_among, pair_key, split_key, where_true

_FIRST_LOG_ODDS = -5.0  # most candidates are wrong
_LIKE_LONG_FORM = 0.3


@dataclass
class Depths:
    """[mentions] how many candidates each takes from each source. They are the dearest part after the encoder."""

    retrieved: Tensor
    spelt: Tensor
    aliased: Tensor  # for one phrase

    @classmethod
    def of(
        cls, mentions: Mentions, is_worded: Tensor, inputs: Inputs, links_all: Tensor, config: ModelConfig
    ) -> "Depths":
        """A pronoun's words find nothing of use, and where only names are linked, nor do a common noun's."""
        has_capital = count_between(inputs.is_capitalised, *mentions.spans.T) > 0
        may_be_name = (mentions.kinds.argmax(1) == KINDS.index("name")) | has_capital
        wants_all = links_all[mentions.document]
        is_searching = is_worded & (may_be_name | wants_all)

        def depth(full: int) -> Tensor:
            return is_searching * torch.where(wants_all, full, min(full, config.names_depth))

        aliased = torch.where(is_searching, config.aliased, config.names_depth // 2)
        return cls(depth(config.retrieved), depth(config.spelt), aliased)


@dataclass
class Retrieval:
    queries: Tensor  # [mentions, the entity encoder's size]
    candidates: Candidates
    fits: Fits  # of later descriptions, to the candidates and to less likely bearers of each name


class Retriever(nn.Module):
    def __init__(self, query_encoder: nn.Module, dropout: float) -> None:
        super().__init__()
        self.query_encoder = query_encoder
        self.descriptions = DescriptionMatcher(dropout)
        self.log_sharpness = nn.Parameter(torch.tensor(2.5))  # of the softmax in the retrieval loss

    def forward(
        self, seen: MentionsInContext, kb: MaskedKB, allowed: Allowed, links_all: Tensor, config: ModelConfig
    ) -> Retrieval:
        """`links_all` tells which documents want concepts linked too."""
        mentions, inputs = seen.mentions, seen.inputs
        queries = self.query_encoder(seen).float()
        if list(queries.shape) != (expected := [len(mentions), kb.encoder.size]):
            raise JointError(f"{kb.encoder.name} gave queries of shape {list(queries.shape)}, not {expected}")

        is_worded = mentions.kinds.argmax(1) != KINDS.index("pronoun")
        depths = Depths.of(mentions, is_worded, inputs, links_all, config)
        written = written_names(mentions, inputs)
        wordings = Wordings(mentions, is_worded, written, inputs, is_table=kb.store.link == "all")
        spelt = wordings.search(depths.spelt, kb, config.spelt)
        neighbours, rank = _search(queries, depths.retrieved, mentions.document, kb, config.retrieved)

        # A name that a description follows is looked up further down, and keeps the bearers that fit it best.
        described = DescriptionPairs.of(mentions, inputs)[: None if config.description_depth else 0]
        deepest = max(config.description_depth, config.aliased)
        matches = match_aliases(mentions, inputs, depths.aliased.index_fill(0, described.name, deepest), kb, deepest)
        tried = torch.cat([pair_key(matches.mention, matches.row), neighbours, spelt.keys]).unique()
        tried = tried[kb.is_visible(mentions.document[split_key(tried)[0]], split_key(tried)[1])]
        fits = self.descriptions(described, tried, mentions, seen.forms, inputs, kb)
        is_described = is_among(pair_key(matches.mention, matches.row), fits.best_keys())
        matches = matches[(matches.rank < depths.aliased[matches.mention]) | is_described]

        sources = pair_key(matches.mention, matches.row), neighbours, spelt.keys, allowed.keys
        keys, by_pair = Groups.by_key(torch.cat(sources))
        by_match, by_neighbour, by_spelling, _ = (
            Groups(i, len(keys)) for i in by_pair.index.split(list(map(len, sources)))
        )
        mention, row = split_key(keys)
        kept = where_true(kb.is_visible(mentions.document[mention], row) & allowed.admits(keys))
        search = SearchEvidence(inverse_rank=by_neighbour.max(1 / rank), is_spelt_alike=by_spelling.sizes() > 0)
        candidates = Candidates(
            mention[kept],
            row[kept],
            queries.new_full([len(kept)], _FIRST_LOG_ODDS),
            matches.evidence.reduced(by_match.max)[kept],
            matches.best.reduced(by_match.max)[kept],
            search[kept],
            *wordings.evidence(keys[kept], spelt, kb),
            name_evidence(keys[kept], written, mentions, inputs, kb),
        )
        is_acronym = inputs.is_acronym[mentions.heads] & ~allowed.is_limited
        fits_definition = _fits_definition(candidates, is_acronym, is_table=kb.store.link == "all")
        return Retrieval(queries, candidates[fits_definition & may_name_group(candidates, mentions)], fits)


def _fits_definition(candidates: Candidates, is_acronym: Tensor, is_table: bool) -> Tensor:
    """An acronym that the text defines stands for its long form, whoever else goes by those letters.

    A table's row that is named by the letters alone has no long form to disagree with.
    """
    is_spelt_out = candidates.best_phrase.longest_is_spelt_out > 0
    is_spelt_alike = candidates.spelling.likeness >= _LIKE_LONG_FORM
    is_named_so = (candidates.alias.is_name > 0) & is_table
    return is_spelt_out | is_spelt_alike | is_named_so | ~is_acronym[candidates.cluster]


def _search(queries: Tensor, depth: Tensor, document: Tensor, kb: MaskedKB, count: int) -> tuple[Tensor, Tensor]:
    """[neighbours] the pair key of the mention and the entity's row, and its rank from 1."""
    searching = where_true(depth > 0)
    rows = kb.store.nearest(queries[searching], count)
    is_visible = kb.is_visible(document[searching, None].expand_as(rows), rows)
    ranks = is_visible.cumsum(1)  # a gap in them would give a hidden entity away
    query, place = (is_visible & (ranks <= depth[searching, None])).nonzero().T
    return pair_key(searching[query], rows[query, place]), ranks[query, place]
