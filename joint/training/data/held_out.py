"""Dev documents for a run that is given none."""

from collections.abc import Iterable, Iterator

from joint.document import Document

_ONE_IN, _MOST = 5, 500


class HeldOut:
    def __init__(self) -> None:
        self.documents: list[Document] = []

    def take_from(self, documents: Iterable[Document]) -> Iterator[Document]:
        """Keep every fifth, from the second on, and pass on the rest. A repeated text follows its first copy."""
        is_held: dict[int, bool] = {}
        for document in documents:
            key = hash(document.text)
            if key not in is_held:
                is_held[key] = len(is_held) % _ONE_IN == 1 and len(self.documents) < _MOST
                if is_held[key]:
                    self.documents.append(document)
            if not is_held[key]:
                yield document
