"""The items that are placed in chains, one at a time: the mentions, and after them the quotations that someone says.

A quotation stands for its speaker, whether or not the text names one beside it.
"""

from dataclasses import dataclass
from enum import IntEnum, auto
from typing import Annotated, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from joint.inputs.batch import Inputs
from joint.lang.pronouns import Pronoun
from joint.model.coref.antecedents import Antecedents, with_none
from joint.model.coref.attribution import FIRST_MENTION, UNNAMED, Attribution
from joint.model.coref.binding import NO_SUBJECT, own_subjects
from joint.model.coref.dialogue import Role, most_turns, roles_of, turns_of_words, words_since_speech
from joint.model.coref.reviewed_mentions import UNCHECKED
from joint.model.coref.speakers import Speakers
from joint.model.coref.traits import NO_TRAITS, Traits
from joint.model.features import Features, Width
from joint.model.mentions.mention_encoder import Mentions
from joint.ragged import Groups, Tensors, is_among, one_hot, where_true

_EDGES = 8  # of an item
_LONGEST_WAIT = 80  # mentions for which a "you" waits for the answer
_TICKS = 4  # of a mention: its own, and those of the quotations, "I" and "you" that wait for it
_OF_A_PERSON = (Pronoun.I | Pronoun.YOU | Pronoun.HE | Pronoun.SHE).value


class Sort(IntEnum):
    """How an item refers. A chain counts its items of each sort."""

    OTHER = 0
    HE = auto()  # or a title or a noun that calls for it
    SHE = auto()
    IT = auto()
    SEVERAL = auto()
    NARRATOR = auto()  # an "I" outside speech
    PERSON = auto()
    THING = auto()


_SORT_OF_PRONOUN = {
    Pronoun.HE: Sort.HE,
    Pronoun.SHE: Sort.SHE,
    Pronoun.IT: Sort.IT,
    Pronoun.WE: Sort.SEVERAL,
    Pronoun.THEY: Sort.SEVERAL,
}


@dataclass
class ItemFeatures(Features):
    is_quotation: Tensor
    sort: Annotated[Tensor, Width(len(Sort))]
    role: Annotated[Tensor, Width(len(Role))]
    pronoun: Annotated[Tensor, Width(len(Pronoun))]
    is_quoted: Tensor
    is_label: Tensor
    has_speaker: Tensor  # by the layout
    says_quotation: Tensor  # the probability that it is the speaker of one in its turn
    shares_line_with_speech: Tensor
    log_words_since_speech: Tensor
    is_new: Tensor  # the probability that it starts a chain, by the pairs alone


class Item(NamedTuple):
    """A row of `Items`, on the host."""

    number: int
    is_mention: bool
    traits: Traits
    rank: int  # in the order of placing
    checked_chain: int
    leader: int
    subject: int
    word: int
    document: int
    turn: int
    role: int
    sort: int
    is_person: bool
    edges: list[int]
    weights: list[float]
    is_new: float


@dataclass
class Items(Tensors):
    quotations: Tensor  # [items - mentions] the place of each among the text's
    order: Tensor  # [items] in which they are placed
    leader: Tensor  # [items] the one that it follows, or itself
    subject: Tensor  # [items] a mention that it cannot be, or NO_SUBJECT
    word: Tensor  # [items] its head, or its opening mark
    document: Tensor  # [items]
    turn: Tensor  # [items] numbered through the batch
    role: Tensor  # [items]
    sort: Tensor  # [items]
    is_person: Tensor  # [items]
    edges: Tensor  # [items, edges] the mentions that it may join
    weights: Tensor  # [items, edges] their probabilities
    features: ItemFeatures

    def rows(self, traits: list[Traits], checked_chains: Tensor) -> list[Item]:
        """Move the items to the host. The arguments are the mentions'."""
        quotations = len(self.quotations)
        checked = F.pad(checked_chains, (0, quotations), value=UNCHECKED)
        places = self.order.argsort(), checked, self.leader, self.subject, self.word, self.document
        whole = torch.column_stack([*places, self.turn, self.role, self.sort, self.is_person, self.edges]).tolist()
        weights = torch.column_stack([self.features.is_new, self.weights]).tolist()
        rows = zip(traits + [NO_TRAITS] * quotations, whole, weights, strict=True)
        edges = self.edges.shape[1]
        return [
            Item._make((number, number < len(traits), own, *row[:-edges], row[-edges:], weight[1:], weight[0]))
            for number, (own, row, weight) in enumerate(rows)
        ]

    @classmethod
    def of(
        cls,
        mentions: Mentions,
        is_person: Tensor,
        antecedents: Antecedents,
        attribution: Attribution,
        speakers: Speakers,
        traits: list[Traits],
        inputs: Inputs,
    ) -> "Items":
        said = where_true(attribution.is_speech)
        spans, attribution = inputs.voices.quotations[said], attribution.map(torch.detach)[said]
        of_quotations = torch.arange(len(said), device=said.device) + len(mentions)
        item_of = said.new_full([len(inputs.voices.quotations) + 1], -1).index_put((said,), of_quotations)
        holder = item_of[speakers.quotation]  # [mentions] the item that it is said in, or -1
        follows = speakers.is_quoted_i & (holder >= 0)
        leader = torch.cat([torch.where(follows, holder, speakers.leader), of_quotations])

        def padded(values: Tensor, value: int = 0) -> Tensor:
            return F.pad(values, (0, len(said)), value=value)

        word, turn_of_word = torch.cat([mentions.heads, spans[:, 0]]), turns_of_words(spans, inputs)
        document, turn = inputs.document[word], turn_of_word[word]
        is_person = is_person | (speakers.pronoun & _OF_A_PERSON > 0) | speakers.is_label
        role = roles_of(mentions, is_person, speakers, inputs)
        role, sort = padded(role, Role.SPEAKS), padded(_sorts(traits, is_person, speakers, role))
        edges, weights, is_new = _edges(antecedents, attribution, holder.masked_fill(~follows, -1))
        time = _times(mentions, spans, attribution, leader)
        order = _waiting_for_answers(time, turn, most_turns(inputs), role, holder).argsort(stable=True)

        line = (~inputs.continues_line).cumsum(0)
        is_in_turn = turn_of_word[mentions.heads[attribution.index]] == turn_of_word[spans[:, :1]]
        as_speaker = attribution.scores[:, FIRST_MENTION:].exp() * is_in_turn
        features = ItemFeatures(
            is_quotation=~padded(torch.ones_like(follows)),
            sort=one_hot(sort, len(Sort)),
            role=one_hot(role, len(Role)),
            pronoun=padded(speakers.pronoun)[:, None] == 2 ** torch.arange(len(Pronoun), device=role.device),
            is_quoted=padded(speakers.quotation >= 0),
            is_label=padded(speakers.is_label),
            has_speaker=inputs.voices.speaker[word] > 0,
            says_quotation=Groups(attribution.index.flatten(), len(word)).max(as_speaker.flatten()),
            shares_line_with_speech=is_among(line[word], line[spans[:, 0]]),
            log_words_since_speech=words_since_speech(word, spans, inputs).log1p() / 4,
            is_new=is_new,
        )
        subject, is_person = padded(own_subjects(mentions, inputs), NO_SUBJECT), padded(is_person, True)
        return cls(said, order, leader, subject, word, document, turn, role, sort, is_person, edges, weights, features)


