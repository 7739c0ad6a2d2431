"""The coreference head: each mention scores the earlier ones, coarsely and then finely.

It sees what each mention links to alone, so that links help chains as chains help links.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from joint.model.inputs import Inputs, is_capitalised
from joint.model.mentions import Mentions
from joint.model.ops import IMPOSSIBLE, bucket
from joint.model.wording import Wording

_BLOCK = 128
_RECENT = 1024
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
        keep = min(self.keep, len(mentions))

        blocks = []
        for rows, seen in _blocks(wording, inputs, len(mentions), keep):
            distance = rows[:, None] - seen  # [rows, seen]
            overlap = (said[:, rows] @ said[:, seen].mT).float()
            both_linked, agree = belief[rows, None] * belief[seen], entity[rows, None] == entity[seen]
            overlap = torch.cat([overlap, torch.stack([both_linked * agree, both_linked * ~agree])])
            coarse = (queries[rows] @ keys[seen].T).float() / _COARSE_SIZE**0.5
            coarse = (
                coarse + (overlap * self.coarse_overlap[:, None, None]).sum(0) + self.coarse_distance[bucket(distance)]
            )
            coarse = coarse.masked_fill(distance <= 0, IMPOSSIBLE)
            best = (coarse + 100 * (distance <= _LOCAL)).topk(keep).indices  # [rows, keep]
            index, coarse = seen[best], coarse.gather(1, best)

            overlap = overlap.gather(2, best.expand(len(overlap), -1, -1)).movedim(0, 2)
            features = _pair_features(rows[:, None], index, overlap, mentions, inputs)
            pair = self.pair(torch.cat([left[rows, None] * right[index], features], 2))
            fine = self.fine(pair + anaphor[rows, None] + antecedent[index])[..., 0].float()
            blocks.append((index, (coarse + fine).masked_fill(index >= rows[:, None], IMPOSSIBLE), coarse))
        return Antecedents(*map(torch.cat, zip(*blocks, strict=True)))


def _blocks(wording: Wording, inputs: Inputs, count: int, keep: int) -> Iterator[tuple[Tensor, Tensor]]:
    """Some mentions, and those that they may refer to: the recent ones, and the last to use each of their names.

    So the cost is linear, and a name still reaches back across a whole book.
    """
    is_name = is_capitalised(inputs.shape[wording.word])
    owner, (names, name) = wording.mention[is_name], wording.token[is_name].unique(return_inverse=True)
    last_use = torch.full_like(names, -1)
    for first in range(0, count, _BLOCK):
        end, oldest = min(first + _BLOCK, count), max(first - _RECENT, 0)
        leaving, gone, here, after = torch.searchsorted(owner, owner.new_tensor([oldest - _BLOCK, oldest, first, end]))
        last_use.scatter_reduce_(0, name[leaving:gone], owner[leaving:gone], "amax")
        distant = last_use[name[here:after]].unique()
        recent = torch.arange(oldest, max(end, keep), device=owner.device)
        yield recent[first - oldest : end - oldest], torch.cat([distant[distant >= 0], recent])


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
