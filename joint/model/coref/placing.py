"""The loop that places a batch's items in chains. It runs on the host, one item at a time."""

import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from joint.model.coref.binding import NO_SUBJECT
from joint.model.coref.chain_state import PART_IN_TURNS, SHARES, ChainState, Presence
from joint.model.coref.forest import Forest
from joint.model.coref.items import Item
from joint.model.coref.memory import NO_ITEM, Readings, Scorer
from joint.model.coref.stage import Stage
from joint.model.coref.traits import NO_TRAITS, Agreement, Traits, agreement
from joint.ragged import IMPOSSIBLE

OPTIONS = 12  # of an item, the first of which is to start a chain
_LEAST = 1e-4  # a probability; an edge with less is not worth a look at its chain
_LEAST_FOR_A_THING = 3e-3  # of which a chain's state says less
_SURE = 0.9  # a thing with no traits needs no second look at an option that is so likely


class Evidence(NamedTuple):
    """What the pairs say of an option."""

    starts_chain: bool
    has_no_edge: bool
    probability: float
    log_probability: float


OPTION_FEATURES = (*Evidence._fields, *Agreement._fields, *Presence._fields, *SHARES, *PART_IN_TURNS)
_OF_NO_CHAIN = (0,) * (len(OPTION_FEATURES) - len(Evidence._fields))


class Option(NamedTuple):
    chain: ChainState
    member: int  # the item that led to it
    probability: float  # of all the edges to it


class Placer:
    """Its arrays record each item's options as they stood, for the loss and for the confidence."""

    def __init__(
        self,
        items: list[Item],
        forest: Forest,
        readings: Readings[np.ndarray],
        scorer: Scorer[np.ndarray],
        keeps_features: bool,
    ) -> None:
        self.items, self.forest, self.readings, self.scorer = items, forest, readings, scorer
        self.learnt_states = np.zeros((len(items) + 1, readings.kept.shape[1]), np.float32)  # as `states_after`'s
        self.is_placed = [False] * len(items)
        self.waiting = defaultdict[int, list[tuple[int, float]]](list)  # the edges to each item that is not yet placed
        self.stages = defaultdict[int, Stage](lambda: Stage(forest))  # by document

        self.scores = np.full((len(items), OPTIONS), IMPOSSIBLE, np.float32)
        self.scores[:, 0] = 0
        self.members = np.full((len(items), OPTIONS, 3), NO_ITEM)  # an antecedent, the latest item and the first name
        self.features = np.zeros((len(items) * keeps_features, OPTIONS, len(OPTION_FEATURES)), np.float32)
        self.previous, self.chosen = np.full(len(items), NO_ITEM), np.zeros(len(items), np.int64)

    def place(self, item: Item, noise: np.ndarray | None) -> None:
        if item.number in self.waiting:  # it starts no chain if one of those has it for an antecedent
            is_unclaimed = math.prod(max(1 - weight, 0) for _, weight in self.waiting[item.number])
            item = item._replace(is_new=item.is_new * is_unclaimed)
        if item.leader == item.number and (options := self._options(item)):
            scores = self._score(item, options)
            self.chosen[item.number] = best = (scores if noise is None else scores + noise[: len(scores)]).argmax()
            if best:
                self.forest.join(item.number, options[best - 1].member)
        self._remember(item)

    def _options(self, item: Item) -> list[Option]:
        """Return the chains that it may join. An edge counts for whichever of its ends is placed last."""
        forest, member, probability = self.forest, dict[int, int](), defaultdict[int, float](float)
        least = _LEAST if item.is_person or item.traits.names else _LEAST_FOR_A_THING
        for other, weight in (*zip(item.edges, item.weights, strict=True), *self.waiting.pop(item.number, ())):
            if weight >= least and self.is_placed[other]:
                root = forest.root(other)
                member.setdefault(root, other)
                probability[root] += weight
            elif weight >= least:
                self.waiting[other].append((item.number, weight))
        for other in self.stages[item.document].offers(item):
            member.setdefault(forest.root(other), other)
        if item.subject != NO_SUBJECT:
            member.pop(forest.root(item.subject), None)
        own = forest.root(item.number)
        allowed = [root for root in member if forest.may_join(own, root)][: OPTIONS - 1]
        return [Option(forest.states[root], member[root], probability[root]) for root in allowed]

    def _score(self, item: Item, options: list[Option]) -> np.ndarray:
        """Return the logits of starting a chain and of each option, and record them."""
        number, count = item.number, 1 + len(options)
        traits = self.forest.states[self.forest.root(number)].traits  # with those of its followers
        probabilities = [item.is_new, *(option.probability for option in options)]
        logs = [math.log(probability + _LEAST / 10) for probability in probabilities]
        scores = np.array(logs, np.float32)
        if traits != NO_TRAITS or item.is_person or max(probabilities) < _SURE:
            features = _features(item, traits, options, logs)
            states = self.learnt_states[[NO_ITEM, *(option.chain.latest for option in options)]]
            scores += self.scorer(self.readings.bias[number], self.readings.query[number], states, features)
            if len(self.features):
                self.features[number, :count] = features

        self.scores[number, :count] = scores
        self.members[number, 1:count] = [
            (member if self.items[member].is_mention else chain.latest_mention, chain.latest, chain.first_name)
            for chain, member, _ in options
        ]
        return scores

    def _remember(self, item: Item) -> None:
        """Write the item to the state of the chain that it is now in."""
        number, readings = item.number, self.readings
        chain = self.forest.states[self.forest.root(number)]
        self.learnt_states[number] = readings.written[number]
        if chain.latest != NO_ITEM:
            self.learnt_states[number] += readings.kept[number] * self.learnt_states[chain.latest]
            self.previous[number] = chain.latest
        chain.add(item)
        self.is_placed[number] = True
        self.stages[item.document].enter(item)


def _features(item: Item, traits: Traits, options: list[Option], logs: list[float]) -> np.ndarray:
    """[1 + options, features] in the order of OPTION_FEATURES."""
    rows = [Evidence(True, False, item.is_new, logs[0] / 4) + _OF_NO_CHAIN]
    for (chain, _, probability), log in zip(options, logs[1:], strict=True):
        evidence = Evidence(False, not probability, probability, log / 4)
        of_chain = chain.presence(item.word) + chain.shares(item.sort) + chain.part_in_turns(item.turn)
        rows.append(evidence + agreement(traits, chain.traits) + of_chain)
    return np.array(rows, np.float32)
