"""Chains as disjoint sets of items. A root holds its chain's state."""

from joint.model.coref.chain_state import ChainState
from joint.model.coref.items import Item
from joint.model.coref.reviewed_mentions import UNCHECKED
from joint.model.coref.traits import NO_TRAITS, are_two


class Forest:
    def __init__(self, items: list[Item]) -> None:
        """It starts with the chains that a person has checked, and with each follower beside its leader."""
        self.parent = list(range(len(items)))
        self.states = [ChainState(item.traits, item.checked_chain) for item in items]
        first_with = dict[int, int]()
        for item in items:
            if item.checked_chain != UNCHECKED:
                self.join(item.number, first_with.setdefault(item.checked_chain, item.number))
        for item in items:
            if item.leader != item.number and self.may_join(self.root(item.number), self.root(item.leader)):
                self.join(item.number, item.leader)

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
