"""The entities that a stream of documents refers to. Memory grows with the entities, and not with the mentions."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from joint.document import Document, Mention
from joint.formats.tables.mention_rows import name_of
from joint.kb.indexes.aliases import normalize
from joint.votes.alignment import kind_of

COLUMNS = {"entity": str, "name": str, "mentions": int, "by_name": int, "documents": int, "document_ids": str}


@dataclass(slots=True)
class _Count:
    name: str | None = None
    mentions: int = 0
    by_name: int = 0
    documents: array = field(default_factory=lambda: array("I"))


def entity_rows(documents: Iterable[Document]) -> Iterator[tuple]:
    """The most mentioned first."""
    counts, ids = defaultdict[str, _Count](_Count), list[str]()
    for number, document in enumerate(documents):
        ids.append(name_of(document, number + 1))
        for mention in document.mentions:
            if mention.entity:
                count = counts[mention.entity]
                count.name = count.name or mention.name
                count.mentions += 1
                count.by_name += kind_of(mention) == "name"
                if not count.documents or count.documents[-1] != number:
                    count.documents.append(number)
    for entity, count in sorted(counts.items(), key=lambda item: (-item[1].mentions, item[0])):
        listed = "|".join(ids[number] for number in count.documents)
        yield entity, count.name, count.mentions, count.by_name, len(count.documents), listed


def mentions_of(query: str, document: Document) -> list[Mention]:
    """Those of the entity with that id or name, and of the chains that the text calls so."""
    key = normalize(query) or query
    labels = {chain.id: chain.label for chain in document.chains}

    def is_called(*names: str | None) -> bool:
        return any(name and normalize(name) == key for name in names)

    def has_it(mention: Mention) -> bool:
        return bool(mention.entity and mention.entity.casefold() == query.casefold()) or is_called(mention.name)

    called = {m.chain for m in document.mentions if m.chain is not None and is_called(m.text, labels.get(m.chain))}
    return [mention for mention in document.mentions if has_it(mention) or mention.chain in called]
