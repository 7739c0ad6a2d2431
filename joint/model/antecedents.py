"""The coreference head: each mention scores the earlier ones, coarsely and then finely.

It sees what each mention links to alone, so that links help chains as chains help links.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from joint.model.inputs import Inputs, is_capitalised
from joint.model.mentions import Mentions
from joint.model.ops import IMPOSSIBLE, bucket, group_sum, pair_key, split_key
from joint.model.wording import Wording

_CPU_BLOCK, _GPU_BLOCK = 128, 2048
_RECENT = 1024
_KEPT_IN_PREDICTION = 12  # once trained, the coarse scores have the right antecedent near the top
_COARSE_SIZE = 96
_PAIR_FEATURES = 15
_LOCAL = 4  # the nearest mentions always reach the fine scorer


@dataclass
class Antecedents:
    index: Tensor  # [mentions, k] earlier mentions
    scores: Tensor  # [mentions, k] logits, against 0 for "none"; IMPOSSIBLE pads
    coarse: Tensor  # [mentions, k] the part of the score that chose them

    def log_probabilities(self) -> Tensor:
        """[mentions, 1 + k], "none" first."""
        return F.pad(self.scores, (1, 0)).log_softmax(1)


class AntecedentScorer(nn.Module):
    def __init__(self, size: int, classes: int, keep: int, dropout: float) -> None:
        super().__init__()
        self.keep = keep
        self.dropout = nn.Dropout(dropout)
        self.coarse = nn.Linear(size, 2 * _COARSE_SIZE)
        self.coarse_overlap = nn.Parameter(torch.tensor([2.0, 2.0, 3.0, 2.0, 0.0]))
        self.coarse_distance = nn.Parameter(-0.3 * torch.arange(16.0))
        self.roles = nn.Linear(size + classes, 4 * size)
        self.pair = nn.Linear(size + _PAIR_FEATURES + 2 * 16, size)
        self.fine = nn.Sequential(nn.GELU(), nn.Linear(size, size // 2), nn.GELU(), nn.Linear(size // 2, 1))

    def forward(
        self, mentions: Mentions, wording: Wording, links: tuple[Tensor, Tensor], inputs: Inputs
    ) -> Antecedents:
        """`links` has the likeliest entity of each mention, and its probability."""
        vectors = self.dropout(mentions.vectors)
        queries, keys = self.coarse(vectors).chunk(2, 1)
        said = torch.stack([wording.phrase, wording.name, wording.head])  # [3, mentions, NAME_SIZE]
        anaphor, antecedent, left, right = self.roles(torch.cat([vectors, mentions.classes()], 1)).chunk(4, 1)
        entity, belief = links
        keep = min(self.keep if self.training else min(self.keep, _KEPT_IN_PREDICTION), len(mentions))
        namesakes = _distant_namesakes(wording, inputs)

        blocks = []
        for rows, seen, is_open in _blocks(wording.document, namesakes, keep):
            distance = rows[:, None] - seen  # [rows, seen]
            overlap = (said[:, rows] @ said[:, seen].mT).float()
            both_linked, agree = belief[rows, None] * belief[seen], entity[rows, None] == entity[seen]
            overlap = torch.cat([overlap, torch.stack([both_linked * agree, both_linked * ~agree])])
            coarse = (queries[rows] @ keys[seen].T).float() / _COARSE_SIZE**0.5
            coarse = (
                coarse + (overlap * self.coarse_overlap[:, None, None]).sum(0) + self.coarse_distance[bucket(distance)]
            )
            coarse = coarse.masked_fill(~is_open, IMPOSSIBLE)
            best = (coarse + 100 * (distance <= _LOCAL)).topk(keep).indices  # [rows, keep]
            is_open, coarse = is_open.gather(1, best), coarse.gather(1, best)
            index = torch.where(is_open, seen[best], rows[:, None])  # a mention itself is its padding

            overlap = overlap.gather(2, best.expand(len(overlap), -1, -1)).movedim(0, 2)
            features = _pair_features(rows[:, None], index, overlap, mentions, inputs)
            pair = self.pair(torch.cat([left[rows, None] * right[index], features], 2))
            fine = self.fine(pair + anaphor[rows, None] + antecedent[index])[..., 0].float()
            blocks.append((index, (coarse + fine).masked_fill(~is_open, IMPOSSIBLE), coarse))
        return Antecedents(*map(torch.cat, zip(*blocks, strict=True)))


def _distant_namesakes(wording: Wording, inputs: Inputs) -> tuple[Tensor, Tensor]:
    """Pairs of a mention and the last before it to use its name or a part of it, where that is no recent one."""
    is_name = is_capitalised(inputs.shape[wording.word])
    owner, part = wording.mention[is_name], wording.token[is_name]
    whole = group_sum((part + 1) ** 2, owner, len(wording.document))[owner] % 2**31  # a hash
    name, mention = split_key(torch.cat([pair_key(part, owner), pair_key(whole, owner)]).unique())
    later, earlier = mention[1:], mention[:-1]
    is_pair = (name.diff() == 0) & (later - earlier > _RECENT) & (wording.document[later] == wording.document[earlier])
    return split_key(pair_key(later, earlier)[is_pair].unique())


def _blocks(document: Tensor, namesakes: tuple[Tensor, Tensor], keep: int) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
    """Some mentions, some earlier ones, and a mask of which may refer to which.

    A mention sees the recent ones and its distant namesakes. So the cost is linear, and a name still reaches
    back across a whole book.
    """
    size = _GPU_BLOCK if document.is_cuda else _CPU_BLOCK
    mentions, (later, earlier) = torch.arange(len(document), device=document.device), namesakes
    oldest = torch.maximum(mentions - _RECENT, torch.searchsorted(document, document))
    firsts = mentions[::size].contiguous()
    pairs = pairwise([*torch.searchsorted(later, firsts).tolist(), len(later)])
    for first, start, (low, high) in zip(firsts.tolist(), oldest[firsts].tolist(), pairs, strict=True):
        rows = mentions[first : first + size]
        recent = mentions[min(start, len(mentions) - keep) : max(first + size, start + keep)]
        is_recent = (oldest[rows, None] <= recent) & (recent < rows[:, None])
        is_open = torch.cat([later[low:high] == rows[:, None], is_recent], 1)
        yield rows, torch.cat([earlier[low:high], recent]), is_open


def _pair_features(later: Tensor, earlier: Tensor, overlap: Tensor, mentions: Mentions, inputs: Inputs) -> Tensor:
    first, last = mentions.spans.T
    sentence, speaker = inputs.sentence[first], inputs.speaker[first]
    types = mentions.types.detach().softmax(1)
    same_words = overlap[..., :3] > 0.99
    # Among the earlier mentions with the same head word, the latest is the likeliest.
    is_latest = earlier == (earlier * (same_words[..., 2] & (earlier < later))).amax(1, keepdim=True)
    facts = [
        (speaker[later] == speaker[earlier]) & (speaker[later] > 0),
        speaker[later] != speaker[earlier],
        last[earlier] >= last[later],  # nested
        (first[later] - last[earlier] - 2).abs() <= 1,  # side by side, as in an apposition
        mentions.heads[later] == mentions.heads[earlier],
        is_latest & same_words[..., 2],
        (types[later] * types[earlier]).sum(2),
    ]
    distances = bucket(later - earlier), bucket(sentence[later] - sentence[earlier])
    columns = [torch.stack(facts, 2), overlap, same_words, *(F.one_hot(d, 16) for d in distances)]
    return 2 * torch.cat(columns, 2).float()  # a few dozen features beside hundreds of learned ones


def decode_chains(antecedents: Antecedents, temperature: float = 0) -> Tensor:
    """The chain of each mention, numbered in text order.

    A mention joins the chain that holds most of its probability, which may be spread over several
    antecedents. A temperature adds noise, so that the linker trains on chains with mistakes.
    """
    scores = F.pad(antecedents.scores.detach(), (1, 0))
    if temperature:
        scores = scores - temperature * torch.empty_like(scores).exponential_().log()
    best = scores.softmax(1).topk(min(8, scores.shape[1]))
    options = F.pad(antecedents.index, (1, 0), value=-1).gather(1, best.indices)
    chain_of: list[int] = []
    count = 0
    for earlier, probabilities in zip(options.tolist(), best.values.tolist(), strict=True):
        mass: dict[int, float] = {}
        for mention, probability in zip(earlier, probabilities, strict=True):
            chain = chain_of[mention] if 0 <= mention < len(chain_of) else count
            mass[chain] = mass.get(chain, 0) + probability
        chain_of.append(max(mass, key=mass.__getitem__))
        count = max(count, chain_of[-1] + 1)
    return antecedents.index.new_tensor(chain_of)
