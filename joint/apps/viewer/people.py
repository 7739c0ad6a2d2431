"""What the page needs to list everyone who is named, and their connections. Every link counts there."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from joint.corpus.discussion import Repeats
from joint.corpus.graph import occurrences
from joint.document import Document, Identity, Span
from joint.inference.identities import collected


class People:
    """It remembers the identities, so that a correction need not resolve the whole collection again."""

    def __init__(self) -> None:
        self._identities: dict[int, dict[Span, Identity]] = {}  # of each document's mentions that have no link

    def in_all(self, documents: list[Document]) -> list[dict[str, Any]]:
        self._identities.clear()
        return list(self.in_changed(dict(enumerate(documents))))

    def in_changed(self, documents: dict[int, Document]) -> Iterator[dict[str, Any]]:
        """Yield for each, by its number, the identities of its mentions that have no link, and its connections."""
        collection, identified = collected(list(documents.values()), min_score=0)
        repeats = Repeats(collection.originals)
        for number, document in zip(documents, identified, strict=True):
            _restore(document, self._identities.get(number, {}))
            unlinked = {at: m.identity for at, m in enumerate(document.mentions) if m.identity and not m.entity}
            self._identities[number] = {document.mentions[at].span: own for at, own in unlinked.items()}
            edges = Counter((each.source.id, each.target.id, each.relation) for each in occurrences(document, repeats))
            yield {
                "identities": {at: asdict(identity) for at, identity in unlinked.items()},
                "connections": [[*edge, count] for edge, count in edges.items()],
            }


def _restore(document: Document, former: dict[Span, Identity]) -> None:
    """Give the new ids back what the other documents had made of them, unless a person has checked the mention."""
    unchecked = [m for m in document.mentions if m.identity and not (m.identity.in_kb or m.confirmed or m.placed)]
    names = (mention for mention in unchecked if mention.kind == "name" and mention.span in former)
    restored = {mention.identity: former[mention.span] for mention in names}
    for mention in unchecked:
        mention.identity = restored.get(mention.identity, mention.identity)
