"""Disambiguation: a softmax over an owner's candidates and NIL. An owner is a mention or a whole chain.

No weight belongs to an entity. It is scored by how its name, aliases, description and counts fit the text.
"""

from dataclasses import dataclass, replace

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from joint.kb.segment import FACTS
from joint.kb.space import DESCRIPTION_SIZE, NAME_SIZE, NAME_TOKENS
from joint.model.alias_matching import LEARNT, SYNONYM, WHOLE_NAME
from joint.model.candidates import Candidates
from joint.model.kb_view import KBView
from joint.model.ops import find, group_log_softmax, group_max, group_sum, mlp, pair_key, split_key

_HIDDEN = 96
_VIEW = 24  # how much of an owner's vector the scorer sees; more would memorise the training entities
_COMPARISONS = 12
_SMALL_KB_TRUST = 0.75  # log-odds; in Wikipedia a whole name is often a namesake's, and in a small KB seldom
_BLOCK = 65_536


@dataclass
class Owners:
    vectors: Tensor  # [owners, size]
    classes: Tensor  # [owners, classes]
    queries: Tensor  # [owners, VECTOR_SIZE]
    tokens: Tensor  # sorted pair keys of (owner, token) for what each says
    document: Tensor  # [owners]


@dataclass
class Links:
    candidates: Candidates
    scores: Tensor  # [pairs] log-probabilities
    nil: Tensor  # [owners] log-probabilities

    def favourites(self) -> tuple[Tensor, Tensor]:
        """[owners] the row of each one's likeliest entity, and its probability; -1 and 0 with no candidate."""
        owner, probabilities = self.candidates.owner, self.scores.detach().exp()
        best = group_max(probabilities, owner, len(self.nil))
        rows = torch.where(probabilities == best[owner], self.candidates.row, -1)
        return group_max(rows, owner, len(self.nil), empty=-1), best

    def of_owners(self, first: int, end: int) -> "Links":
        """Those of a range of owners, numbered from 0."""
        owner = self.candidates.owner
        pairs = slice(*torch.searchsorted(owner, owner.new_tensor([first, end])).tolist())
        candidates = replace(self.candidates.where(pairs), owner=owner[pairs] - first)
        return Links(candidates, self.scores[pairs], self.nil[first:end])


class EntityScorer(nn.Module):
    def __init__(self, size: int, classes: int, evidence: int, dropout: float) -> None:
        super().__init__()
        self.view = nn.Sequential(nn.Dropout(dropout), nn.Linear(size, _VIEW), nn.Tanh(), nn.Dropout(dropout))
        self.expected = nn.Linear(_VIEW + classes, DESCRIPTION_SIZE)
        self.owner = nn.Linear(_VIEW + classes, _HIDDEN)
        self.pair = nn.Linear(evidence - LEARNT.start + FACTS + _COMPARISONS, _HIDDEN)
        self.rivals = nn.Linear(_HIDDEN, _HIDDEN, bias=False)
        self.entity = mlp(_HIDDEN, _HIDDEN, 1, 0)
        self.nil = mlp(_VIEW + classes, _HIDDEN, 1, 0)

    def forward(self, owners: Owners, candidates: Candidates, document_tokens: Tensor, view: KBView) -> Links:
        """`document_tokens` has the sorted pair keys of (document, token)."""
        count, owner = len(owners.vectors), candidates.owner
        seen = torch.cat([self.view(owners.vectors), 2 * owners.classes], 1)
        expected = self.expected(seen)  # the sort of description that would suit the owner
        comparisons = [
            _compare(owners, expected, candidates.where(block), document_tokens, view)
            for block in torch.arange(len(owner), device=owner.device).split(_BLOCK)
        ]
        features = 2 * torch.cat([candidates.evidence[:, LEARNT], torch.cat(comparisons)], 1)
        hidden = F.gelu(self.pair(features) + self.owner(seen)[owner])
        hidden = hidden + self.rivals(group_max(hidden, owner, count))[owner]  # fit is relative
        odds = candidates.odds + _SMALL_KB_TRUST * view.is_small * candidates.evidence[:, WHOLE_NAME]
        logits = torch.cat([odds + self.entity(hidden)[:, 0], self.nil(seen)[:, 0].float()])
        group = torch.cat([owner, torch.arange(count, device=owner.device)])
        return Links(candidates, *group_log_softmax(logits, group, count).split([len(owner), count]))


def _compare(owners: Owners, expected: Tensor, pairs: Candidates, document_tokens: Tensor, view: KBView) -> Tensor:
    """[pairs, FACTS + _COMPARISONS]"""
    owner, is_synonym = pairs.owner, pairs.evidence[:, SYNONYM] > 0
    distinct, entity = pair_key(owners.document[owner], pairs.row).unique(return_inverse=True)
    document, rows = split_key(distinct)
    entities = view.entities(rows)
    vectors, weights = entities.vectors[entity], entities.weights[entity]
    in_document = weights * (find(pair_key(document[:, None], entities.tokens), document_tokens) >= 0)[entity]
    pair, place = in_document.nonzero().T  # an owner can only say what its document does
    is_said = find(pair_key(owner[pair], entities.tokens[entity[pair], place]), owners.tokens) >= 0
    in_owner = torch.zeros_like(weights).index_put_((pair, place), weights[pair, place] * is_said)

    speaker, token = split_key(owners.tokens)
    said = group_sum(view.space.weights[token.cpu()].to(token.device), speaker, len(owners.vectors))[owner]
    name, about = slice(NAME_TOKENS), slice(NAME_TOKENS, None)
    for shared in (in_owner, in_document):  # to say a synonym is to say the name
        shared[is_synonym, name] = weights[is_synonym, name]
    name_weight, about_weight = weights[:, name].sum(1), weights[:, about].sum(1)
    products = owners.queries[owner] * vectors
    comparisons = [
        torch.where(is_synonym, owners.queries[owner, :NAME_SIZE].norm(dim=1), products[:, :NAME_SIZE].sum(1)),
        4 * products[:, NAME_SIZE:].sum(1),
        (expected[owner] * vectors[:, NAME_SIZE:]).sum(1),
        in_owner[:, name].sum(1) / (name_weight + 1e-3),  # how much of the name the owner says
        (name_weight - in_owner[:, name].sum(1)).log1p(),
        (in_owner[:, name].sum(1) / (said + 1e-3)).clamp(max=1),  # how much of what it says is the name
        (in_owner[:, about].sum(1) / (said + 1e-3)).clamp(max=1),
        in_document[:, name].sum(1) / (name_weight + 1e-3),
        (name_weight - in_document[:, name].sum(1)).log1p(),
        2 * in_document[:, about].square().sum(1) / (weights[:, about].square().sum(1) + 1),
        about_weight.log1p() / 2,
        name_weight.log1p(),
    ]
    return torch.cat([entities.facts[entity] / 2, torch.stack(comparisons, 1)], 1)
