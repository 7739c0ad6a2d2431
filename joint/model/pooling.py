"""Pooling: a chain's candidates are the union of its mentions', with what each mention thought of them."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from joint.model.antecedents import Antecedents, with_none
from joint.model.candidates import Candidates, Links
from joint.model.features import Features
from joint.model.ops import Groups, Tensors, expand_ranges, find, pair_key, rank_in_group, split_key, where_true

_LENT, _BORROWED = 2, 3  # the most candidates that a chain lends, and borrows
_WORTH_LENDING, _NEARLY_JOINED = 0.05, 1e-5  # probabilities


@dataclass
class PoolEvidence(Features):
    """A vote is the probability that one mention, by itself, gives the entity."""

    best_vote: Tensor
    log_best_vote: Tensor
    log_votes: Tensor  # of their sum
    mean_vote: Tensor
    vote_share: Tensor  # of all the chain's votes
    best_vote_without_nil: Tensor  # had NIL been no option
    borrowed_vote: Tensor  # another chain's, times the probability that the two are one
    log_borrowed_vote: Tensor
    best_vote_in_document: Tensor
    log_chain_size: Tensor


@dataclass
class PooledCandidates(Candidates):
    pool: PoolEvidence

    def evidence(self) -> list[Features]:
        return [*super().evidence(), self.pool]

    def likeliest(self, count: int) -> "PooledCandidates":
        """At most `count` a chain."""
        return self[rank_in_group(self.pool.best_vote + self.pool.borrowed_vote, self.cluster) < count]


@dataclass
class Votes(Tensors):
    chain: Tensor
    row: Tensor
    probability: Tensor

    @property
    def keys(self) -> Tensor:
        return pair_key(self.chain, self.row)

    def merged(self) -> "Votes":
        """The best for each chain and entity, sorted."""
        keys, by_pair = Groups.by_key(self.keys)
        return Votes(*split_key(keys), by_pair.max(self.probability))

    def top(self, count: int) -> "Votes":
        return self[rank_in_group(self.probability, self.chain) < count]


def surest_mentions(links: Links, chains: Groups) -> Tensor:
    """A mask of the mention in each chain that is surest of an entity."""
    return rank_in_group(links.top().probability, chains.index) == 0


def pool(
    links: Links, chains: Groups, document: Tensor, is_member: Tensor, antecedents: Antecedents | None
) -> PooledCandidates:
    """Pool the candidates of the member mentions.

    With `antecedents`, a chain also borrows a few candidates from the chains that it nearly joined.
    """
    counted = where_true(is_member[links.candidates.cluster])
    own, log_vote = links.candidates[counted], links.scores.detach()[counted]
    votes = Votes(chains.index[own.cluster], own.row, log_vote.exp())
    borrowed = votes[:0] if antecedents is None else _borrow(votes, chains, antecedents)

    keys, by_pair = Groups.by_key(torch.cat([votes.keys, borrowed.keys]))
    by_vote, by_loan = by_pair[: len(own)], by_pair[len(own) :]
    chain, row = split_key(keys)  # [pairs]
    best, total = by_vote.max(votes.probability), by_vote.sum(votes.probability)
    lent = by_loan.max(borrowed.probability)
    chain_size, chain_total = chains.sum(is_member.float()), Groups(chain, chains.count).sum(total)
    has_a_link = 1.001 - links.nil.detach().exp()[own.cluster]  # over 1, as below, so as never to divide by 0
    evidence = PoolEvidence(
        best_vote=best,
        log_best_vote=by_vote.max(_from_0_to_1(log_vote, floor=-10)),
        log_votes=total.log1p(),
        mean_vote=total / chain_size[chain],
        vote_share=total / (chain_total[chain] + 0.1),
        best_vote_without_nil=by_vote.max(votes.probability / has_a_link),
        borrowed_vote=lent,
        log_borrowed_vote=_from_0_to_1(lent.log(), floor=-12),
        best_vote_in_document=_best_in_document(links, document, chains.max(document)[chain], row),
        log_chain_size=chain_size[chain].log() / 2,
    )

    priority = best + lent
    odds = (priority + 1e-4) / (1.02 - priority).clamp(min=0.02)
    parts = [(name, part) for name, part in vars(own).items() if isinstance(part, Features)]
    best_of_members: dict[str, Any] = {name: part.reduced(by_vote.max) for name, part in parts}
    return PooledCandidates(chain, row, odds.log(), **best_of_members, pool=evidence)


def _from_0_to_1(log_probability: Tensor, floor: float) -> Tensor:
    return (1 - log_probability / floor).clamp(min=0)


def _best_in_document(links: Links, mention_document: Tensor, document: Tensor, row: Tensor) -> Tensor:
    """The best vote that any mention of a document gave an entity."""
    candidates = links.candidates
    keys, by_entity = Groups.by_key(pair_key(mention_document[candidates.cluster], candidates.row))
    return by_entity.max(links.scores.detach().exp())[find(pair_key(document, row), keys)]


def _borrow(votes: Votes, chains: Groups, antecedents: Antecedents) -> Votes:
    borrower, lender, closeness = _near_misses(chains, antecedents)
    offers = votes.merged().top(_LENT)
    offers = offers[offers.probability > _WORTH_LENDING]
    first_offer, end = (torch.searchsorted(offers.chain, lender, right=right) for right in (False, True))
    loan, offer = expand_ranges(first_offer, end - first_offer)
    loans = Votes(borrower[loan], offers.row[offer], closeness[loan] * offers.probability[offer])
    return loans.merged().top(_BORROWED)


def _near_misses(chains: Groups, antecedents: Antecedents) -> tuple[Tensor, Tensor, Tensor]:
    """Pairs of chains, both ways round, and the probability that a mention of one had of joining the other."""
    probabilities = with_none(antecedents.scores.detach()).softmax(1)[:, 1:]
    mentions = torch.arange(len(probabilities), device=probabilities.device)
    keys, by_option = Groups.by_key(pair_key(mentions[:, None], chains.index[antecedents.index]).flatten())
    mention, other = split_key(keys)
    own, joining = chains.index[mention], by_option.sum(probabilities.flatten())
    near = where_true((own != other) & (joining > _NEARLY_JOINED))
    return torch.cat([own[near], other[near]]), torch.cat([other[near], own[near]]), joining[near].repeat(2)
