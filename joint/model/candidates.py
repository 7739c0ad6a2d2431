"""Each mention's candidates: FAISS neighbours of a trained query, joined with alias matches."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from joint.kb.space import DESCRIPTION_SIZE, NAME_SIZE, VECTOR_SIZE
from joint.model.alias_matching import ALIAS_FEATURES, AliasMatches
from joint.model.inputs import SHAPES, Inputs
from joint.model.kb_view import KBView
from joint.model.mentions import Mentions
from joint.model.ops import group_max, group_sum, mlp, pair_key, split_key
from joint.model.wording import Wording

_OFFSETS = 7
_FIRST_ODDS = -5.0  # most mentions are NIL


@dataclass
class Candidates:
    """Pairs of an owner (a mention or a chain) and an entity, sorted by owner and then by KB row."""

    owner: Tensor  # [pairs]
    row: Tensor  # [pairs]
    evidence: Tensor  # [pairs, features] how the pair was found
    odds: Tensor  # [pairs] log-odds against NIL so far, which the scorer corrects

    @property
    def keys(self) -> Tensor:
        return pair_key(self.owner, self.row)

    @property
    def by_alias(self) -> Tensor:
        return self.evidence[:, :ALIAS_FEATURES].any(1)

    @property
    def by_faiss(self) -> Tensor:
        return self.evidence[:, ALIAS_FEATURES] > 0

    def where(self, mask: Tensor | slice) -> "Candidates":
        return Candidates(*(values[mask] for values in vars(self).values()))


class QueryEncoder(nn.Module):
    """A query weighs the mention's tokens by their part in the name, and adds what the context says."""

    def __init__(self, word_size: int, size: int, dropout: float) -> None:
        super().__init__()
        self.word = nn.Linear(word_size, 16)
        self.mention = nn.Sequential(nn.Dropout(dropout), nn.Linear(size, 16))
        self.gate = mlp(16 + SHAPES + 2 * _OFFSETS + 1, 32, 1, 0)
        self.context = nn.Linear(16, VECTOR_SIZE, bias=False)
        nn.init.zeros_(self.context.weight)
        self.topic = nn.Parameter(torch.tensor(0.3))
        self.log_sharpness = nn.Parameter(torch.tensor(2.5))

    def forward(self, words: Tensor, mentions: Mentions, wording: Wording, inputs: Inputs) -> Tensor:
        """[mentions, VECTOR_SIZE]"""
        # So narrow a view of the mention has no room to memorise the training entities.
        mention = self.mention(mentions.vectors)
        offset = (wording.word - mentions.heads[wording.mention]).clamp(-_OFFSETS, _OFFSETS)
        seen = self.word(words)[wording.word] * mention[wording.mention].tanh()
        cues = [
            seen,
            F.one_hot(inputs.shape[wording.word], SHAPES),
            F.one_hot(offset + _OFFSETS, 2 * _OFFSETS + 1),
        ]
        gates = self.gate(torch.cat(cues, 1).float()).float().sigmoid()
        name = F.normalize(group_sum(gates * wording.vectors, wording.mention, len(mentions)))
        topics = group_sum(wording.phrase[:, :DESCRIPTION_SIZE], wording.document, int(wording.document[-1]) + 1)
        topic = F.normalize(topics)[wording.document]
        query = F.pad(name, (0, DESCRIPTION_SIZE)) + F.pad(self.topic * topic, (NAME_SIZE, 0))
        return query + 0.1 * self.context(mention).float()


def join_candidates(searching: Tensor, retrieved: Tensor, matches: AliasMatches, view: KBView) -> Candidates:
    """`retrieved` has rows for the `searching` mentions. Evidence is the alias features, then 1 / FAISS rank."""
    count, width = retrieved.shape
    mention = searching.repeat_interleave(width)
    closeness = (1 / torch.arange(1, width + 1, device=retrieved.device)).repeat(count)
    evidence = torch.block_diag(matches.features, closeness[:, None])
    rows = torch.cat([matches.row, retrieved.flatten()])
    visible = view.is_visible(rows)
    keys, pair = pair_key(torch.cat([matches.mention, mention]), rows)[visible].unique(return_inverse=True)
    odds = evidence.new_full([len(keys)], _FIRST_ODDS)
    return Candidates(*split_key(keys), group_max(evidence[visible], pair, len(keys)), odds)
