"""Chains as disjoint sets of items. A root holds its chain's state."""

from joint.model.coref.chain_state import ChainState
from joint.model.coref.reviewed_mentions import UNCHECKED
from joint.model.coref.traits import NO_TRAITS, Traits, are_two


class Forest:
    def __init__(self, traits: list[Traits], leaders: list[int], checked_chains: list[int]) -> None:
        """It starts with the chains that a person has checked, and with each follower beside its leader."""
        self.parent = list(range(len(traits)))
        self.states = list(map(ChainState, traits, checked_chains))
        first_with = dict[int, int]()
        for item, number in enumerate(checked_chains):
            if number != UNCHECKED:
                self.join(item, first_with.setdefault(number, item))
        for follower, leader in enumerate(leaders):
            if leader != follower and self.may_join(self.root(follower), self.root(leader)):
                self.join(follower, leader)

    def root(self, item: int) -> int:
        while self.parent[item] != item:
            self.parent[item] = self.parent[self.parent[item]]
            item = self.parent[item]
        return item

    def may_join(self, root: int, other: int) -> bool:
        ours, theirs = self.states[root], self.states[other]
        are_both_checked = ours.checked != UNCHECKED and theirs.checked != UNCHECKED
        return root == other or not (are_both_checked or are_two(ours.traits, theirs.traits))

    def join(self, item: int, other: int) -> None:
        """The chain of `other` goes on, with the traits of both."""
        own, root = self.root(item), self.root(other)
        if own != root:
            ours, chain = self.states[own], self.states[root]
            self.parent[own], chain.checked = root, max(ours.checked, chain.checked)
            if ours.traits != NO_TRAITS:
                chain.traits = chain.traits.joined(ours.traits)
