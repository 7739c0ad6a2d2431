"""Which earlier mentions a mention may refer to: the recent ones, and its distant namesakes.

So the cost is linear, and a name still reaches back across a whole book.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import torch
from torch import Tensor

from joint.inputs.batch import Inputs
from joint.model.mentions.mention_encoder import Mentions
from joint.model.mentions.surface_forms import SurfaceForms
from joint.ragged import Groups, pair_key, split_key, where_true

_CPU_BLOCK, _GPU_BLOCK = 128, 2048
_RECENT = 1024


@dataclass
class Block:
    later: Tensor  # [later] some mentions
    earlier: Tensor  # [earlier]
    is_allowed: Tensor  # [later, earlier]


def blocks(mentions: Mentions, forms: SurfaceForms, inputs: Inputs, least: int) -> Iterator[Block]:
    """Every mention is `later` once. A block has at least `least` earlier ones, allowed or not."""
    document = mentions.document
    size = _GPU_BLOCK if document.is_cuda else _CPU_BLOCK
    everyone = torch.arange(len(mentions), device=document.device)
    first_of_document = torch.searchsorted(document, document)
    oldest = torch.maximum(everyone - _RECENT, first_of_document)
    user, namesake = _distant_namesakes(document, forms, inputs)

    firsts = everyone[::size].contiguous()
    namesake_bounds = pairwise([*torch.searchsorted(user, firsts).tolist(), len(user)])
    for first, start, (low, high) in zip(firsts.tolist(), oldest[firsts].tolist(), namesake_bounds, strict=True):
        later = everyone[first : first + size]
        start = min(start, len(mentions) - least)  # at either end of the batch, widen the range to `least`
        recent = everyone[start : max(first + size, start + least)]
        is_recent = (oldest[later, None] <= recent) & (recent < later[:, None])
        is_namesake = user[low:high] == later[:, None]
        yield Block(later, torch.cat([namesake[low:high], recent]), torch.cat([is_namesake, is_recent], 1))


def _distant_namesakes(document: Tensor, forms: SurfaceForms, inputs: Inputs) -> tuple[Tensor, Tensor]:
    """Sorted pairs of a mention and the last before it to use its name or a part of it, where that is not recent."""
    in_a_name = where_true(inputs.is_capitalised[forms.word])
    user, part = forms.mention[in_a_name], forms.token[in_a_name]
    squares = Groups(user, len(document)).sum((part + 1) ** 2)  # equal for the same tokens, and seldom otherwise
    whole_name_hash = squares[user] % 2**31  # small enough for a pair key
    uses = torch.cat([pair_key(part, user), pair_key(whole_name_hash, user)])

    name, mention = split_key(uses.unique())  # sorted by name, so that each use follows the one before it
    later, earlier = mention[1:], mention[:-1]
    is_namesake = (name.diff() == 0) & (document[later] == document[earlier])
    is_distant = later - earlier > _RECENT
    return split_key(pair_key(later, earlier)[is_namesake & is_distant].unique())
