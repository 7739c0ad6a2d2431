"""The mentions that speak for a chain: the surest of each wording, and of those at most a few.

A wording that comes again adds nothing, so a chain of thousands looks to its scorer like a short one.
"""

import torch
from torch import Tensor

from joint.document import KINDS
from joint.model.candidates import Links
from joint.model.descriptions import Fits
from joint.model.mentions import Mentions
from joint.model.ops import Groups, pair_key, rank_in_group
from joint.model.surface_forms import SurfaceForms

MOST_WITNESSES = 12


def witnesses(mentions: Mentions, forms: SurfaceForms, links: Links, fits: Fits, chains: Groups) -> Tensor:
    """Return a mask of the mentions. Names come first, linked or not, then fitting descriptions, and pronouns last."""
    kinds, sureness = mentions.kinds.detach().softmax(1), links.top().probability
    fit = Groups(fits.description, len(mentions)).max(fits.logit.detach().sigmoid())
    says = sureness + fit / 2 + kinds[:, KINDS.index("name")] - kinds[:, KINDS.index("pronoun")]

    _, by_wording = Groups.by_key(pair_key(chains.index, _wording_hash(forms, len(mentions))))
    is_surest = rank_in_group(sureness, by_wording.index) == 0
    is_among_best = rank_in_group(says.masked_fill(~is_surest, -torch.inf), chains.index) < MOST_WITNESSES
    return is_surest & is_among_best


def _wording_hash(forms: SurfaceForms, mentions: int) -> Tensor:
    """Equal for the same tokens, and seldom otherwise."""
    return Groups(forms.mention, mentions).sum((forms.token + 1) ** 2) % 2**31
