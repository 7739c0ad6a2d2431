"""Pooling: a chain's candidates are the union of its mentions', with what each mention thought of them."""

import torch
from torch import Tensor
from torch.nn import functional as F

from joint.model.antecedents import Antecedents
from joint.model.candidates import Candidates
from joint.model.ops import expand_ranges, find, group_max, group_rank, group_sum, pair_key, split_key
from joint.model.scorer import Links

POOL_FEATURES = 10
_BORROWED = 3


def surest_mentions(links: Links, chain: Tensor) -> Tensor:
    """A mask of the mention in each chain that is surest of an entity."""
    return group_rank(links.favourites()[1], chain) == 0


def pool(
    links: Links, chain: Tensor, document: Tensor, members: Tensor, antecedents: Antecedents | None, size: int
) -> Candidates:
    """Pool the candidates of the mentions in the `members` mask, and keep the `size` likeliest a chain.

    With `antecedents`, a chain also borrows a few candidates from the chains that it nearly joined.
    """
    own, chains = links.candidates, int(chain.max()) + 1
    counted = members[own.owner]
    keys, pair = pair_key(chain[own.owner], own.row)[counted].unique(return_inverse=True)
    scores, nil = links.scores.detach()[counted], links.nil.detach()[own.owner][counted]
    votes = group_sum(scores.exp(), pair, len(keys))
    best = group_max(scores.exp(), pair, len(keys))
    owner, row = split_key(keys)
    sizes = group_sum(members.float(), chain, chains)
    pooled = [
        best,
        (1 + group_max(scores, pair, len(keys)) / 10).clamp(min=0),
        votes.log1p(),
        votes / sizes[owner],
        votes / (group_sum(votes, owner, chains)[owner] + 0.1),
        group_max(scores.exp() / (1.001 - nil.exp()), pair, len(keys)),  # had NIL been no option
    ]
    evidence = torch.cat([group_max(own.evidence[counted], pair, len(keys)), torch.stack(pooled, 1)], 1)

    lent_keys, lent = keys[:0], best[:0]
    if antecedents is not None:
        lent_keys, lent = _borrow(owner, row, best, chain, antecedents)
    keys, pair = torch.cat([keys, lent_keys]).unique(return_inverse=True)
    lent_features = torch.stack([lent, (1 + lent.log() / 12).clamp(min=0)], 1)
    evidence = group_sum(torch.block_diag(evidence, lent_features), pair, len(keys))
    priority = group_sum(torch.cat([best, lent]), pair, len(keys))

    owner, row = split_key(keys)
    named, entity = pair_key(document[own.owner], own.row).unique(return_inverse=True)
    in_document = pair_key(group_max(document, chain, chains)[owner], row)
    anywhere = group_max(links.scores.detach().exp(), entity, len(named))[find(in_document, named)]
    evidence = torch.cat([evidence, torch.stack([anywhere, sizes[owner].log() / 2], 1)], 1)
    odds = ((priority + 1e-4) / (1.02 - priority).clamp(min=0.02)).log()
    return Candidates(owner, row, evidence, odds).where(group_rank(priority, owner) < size)


def _borrow(owner: Tensor, row: Tensor, best: Tensor, chain: Tensor, antecedents: Antecedents) -> tuple[Tensor, Tensor]:
    """Keys of (chain, entity), and the probability that the chain is one with another that has that entity."""
    probabilities = antecedents.log_probabilities().detach()[:, 1:].exp()
    mention = torch.arange(len(chain), device=chain.device)[:, None]
    keys, option = pair_key(mention, chain[antecedents.index]).flatten().unique(return_inverse=True)
    joining = group_sum(probabilities.flatten(), option, len(keys))
    mention, other = split_key(keys)
    near = (chain[mention] != other) & (joining > 1e-5)
    borrower = torch.cat([chain[mention][near], other[near]])
    lender = torch.cat([other[near], chain[mention][near]])

    offered = (best > 0.05) & (group_rank(best, owner) < 2)
    counts = owner[offered].bincount(minlength=int(chain.max()) + 1)
    loan, offer = expand_ranges(F.pad(counts.cumsum(0), (1, 0))[lender], counts[lender])
    keys, pair = pair_key(borrower[loan], row[offered][offer]).unique(return_inverse=True)
    lent = group_max(joining[near].repeat(2)[loan] * best[offered][offer], pair, len(keys))
    kept = group_rank(lent, split_key(keys)[0]) < _BORROWED
    return keys[kept], lent[kept]
