"""Who says a quotation: one of the mentions around it, someone unnamed, or nobody, as with a title."""

from dataclasses import dataclass
from typing import Annotated

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from joint.inputs.batch import Inputs
from joint.model.features import Features, Layout, NamedLinear, Width
from joint.model.mentions.mention_encoder import Mentions
from joint.ragged import BUCKETS, IMPOSSIBLE, Tensors, bucket, in_blocks, one_hot, take, where_true

NOT_SPEECH, UNNAMED, FIRST_MENTION = range(3)  # the columns of the scores
_BEFORE, _AFTER = 18, 6  # mentions
_HIDDEN = 96
_SURE = 0.5
_QUOTATIONS_AT_ONCE = 256


@dataclass
class Attribution(Tensors):
    index: Tensor  # [quotations, k] mentions outside any quotation
    scores: Tensor  # [quotations, FIRST_MENTION + k] log-probabilities

    @classmethod
    def nothing(cls, mentions: Mentions) -> "Attribution":
        options = _BEFORE + _AFTER
        return cls(mentions.heads.new_zeros(0, options), mentions.scores.new_zeros(0, FIRST_MENTION + options))

    @property
    def is_speech(self) -> Tensor:
        return self.scores[:, NOT_SPEECH].exp() < _SURE


@dataclass
class Placing(Features):
    """Where a mention is, seen from the nearer end of the quotation."""

    rank: Annotated[Tensor, Width(_BEFORE + _AFTER)]
    words_before: Annotated[Tensor, Width(BUCKETS)]
    words_after: Annotated[Tensor, Width(BUCKETS)]
    quotations_between: Annotated[Tensor, Width(4)]
    in_its_sentence: Tensor
    in_its_line: Tensor
    is_inside_another: Tensor


class QuoteAttributor(nn.Module):
    def __init__(self, word_size: int, size: int, classes: Layout, dropout: float) -> None:
        super().__init__()
        self.quotation = nn.Linear(2 * word_size, 2 * _HIDDEN + FIRST_MENTION)
        self.speaker = NamedLinear({"vector": size} | classes, 2 * _HIDDEN)
        self.placing = NamedLinear(Placing.layout(), _HIDDEN)
        self.score = nn.Sequential(nn.GELU(), nn.Dropout(dropout), nn.Linear(_HIDDEN, 1))

    def forward(self, words: Tensor, mentions: Mentions, inputs: Inputs) -> Attribution:
        quotations = inputs.voices.quotations
        index, is_option = _mentions_around(quotations, mentions, inputs)  # [quotations, k]
        blocks = in_blocks(torch.ones_like(quotations[:, 0]), _QUOTATIONS_AT_ONCE)
        placing = _placing(quotations, index, mentions, inputs)
        described = torch.cat([mentions.vectors, mentions.classes()], 1)
        scores = [
            self._score(words[quotations[b]], take(described, index[b]), placing[b], is_option[b]) for b in blocks
        ]
        return Attribution(index, torch.cat(scores))

    def _score(self, marks: Tensor, described: Tensor, placing: Placing, is_option: Tensor) -> Tensor:
        asked = self.quotation(marks.flatten(1)).float()
        as_quotation, wanted, no_mention = asked.split([_HIDDEN, _HIDDEN, FIRST_MENTION], 1)
        as_speaker, offered = self.speaker(described).chunk(2, 2)
        hidden = as_quotation[:, None] + as_speaker + wanted[:, None] * offered + self.placing(2 * placing.stack())
        scores = self.score(hidden)[..., 0].float().masked_fill(~is_option, IMPOSSIBLE)
        return torch.cat([no_mention, scores], 1).log_softmax(1)


def _mentions_around(quotations: Tensor, mentions: Mentions, inputs: Inputs) -> tuple[Tensor, Tensor]:
    unquoted = where_true(inputs.voices.quotation_of(mentions.heads) < 0)
    following = torch.searchsorted(mentions.spans[unquoted, 0], quotations[:, :1].contiguous())
    place = following + torch.arange(-_BEFORE, _AFTER, device=unquoted.device)
    index = F.pad(unquoted, (0, 1))[place.clamp(0, len(unquoted))]
    is_in_document = mentions.document[index] == inputs.document[quotations[:, :1]]
    return index, (place >= 0) & (place < len(unquoted)) & is_in_document


def _placing(quotations: Tensor, index: Tensor, mentions: Mentions, inputs: Inputs) -> Placing:
    (opening, closing), head = quotations.split(1, 1), mentions.heads[index]
    is_before = head < opening
    mark = torch.where(is_before, opening, closing)
    line, reach = (~inputs.continues_line).cumsum(0), mentions.spans[:, 1].cummax(0).values
    passed = torch.searchsorted(quotations[:, 0].contiguous(), head)
    own = torch.arange(len(quotations), device=index.device)[:, None]
    return Placing(
        rank=torch.eye(_BEFORE + _AFTER, device=index.device).expand(len(index), -1, -1),
        words_before=one_hot(bucket(opening - head), BUCKETS),
        words_after=one_hot(bucket(head - closing), BUCKETS),
        quotations_between=one_hot(torch.where(is_before, own - passed, passed - own - 1).clamp(max=3), 4),
        in_its_sentence=(inputs.sentence[head] - inputs.sentence[mark]) == 0,
        in_its_line=line[head] == line[mark],
        is_inside_another=F.pad(reach, (1, 0), value=-1)[index] >= head,
    )
