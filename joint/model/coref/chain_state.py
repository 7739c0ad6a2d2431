"""What is counted of a chain beside its learnt state: when it was last heard of, and its part in the latest turns."""

import math
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from joint.model.coref.dialogue import Role
from joint.model.coref.items import Item, Sort
from joint.model.coref.memory import NO_ITEM
from joint.model.coref.reviewed_mentions import UNCHECKED
from joint.model.coref.traits import NO_TRAITS, Traits

_ROLES = [role for role in Role if role]
_TURNS = range(1, -5, -1)  # from an item's own; a "you" is placed when the next has begun
_HISTORY = 2 ** (len(_ROLES) * (len(_TURNS) + 1)) - 1
_FADING = 200  # words, over which a mention's salience falls to a third
_WEIGHT_OF_NAME = 3  # mentions; unlike a pronoun, a name is seldom in the wrong chain
_LARGE, _FAR = 32, 5000  # mentions, and words

PART_IN_TURNS = [f"{role.name.lower()}:{turn:+}" for turn in _TURNS for role in _ROLES]
"""The names of the features that `ChainState.part_in_turns` gives."""


SHARES = ["same_sort", "same_gender_share", "other_gender_share", *(f"share:{sort.name.lower()}" for sort in Sort)]
"""The names of the features that `ChainState.shares` gives."""


class Presence(NamedTuple):
    """Features of a chain as an item sees it. All are bounded, so that a book's chains look like a page's."""

    is_named: bool
    is_speaker: bool
    is_alone: bool
    log_size: float
    log_salience: float
    log_words_since_mention: float
    log_words_since_name: float
    is_just_before: bool  # within a word or two, as a verb's subject is to its object
    lies_ahead: bool


@dataclass(slots=True)
class ChainState:
    traits: Traits = NO_TRAITS
    checked: int = UNCHECKED  # the number of the reviewed chain that it is
    latest: int = NO_ITEM  # whose row holds its learnt state
    latest_mention: int = NO_ITEM
    first_name: int = NO_ITEM
    size: int = 0
    salience: float = 0  # as of `word`
    word: int = 0  # that of the latest item
    word_of_name: int = 0
    sorts: list[float] = field(default_factory=lambda: [0.0] * len(Sort))  # how many items it has of each
    has_spoken: bool = False
    turn: int = 0  # the latest in which it had a role
    history: int = 0  # a bit for each role in each turn, those of `turn` lowest

    def add(self, item: Item) -> None:
        word, turn, role, is_name = item.word, item.turn, item.role, bool(item.traits.names)
        self.salience = 1 + self._salience_at(word)
        self.latest, self.word, self.size = item.number, max(word, self.word), self.size + 1
        self.sorts[item.sort] += _WEIGHT_OF_NAME if is_name else 1
        if item.is_mention:
            self.latest_mention = item.number
        if is_name:
            self.word_of_name = word
            self.first_name = item.number if self.first_name == NO_ITEM else self.first_name
        if role:
            self.has_spoken |= role == Role.SPEAKS
            self.history, self.turn = self._history_at(max(turn, self.turn)), max(turn, self.turn)
            turns_ago = min(self.turn - turn, len(_TURNS))
            self.history |= 1 << (len(_ROLES) * turns_ago + role - 1)

    def presence(self, word: int) -> Presence:
        is_named, distance = self.first_name != NO_ITEM, word - self.word
        return Presence(
            is_named,
            self.has_spoken,
            self.size == 1,
            math.log(min(self.size, _LARGE)) / 3,
            math.log1p(self._salience_at(word)) / 2,
            _log_distance(distance),
            _log_distance(word - self.word_of_name) if is_named else 0,
            0 < distance <= 3,
            distance < 0,
        )

    def shares(self, sort: int) -> tuple[float, ...]:
        """Unlike the set of its pronouns, these stay true of a long chain that has a few wrong mentions."""
        he, she = self.sorts[Sort.HE], self.sorts[Sort.SHE]
        same, other = (he, she) if sort == Sort.HE else (she, he) if sort == Sort.SHE else (0, 0)
        total = sum(self.sorts) - self.sorts[Sort.OTHER] + 1
        shares = [count / total for count in self.sorts]
        shares[Sort.OTHER] = self.sorts[Sort.OTHER] / (total + self.sorts[Sort.OTHER])
        return shares[sort], same / (he + she + 1), other / (he + she + 1), *shares

    def part_in_turns(self, turn: int) -> tuple[int, ...]:
        return _bits(self.history and self._history_at(turn + _TURNS[0]))

    def _history_at(self, turn: int) -> int:
        shift = len(_ROLES) * min(turn - self.turn, len(_TURNS) + 1)
        return (self.history << shift if shift >= 0 else self.history >> -shift) & _HISTORY

    def _salience_at(self, word: int) -> float:
        return self.salience * math.exp(-abs(word - self.word) / _FADING)


@lru_cache(2 * _FAR)
def _log_distance(words: int) -> float:
    return math.log1p(min(abs(words), _FAR)) / 4


@lru_cache(2**12)
def _bits(history: int) -> tuple[int, ...]:
    return tuple(history >> bit & 1 for bit in range(len(PART_IN_TURNS)))
