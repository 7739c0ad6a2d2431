"""Each mention's part in the conversation.

An "I" follows its speaker's label, or else the first "I" of its quotation or of the narration.
"""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional as F

from joint.document import KINDS
from joint.inputs.batch import Inputs
from joint.inputs.spans import span_key
from joint.lang.pronouns import Pronoun
from joint.model.mentions.mention_encoder import Mentions
from joint.ragged import Groups, Tensors, look_up, pair_key

_LONGEST_PAUSE = 1000  # words with no "I", after which the next may be another's, as in a letter


@dataclass
class Speakers(Tensors):
    """Who speaks each mention, and whom it stands for. Every field has a row for each mention."""

    pronoun: Tensor  # its Pronoun
    participant: Tensor  # the one that it stands for, if it is a label or an unquoted "I" or "you"; else 0
    is_label: Tensor
    quotation: Tensor  # the one that it is in, or -1
    leader: Tensor  # the mention that it follows, or itself

    @classmethod
    def nobody(cls, mentions: Mentions) -> "Speakers":
        zeros, themselves = torch.zeros_like(mentions.heads), torch.arange(len(mentions), device=mentions.heads.device)
        return cls(zeros, zeros, zeros > 0, zeros - 1, themselves)

    @classmethod
    def of(cls, mentions: Mentions, inputs: Inputs) -> "Speakers":
        voices, (first, last) = inputs.voices, mentions.spans.T
        is_pronoun = (first == last) & (mentions.kinds.argmax(1) == KINDS.index("pronoun"))
        pronoun, quotation = voices.pronoun[first] * is_pronoun, voices.quotation_of(first)
        is_i, is_you = pronoun == Pronoun.I, pronoun == Pronoun.YOU

        labelled = look_up(span_key(mentions.spans), span_key(voices.labels), voices.labelled, 0)
        by_pronoun = (voices.speaker[first] * is_i + voices.addressee[first] * is_you) * (quotation < 0)
        participant = torch.where(labelled > 0, labelled, by_pronoun)

        themselves = torch.arange(len(mentions), device=first.device)
        is_bound = (labelled > 0) | (is_i & (participant > 0))  # "you" may be anyone who is called by name
        _, parties = Groups.by_key(pair_key(mentions.document, participant * is_bound))
        leader = torch.where(is_bound, parties.min(themselves)[parties.index], themselves)
        is_narrator = is_i & (quotation < 0) & (participant == 0)
        leader = torch.where(is_narrator, _start_of_narration(mentions, is_narrator), leader)
        is_quoted_i = is_i & (quotation >= 0)
        quoted = Groups((quotation + 1) * is_quoted_i, len(voices.quotations) + 1)
        leader = torch.where(is_quoted_i, quoted.min(themselves)[quoted.index], leader)
        return cls(pronoun, participant, labelled > 0, quotation, leader)

    @property
    def is_quoted_i(self) -> Tensor:
        return (self.pronoun == Pronoun.I) & (self.quotation >= 0)


def _start_of_narration(mentions: Mentions, is_narrator: Tensor) -> Tensor:
    """[mentions] for a narrator's "I", the first since the last long pause."""
    word, document = mentions.heads, mentions.document
    themselves = torch.arange(len(mentions), device=word.device)
    latest = torch.where(is_narrator, themselves, -1).cummax(0).values
    previous = F.pad(latest, (1, 0), value=-1)[:-1]
    goes_on = (previous >= 0) & (document[previous] == document) & (word - word[previous] <= _LONGEST_PAUSE)
    return (themselves * (is_narrator & ~goes_on)).cummax(0).values
