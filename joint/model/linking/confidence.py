"""The probability that one mention's link is right: its chain's link, less the doubt that it belongs with the names.

A pronoun deep in a chain can be sure of its neighbours, and still hang on one doubtful join to the name.
"""

from dataclasses import dataclass

import torch
from torch import Tensor

from joint.document import KINDS
from joint.model.coref.clustering import Joins
from joint.model.coref.speakers import Speakers
from joint.model.features import Features
from joint.model.linking.voters import surest_mentions
from joint.model.mentions.mention_encoder import Mentions
from joint.model.retrieval.candidates import Links
from joint.ragged import Groups, look_up, pair_key


@dataclass
class LinkSupport(Features):
    """They are few, since a correction by more of them fits the corpus that it is fitted on and no other."""

    chain_logit: Tensor  # that of its `chain_score`
    is_source: Tensor  # the chain's link comes from it: it is a name or, in a chain with none, the surest mention
    reaches_source: Tensor  # the probability that its antecedents lead to a source
    is_participant: Tensor

    @classmethod
    def of(
        cls, chain_logit: Tensor, joins: Joins, speakers: Speakers, mentions: Mentions, links: Links
    ) -> "LinkSupport":
        chains, is_name = joins.chains, mentions.kinds.argmax(1) == KINDS.index("name")
        has_name = chains.sum(is_name.long())[chains.index] > 0
        is_source = torch.where(has_name, is_name, surest_mentions(links, chains))
        return cls(
            chain_logit=chain_logit,
            is_source=is_source,
            reaches_source=_reach(is_source, joins, speakers),
            is_participant=speakers.participant > 0,
        )


def _reach(is_source: Tensor, joins: Joins, speakers: Speakers) -> Tensor:
    """[mentions] the probability that following antecedents within the chain ends at a source."""
    chain = joins.chains.index
    weights = (joins.scores.softmax(1) * (chain[joins.antecedents] == chain[:, None])).tolist()
    reach, antecedents = is_source.float().tolist(), joins.antecedents.tolist()
    leaders = speakers.leader.tolist()
    for mention in joins.order.tolist():
        if reach[mention]:
            continue
        if leaders[mention] != mention:
            reach[mention] = reach[leaders[mention]]
        else:
            reach[mention] = sum(
                w * reach[earlier] for w, earlier in zip(weights[mention], antecedents[mention], strict=True)
            )
    return joins.scores.new_tensor(reach)


def link_probabilities(
    belongs: Tensor, chains: Groups, speakers: Speakers, chain_links: Links, mention_links: Links
) -> Tensor:
    """[mentions] that of its chain's likeliest entity. If it does not belong there, its own vote decides.

    An "I" is as sure as the mention that it follows.
    """
    top, themselves = chain_links.top(), torch.arange(len(belongs), device=belongs.device)
    keys = pair_key(themselves, top.row[chains.index])
    own_vote = look_up(keys, mention_links.candidates.keys, mention_links.scores.exp(), 0)
    belongs = belongs.masked_fill(chains.sizes()[chains.index] == 1, 1)
    probability = belongs * top.probability[chains.index] + (1 - belongs) * own_vote
    leader = torch.where(chains.index[speakers.leader] == chains.index, speakers.leader, themselves)
    return probability[leader]
