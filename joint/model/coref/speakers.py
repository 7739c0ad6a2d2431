"""Each mention's part in the conversation. An "I" is whoever speaks, so it follows that mention into its chain."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional as F

from joint.document import KINDS
from joint.inputs.batch import Inputs
from joint.inputs.spans import span_key
from joint.lang.pronouns import Pronoun
from joint.model.coref.attribution import Attribution
from joint.model.mentions.mention_encoder import Mentions
from joint.ragged import Groups, Tensors, look_up, pair_key


@dataclass
class Speakers(Tensors):
    """Who speaks each mention, and whom it stands for. Every field has a row for each mention."""

    pronoun: Tensor  # its Pronoun
    participant: Tensor  # the one that it stands for, if it is a label or an unquoted "I" or "you"; else 0
    is_label: Tensor
    quotation: Tensor  # the one that it is in, or -1
    leader: Tensor  # the mention that it follows, or itself
    leader_probability: Tensor

    @classmethod
    def nobody(cls, mentions: Mentions) -> "Speakers":
        zeros, themselves = torch.zeros_like(mentions.heads), torch.arange(len(mentions), device=mentions.heads.device)
        return cls(zeros, zeros, zeros > 0, zeros - 1, themselves, zeros + 1.0)

    @classmethod
    def of(cls, mentions: Mentions, inputs: Inputs, attribution: Attribution | None) -> "Speakers":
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
        probability = torch.ones_like(mentions.scores)
        if attribution is not None:
            # The padding is for the mentions that are in no quotation.
            speaker, sureness = (F.pad(values, (0, 1))[quotation] for values in attribution.speakers())
            follows = is_i & (sureness > 0)
            leader, probability = torch.where(follows, leader[speaker], leader), torch.where(follows, sureness, 1)
        return cls(pronoun, participant, labelled > 0, quotation, leader, probability)
