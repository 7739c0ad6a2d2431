"""Each mention's candidates: the FAISS neighbours of its query, joined with its alias matches."""

import torch
from torch import Tensor, nn

from joint.document import KINDS
from joint.errors import JointError
from joint.model.alias_matching import match_aliases
from joint.model.candidates import Candidates, SearchEvidence
from joint.model.entity_encoder import MentionsInContext
from joint.model.masked_kb import MaskedKB
from joint.model.mentions import Mentions
from joint.model.ops import Groups, pair_key, split_key, where_true

_FIRST_LOG_ODDS = -5.0  # most mentions are NIL
_LEAST_LIKENESS = 0.3  # in a small KB even the nearest entity is mostly unrelated


class Retriever(nn.Module):
    def __init__(self, query_encoder: nn.Module) -> None:
        super().__init__()
        self.query_encoder = query_encoder
        self.log_sharpness = nn.Parameter(torch.tensor(2.5))  # of the softmax in the retrieval loss

    def forward(self, seen: MentionsInContext, kb: MaskedKB, count: int) -> tuple[Tensor, Candidates]:
        """The queries, and the candidates: `count` neighbours a mention, and its alias matches."""
        mentions = seen.mentions
        queries = self.query_encoder(seen).float()
        if list(queries.shape) != (expected := [len(mentions), kb.encoder.size]):
            raise JointError(f"{kb.encoder.name} gave queries of shape {list(queries.shape)}, not {expected}")
        matches = match_aliases(mentions, seen.inputs, kb)
        searcher, neighbour, rank = _search(mentions, queries, kb, count)

        mention, row = torch.cat([matches.mention, searcher]), torch.cat([matches.row, neighbour])
        keys, by_pair = Groups.by_key(pair_key(mention, row))
        by_match, by_neighbour = by_pair[: len(matches.row)], by_pair[len(matches.row) :]
        candidates = Candidates(
            *split_key(keys),
            log_odds=queries.new_full([len(keys)], _FIRST_LOG_ODDS),
            alias=matches.evidence.reduced(by_match.max),
            rules=matches.rules.reduced(by_match.max),
            search=SearchEvidence(inverse_rank=by_neighbour.max(1 / rank)),
        )
        return queries, candidates[kb.is_visible(mentions.document[candidates.cluster], candidates.row)]


def _search(mentions: Mentions, queries: Tensor, kb: MaskedKB, count: int) -> tuple[Tensor, Tensor, Tensor]:
    """[neighbours] the mention, the entity's row, and its rank from 1."""
    # A pronoun's words retrieve nothing of use, and a search is the dearest step after the encoder.
    searching = where_true(mentions.kinds.argmax(1) != KINDS.index("pronoun"))
    rows = kb.store.nearest(queries[searching], count, _LEAST_LIKENESS if kb.is_small else -torch.inf)
    query, place = (rows >= 0).nonzero().T
    return searching[query], rows[query, place], place + 1
