"""The turns of a conversation, in quotations or under labels, and each mention's role in its turn."""

from enum import IntEnum, auto

import torch
from torch import Tensor
from torch.nn import functional as F

from joint.document import KINDS
from joint.inputs.batch import Inputs
from joint.lang.pronouns import Pronoun
from joint.model.coref.speakers import Speakers
from joint.model.mentions.mention_encoder import Mentions

_LONGEST_TAG = 40  # words between two quotations of one turn
_BETWEEN_DOCUMENTS = 16  # turns
_LONG_SILENCE = 1000  # words


class Role(IntEnum):
    NONE = 0
    SPEAKS = auto()
    IS_CALLED = auto()  # as in "Thank you, Ida"
    IS_ADDRESSED = auto()  # as "you"
    IS_TALKED_OF = auto()


def turns_of_words(speech: Tensor, inputs: Inputs) -> Tensor:
    """[words] numbered through the batch. `speech` has the spans of the quotations that someone says.

    A turn starts with a new speaker, or with a line that has speech. A tag between two quotations ends no turn.
    """
    words = torch.arange(len(inputs), device=speech.device)
    line_start = (words * ~inputs.continues_line).cummax(0).values
    opening, closing_before = speech[:, 0], F.pad(speech[:, 1], (1, 0), value=-1)[:-1]
    opens_line, words_between = closing_before < line_start[opening], opening - closing_before - 1
    starts_turn = opens_line | (words_between == 0) | (words_between > _LONGEST_TAG)

    steps = (inputs.voices.speaker != inputs.voices.speaker.roll(1)).long()
    steps.index_add_(0, torch.where(opens_line, line_start[opening], opening), starts_turn.long())
    return (steps.clamp(max=1) + _BETWEEN_DOCUMENTS * (inputs.position == 0)).cumsum(0)


def most_turns(inputs: Inputs) -> int:
    return len(inputs) + _BETWEEN_DOCUMENTS * len(inputs.texts)


def words_since_speech(word: Tensor, speech: Tensor, inputs: Inputs) -> Tensor:
    """Count the words back to the end of a quotation. With none in the document, it is as after a long silence."""
    closings = speech[:, 1].contiguous()
    since = word - F.pad(closings, (1, 0), value=-1)[torch.searchsorted(closings, word)]
    return since.masked_fill(since > inputs.position[word], _LONG_SILENCE).clamp(max=_LONG_SILENCE)


def roles_of(mentions: Mentions, is_person: Tensor, speakers: Speakers, inputs: Inputs) -> Tensor:
    """Return each mention's role. Only people have one, and only within what someone says."""
    first, last = mentions.spans.T
    speaker = inputs.voices.speaker[first]
    is_said = (speakers.quotation >= 0) | (speaker > 0)
    sets_off = inputs.voices.sets_off_name
    starts_clause = inputs.starts_sentence | sets_off.roll(1)
    ends_clause = (inputs.starts_sentence | sets_off).roll(-1)
    is_pronoun = mentions.kinds.argmax(1) == KINDS.index("pronoun")
    is_called = starts_clause[first] & ends_clause[last] & ~is_pronoun
    speaks = (speakers.pronoun == Pronoun.I) | (speakers.is_label & (speakers.participant == speaker))

    role = torch.where(is_called, Role.IS_CALLED, Role.IS_TALKED_OF)
    role = role.masked_fill(speakers.pronoun == Pronoun.YOU, Role.IS_ADDRESSED).masked_fill(speaks, Role.SPEAKS)
    return role * (is_said & is_person)
