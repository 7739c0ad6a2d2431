"""Pooling: a chain's candidates are the union of its witnesses', with what each thought of them."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from joint.model.coref.antecedents import Antecedents, with_none
from joint.model.features import Features
from joint.model.linking.voters import MOST_WITNESSES, Voters
from joint.model.retrieval.candidates import SURE_LINK, Candidates
from joint.ragged import (
    IMPOSSIBLE,
    Groups,
    Tensors,
    expand_ranges,
    pair_key,
    rank_in_group,
    split_key,
    where_true,
)

_LENT, _BORROWED = 2, 3  # the most candidates that a chain lends, and borrows
_FLOOR_MARGIN, _HIGHEST_FLOOR = 0.5, 6.0  # logits
_WORTH_LENDING, _PLAUSIBLE, _NEARLY_JOINED = 0.05, 0.005, 1e-5  # probabilities


@dataclass
class PoolEvidence(Features):
    """A vote is the probability that one witness, by itself, gives the entity."""

    best_vote: Tensor
    log_best_vote: Tensor
    log_votes: Tensor  # of their sum
    mean_vote: Tensor
    vote_share: Tensor  # of all the chain's votes
    best_vote_without_nil: Tensor  # had NIL been no option
    borrowed_vote: Tensor  # another chain's, times the probability that the two are one
    log_borrowed_vote: Tensor
    best_vote_in_document: Tensor  # in the passages around the chain
    log_chain_size: Tensor  # in witnesses
    vote_of_names: Tensor  # the mean vote of all the chain's names, witnesses or not
    vote_of_names_for_any: Tensor
    described: Tensor  # the probability that one of the chain's descriptions means it, of all its name's candidates
    description_logit: Tensor  # of that description's fit
    described_rival: Tensor  # how much more another entity is described


@dataclass
class PooledCandidates(Candidates):
    pool: PoolEvidence
    worth_to_names: Tensor  # [pairs] the best logit that a name which links to it gave its worth

    def floored(self, logits: Tensor, nil_logits: Tensor, worth: Tensor) -> tuple[Tensor, Tensor]:
        """The vote of the chain's names is a floor. Another entity may pass it, but NIL may not.

        For an entity that a mention's region or letter case contradicts, the best vote is a ceiling.
        """
        names = self.names
        is_contradicted = names.region_after_differs + names.lacks_capitals + names.is_word_of_proper_name > 0
        ceiling = nil_logits + self.pool.best_vote.logit(1e-9) - _FLOOR_MARGIN
        logits = torch.where(is_contradicted, logits.minimum(ceiling), logits)
        floor = nil_logits + self.pool.vote_of_names.logit(1e-9).clamp(max=_HIGHEST_FLOOR) - _FLOOR_MARGIN
        return logits.maximum(floor), worth.maximum(self.worth_to_names - _FLOOR_MARGIN)

    def evidence(self) -> list[Features]:
        return [*super().evidence(), self.pool]

    def likeliest(self, count: int) -> "PooledCandidates":
        """Keep the `count` likeliest candidates of each chain."""
        return self[rank_in_group(self.log_odds, self.cluster) < count]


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


def pool(voters: Voters, is_member: Tensor, antecedents: Antecedents | None, is_reviewed: Tensor) -> PooledCandidates:
    """Pool the candidates of the member mentions.

    With `antecedents`, a chain also borrows a few candidates from the chains that it nearly joined, unless both
    have a mention that `is_reviewed`: then a person has set them apart.
    """
    links, chains = voters.links, voters.chains
    counted = where_true(is_member[links.candidates.cluster])
    own, log_vote = links.candidates[counted], links.scores.detach()[counted]
    votes = Votes(chains.index[own.cluster], own.row, log_vote.exp())
    borrowed = votes[:0] if antecedents is None else _borrow(votes, chains, antecedents, is_reviewed)

    keys, by_pair = Groups.by_key(torch.cat([votes.keys, borrowed.keys]))
    by_vote, by_loan = by_pair[: len(own)], by_pair[len(own) :]
    chain, row = split_key(keys)  # [pairs]
    best, total = by_vote.max(votes.probability), by_vote.sum(votes.probability)
    lent = by_loan.max(borrowed.probability)
    by_chain = Groups(chain, chains.count)
    chain_size, chain_total = chains.sum(is_member.float()), by_chain.sum(total)
    has_a_link = 1.001 - links.nil.detach().exp()[own.cluster]  # over 1, as below, so as never to divide by 0
    vote_of_names, (described, logit) = voters.vote_of_names(keys), voters.best_fit(keys, is_member)
    evidence = PoolEvidence(
        best_vote=best,
        log_best_vote=by_vote.max(_from_0_to_1(log_vote, floor=-10)),
        log_votes=total.log1p(),
        mean_vote=total / chain_size[chain],
        vote_share=total / (chain_total[chain] + 0.1),
        best_vote_without_nil=by_vote.max(votes.probability / has_a_link),
        borrowed_vote=lent,
        log_borrowed_vote=_from_0_to_1(lent.log(), floor=-12),
        best_vote_in_document=voters.best_nearby(chain, row),
        log_chain_size=chain_size[chain].log() / 2,
        vote_of_names=vote_of_names,
        vote_of_names_for_any=by_chain.sum(vote_of_names)[chain],
        described=described,
        description_logit=logit,
        described_rival=by_chain.max(described)[chain] - described,
    )

    # The scorer starts from the vote, and corrects it.
    priority = (best + lent).maximum(described)
    odds = (priority + 1e-4) / (1.02 - priority).clamp(min=0.02)
    parts = [(name, part) for name, part in vars(own).items() if isinstance(part, Features)]
    best_of_members: dict[str, Any] = {name: part.reduced(by_vote.max) for name, part in parts}
    of_name = voters.is_name[own.cluster] > 0.5
    worth = links.worth.detach()[counted].masked_fill(~of_name | (votes.probability < 0.5), IMPOSSIBLE)
    pooled = PooledCandidates(
        chain, row, odds.log(), **best_of_members, pool=evidence, worth_to_names=by_vote.max(worth, empty=IMPOSSIBLE)
    )
    # Others may tell which bearer of a sure name is meant, but cannot make it something else.
    by_name = by_vote.max(votes.probability * of_name)
    has_sure_name = by_chain.max(by_name)[chain] > SURE_LINK
    return pooled[(by_name.maximum(described) > _PLAUSIBLE) | ~has_sure_name]


def _from_0_to_1(log_probability: Tensor, floor: float) -> Tensor:
    return (1 - log_probability / floor).clamp(min=0)


def _borrow(votes: Votes, chains: Groups, antecedents: Antecedents, is_reviewed: Tensor) -> Votes:
    borrower, lender, closeness = _near_misses(chains, antecedents, chains.sum(is_reviewed.long()) > 0)
    offers = votes.merged().top(_LENT)
    offers = offers[offers.probability > _WORTH_LENDING]
    first_offer, end = (torch.searchsorted(offers.chain, lender, right=right) for right in (False, True))
    loan, offer = expand_ranges(first_offer, end - first_offer)
    # Among hundreds of mentions, one has always nearly joined another chain.
    closeness = closeness * (MOST_WITNESSES / chains.sizes()[borrower]).clamp(max=1)
    loans = Votes(borrower[loan], offers.row[offer], closeness[loan] * offers.probability[offer])
    return loans.merged().top(_BORROWED)


def _near_misses(chains: Groups, antecedents: Antecedents, is_checked: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Pairs of chains, both ways round, and the probability that a mention of one had of joining the other."""
    probabilities = with_none(antecedents.scores.detach()).softmax(1)[:, 1:]
    mentions = torch.arange(len(probabilities), device=probabilities.device)
    keys, by_option = Groups.by_key(pair_key(mentions[:, None], chains.index[antecedents.index]).flatten())
    mention, other = split_key(keys)
    own, joining = chains.index[mention], by_option.sum(probabilities.flatten())
    are_set_apart = is_checked[own] & is_checked[other]
    near = where_true((own != other) & (joining > _NEARLY_JOINED) & ~are_set_apart)
    return torch.cat([own[near], other[near]]), torch.cat([other[near], own[near]]), joining[near].repeat(2)
