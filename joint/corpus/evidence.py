"""Where something was found: its documents, and a few of its sentences."""

from array import array
from dataclasses import dataclass, field

from joint.document import Span

COLUMNS = {"documents": int, "document_ids": str, "examples": str}
_EXAMPLES, _LONGEST = 3, 300


@dataclass(slots=True)
class Evidence:
    documents: array = field(default_factory=lambda: array("I"))  # their numbers
    examples: tuple[str, ...] = ()

    def note(self, document: int) -> None:
        if not self.documents or self.documents[-1] != document:
            self.documents.append(document)

    @property
    def wants_example(self) -> bool:
        return len(self.examples) < _EXAMPLES

    def add_example(self, sentence: str) -> None:
        if self.wants_example and sentence not in self.examples:
            self.examples += (sentence,)

    def cells(self, document_ids: list[str]) -> tuple[int, str, str]:
        listed = "|".join(document_ids[number] for number in self.documents)
        return len(self.documents), listed, " | ".join(self.examples)


def excerpt(text: str, sentence: Span, around: int) -> str:
    """Return the sentence on one line, cut to the part `around` an offset if it is long."""
    first = max(sentence[0], min(around - _LONGEST // 2, sentence[1] - _LONGEST))
    stop = min(sentence[1], first + _LONGEST)
    words = [word for word in text[first:stop].split() if word.strip(">")]
    return " ".join(["…"] * (first > sentence[0]) + words + ["…"] * (stop < sentence[1]))