def _sorts(traits: list[Traits], is_person: Tensor, speakers: Speakers, role: Tensor) -> Tensor:
    pronouns = role.new_tensor([own.pronouns for own in traits])
    sort = torch.where(is_person, Sort.PERSON, Sort.THING).masked_fill(speakers.pronoun > 0, Sort.OTHER)
    for pronoun, own_sort in _SORT_OF_PRONOUN.items():
        sort = sort.masked_fill(pronouns == pronoun, own_sort)
    return sort.masked_fill((pronouns == Pronoun.I) & (role == Role.NONE), Sort.NARRATOR)


def _edges(antecedents: Antecedents, attribution: Attribution, quotation: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Return each item's likeliest edges, their weights, and the probability that it has none.

    `quotation` is the item that each mention follows, or -1. Where no speaker is named, the first "I" speaks for it.
    """
    mentions, quotations = len(antecedents.index), len(attribution.index)
    of_mentions = with_none(antecedents.scores.detach()).softmax(1)
    places = torch.arange(mentions, device=quotation.device)
    by_quotation = Groups((quotation - mentions + 1).clamp(min=0), quotations + 1)
    first_i, has_i = by_quotation.min(places)[1:], by_quotation.sizes()[1:, None] > 0
    of_first_i = torch.where(has_i, of_mentions[first_i], F.pad(~has_i, (0, antecedents.index.shape[1])))

    of_speech = attribution.scores[:, UNNAMED:].softmax(1)
    if_unnamed = of_speech[:, :1] * of_first_i
    weights = torch.cat([of_speech[:, 1:], if_unnamed[:, 1:]], 1)
    edges = torch.cat([attribution.index, antecedents.index[first_i]], 1)

    widening = 0, attribution.index.shape[1]
    weights, best = torch.cat([F.pad(of_mentions[:, 1:], widening), weights]).topk(_EDGES)
    edges = torch.cat([F.pad(antecedents.index, widening), edges]).gather(1, best)
    return edges, weights, torch.cat([of_mentions[:, 0], if_unnamed[:, 0]])


def _times(mentions: Mentions, speech: Tensor, attribution: Attribution, leader: Tensor) -> Tensor:
    """[items] when each is placed: in text order, but a quotation waits for its tag, and an "I" for its quotation."""
    firsts = mentions.spans[:, 0].contiguous()
    last_inside = torch.searchsorted(firsts, speech[:, 1].contiguous(), right=True) - 1
    tag = attribution.index.gather(1, attribution.scores[:, FIRST_MENTION:].argmax(1, keepdim=True))[:, 0]
    of_quotations = _TICKS * last_inside.maximum(tag).cummax(0).values + 1
    time = torch.cat([_TICKS * torch.arange(len(mentions), device=firsts.device), of_quotations])
    follows = leader != torch.arange(len(leader), device=leader.device)
    return time.maximum(time[leader] + follows)


def _waiting_for_answers(time: Tensor, turn: Tensor, most_turns: int, role: Tensor, holder: Tensor) -> Tensor:
    """Put off each "you" until the next turn's speaker is placed, who is often the one that it means."""
    by_turn = Groups(turn, most_turns + 2)
    never, patience = 2 * _TICKS * (len(time) + _LONGEST_WAIT), _TICKS * _LONGEST_WAIT
    speaker_placed = by_turn.min(time.masked_fill(role != Role.SPEAKS, never)).masked_fill(by_turn.sizes() == 0, never)
    answer, end_of_turn = speaker_placed[turn + 1], by_turn.max(time)[turn]
    awaited = torch.where(answer - time <= patience, answer, end_of_turn.minimum(time + patience))
    own_quotation = F.pad(time[holder] * (holder >= 0), (0, len(time) - len(holder)))
    last_tick = awaited.maximum(own_quotation).maximum(time) // _TICKS * _TICKS + _TICKS - 1
    return torch.where(role == Role.IS_ADDRESSED, last_tick, time)
