"""Slots: the typed spans that a slot error rate counts. Each entity type and each component is one."""

from collections.abc import Callable
from dataclasses import dataclass

from joint.document import Document
from joint.errors import JointError
from joint.formats.taxonomy import types_of

ACCEPTABLE, LOST = "acceptable", "lost"
"""The fields of a fuzzy reference: a mention's other boundaries, and a document's slots that have no words."""


@dataclass(frozen=True, slots=True)
class Slot:
    start: int
    end: int
    type: str
    text: str = ""
    starts: frozenset[int] = frozenset()  # the other acceptable boundaries
    ends: frozenset[int] = frozenset()

    def accepts(self, other: "Slot") -> bool:
        return (other.start == self.start or other.start in self.starts) and (
            other.end == self.end or other.end in self.ends
        )

    @property
    def reach(self) -> tuple[int, int]:
        return min((self.start, *self.starts)), max((self.end, *self.ends))


def slots_of(document: Document, start: Callable[[int], int] = int, end: Callable[[int], int] = int) -> list[Slot]:
    """`start` and `end` turn the document's offsets into positions that both sides of a comparison share."""
    slots = []
    try:
        for item in (*document.mentions, *document.components):
            fuzzy = item.extra.get(ACCEPTABLE)
            others = (frozenset(map(start, fuzzy["starts"])), frozenset(map(end, fuzzy["ends"]))) if fuzzy else ()
            slots += [Slot(start(item.start), end(item.end), type, item.text, *others) for type in types_of(item)]
        for lost in document.extra.get(LOST) or ():
            slots.append(Slot(start(lost["at"]), start(lost["at"]), lost["type"], lost["text"]))
    except (KeyError, TypeError, IndexError):
        raise JointError(
            f"document {document.id}: `{ACCEPTABLE}` or `{LOST}` is not as `joint project` writes it"
        ) from None
    return slots
