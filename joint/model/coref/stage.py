"""The chains that an item may join though no pair leads to them: its namesakes, and the people who are about."""

from joint.model.coref.dialogue import Role
from joint.model.coref.forest import Forest
from joint.model.coref.items import Item, Sort
from joint.model.coref.memory import NO_ITEM

_KEPT = 4  # of those who took part in a turn, and as many of those with a name


class Stage:
    """One document's. It holds an item of each chain, the latest first."""

    def __init__(self, forest: Forest) -> None:
        self.forest = forest
        self.narrator: list[int] = []
        self.taking_part: list[int] = []
        self.named: list[int] = []
        self.by_word_of_name: dict[str, int] = {}

    def offers(self, item: Item) -> list[int]:
        # A place's one word may mean another place each time, which only the pairs can tell.
        words = (word for name in item.traits.names if item.is_person or name.is_full for word in name.words)
        namesakes = [self.by_word_of_name[word] for word in words if word in self.by_word_of_name]
        may_be_anyone = item.is_person and (item.traits.pronouns or item.role in (Role.SPEAKS, Role.IS_CALLED))
        return namesakes + self.narrator + self.taking_part + self.named if may_be_anyone else namesakes

    def enter(self, item: Item) -> None:
        """Call it once the item is in its chain."""
        for name in item.traits.names:
            self.by_word_of_name |= dict.fromkeys(name.words, item.number)
        if item.sort == Sort.NARRATOR:
            self.narrator = [item.number]
        if item.role and item.role != Role.IS_TALKED_OF:
            self.taking_part = self._with_first(item.number, self.taking_part)
        if item.is_person and self.forest.states[self.forest.root(item.number)].first_name != NO_ITEM:
            self.named = self._with_first(item.number, self.named)

    def _with_first(self, item: int, others: list[int]) -> list[int]:
        root = self.forest.root
        own = root(item)
        return [item, *(other for other in others if root(other) != own)][:_KEPT]
