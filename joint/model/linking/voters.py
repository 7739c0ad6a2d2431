"""The mentions of a batch as voters in their chains, and the few witnesses that speak for each chain.

A wording that comes again adds no witness, and the other votes count only as shares. So a chain of thousands of
mentions looks to its scorer like a short one.
"""

from dataclasses import dataclass

import torch
from torch import Tensor

from joint.document import KINDS
from joint.inputs.passages import Passages
from joint.model.mentions.mention_encoder import Mentions
from joint.model.mentions.surface_forms import SurfaceForms
from joint.model.retrieval.candidates import SURE_LINK, Links
from joint.model.retrieval.descriptions import Fits
from joint.ragged import Groups, find, look_up, pair_key, rank_in_group

MOST_WITNESSES = 12


def surest_mentions(links: Links, chains: Groups) -> Tensor:
    """A mask of the mention in each chain that is surest of an entity."""
    return rank_in_group(links.top().probability, chains.index) == 0


_LEAST_VOTE = 0.005  # what a candidate that the name never had starts with


@dataclass
class Voters:
    chains: Groups
    links: Links  # of each mention by itself
    fits: Fits
    is_name: Tensor  # [mentions] a probability
    is_surest: Tensor  # [mentions] in its chain
    is_witness: Tensor  # [mentions]
    passage: Tensor  # [mentions]
    passages: Passages

    @classmethod
    def of(
        cls,
        chains: Groups,
        mentions: Mentions,
        forms: SurfaceForms,
        links: Links,
        fits: Fits,
        passages: Passages,
        is_table: bool,
    ) -> "Voters":
        """A witness is the surest of its wording. Names come first, linked or not, and pronouns last."""
        kinds, sureness, fits = mentions.kinds.detach().softmax(1), links.top().probability, fits.map(torch.detach)
        is_name, is_pronoun = kinds[:, KINDS.index("name")], kinds[:, KINDS.index("pronoun")]
        if is_table:  # its rows may be concepts, whose names are common nouns
            is_name = torch.where(sureness > SURE_LINK, 1 - is_pronoun, is_name)
        fit = Groups(fits.description, len(mentions)).max(fits.logit.sigmoid())
        says = sureness + fit / 2 + is_name - is_pronoun

        wording = Groups(forms.mention, len(mentions)).sum((forms.token + 1) ** 2) % 2**31  # a hash of its tokens
        speaks_for_wording = rank_in_group(sureness, pair_key(chains.index, wording)) == 0
        rank = rank_in_group(says.masked_fill(~speaks_for_wording, -torch.inf), chains.index)
        is_surest, is_witness = rank_in_group(sureness, chains.index) == 0, speaks_for_wording & (rank < MOST_WITNESSES)
        return cls(chains, links, fits, is_name, is_surest, is_witness, passages.of_word[mentions.heads], passages)

    @property
    def chain_passage(self) -> Tensor:
        """[chains] that of each one's surest mention."""
        return self.chains.max(self.passage * self.is_surest)

    def best_nearby(self, chain: Tensor, row: Tensor) -> Tensor:
        """Return the best vote that any mention around a chain gave an entity."""
        candidates = self.links.candidates
        keys, by_entity = Groups.by_key(pair_key(candidates.row, self.passage[candidates.cluster]))
        best = by_entity.max(self.links.scores.detach().exp())
        return self.passages.nearby(best, keys, row, self.chain_passage[chain]).amax(1)

    def vote_of_names(self, keys: Tensor) -> Tensor:
        """Return the mean vote of a chain's names, for each sorted pair key of (chain, row)."""
        chain, mention = self.chains.index, self.links.candidates.cluster
        share = self.is_name / self.chains.sum(self.is_name).clamp(min=0.5)[chain]
        by_pair = _by_pair(chain[mention], self.links.candidates.row, keys)
        return by_pair.sum(share[mention] * self.links.scores.detach().exp())[1:]

    def best_fit(self, keys: Tensor, is_member: Tensor) -> tuple[Tensor, Tensor]:
        """Return its probability and its scaled logit. A description counts only for a name in its own chain."""
        fits, chain = self.fits, self.chains.index[self.fits.description]
        counts = (chain == self.chains.index[fits.name]) & is_member[fits.description]
        probability, logit = self._described(), (fits.logit.clamp(-4, 8) + 4) / 6
        by_pair = _by_pair(chain, fits.row, keys)
        return by_pair.max(probability * counts)[1:], by_pair.max(logit * counts)[1:]

    def _described(self) -> Tensor:
        """[fits] the probability that the description means that candidate, with the name's own vote as the prior.

        "The city" fits any city about as well, and must not turn a sure name into a little-known namesake.
        """
        fits, (_, pairs) = self.fits, self.fits.by_pair()
        vote = look_up(pair_key(fits.name, fits.row), self.links.candidates.keys, self.links.scores.detach().exp(), 0)
        share = pairs.log_softmax(fits.logit + (vote + _LEAST_VOTE).log()).exp()
        means_any = 1 - fits.log_probabilities()[1].exp()
        return share * means_any[pairs.index]


def _by_pair(chain: Tensor, row: Tensor, keys: Tensor) -> Groups:
    """The first group is for the pairs that are not among the keys."""
    return Groups(1 + find(pair_key(chain, row), keys), 1 + len(keys))
