"""A row for each identity in a collection, and rows that a KB could take for those that it lacks."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from joint.corpus import evidence
from joint.corpus.collection import NEW, Collection, id_of
from joint.corpus.discussion import Repeats, is_spoken_of
from joint.corpus.evidence import Evidence, excerpt
from joint.corpus.proper_names import as_proper_name
from joint.corpus.referents import Referent
from joint.document import Document, Mention
from joint.formats.tables.mention_rows import name_of
from joint.kb.indexes.aliases import normalize
from joint.lang import ENGLISH
from joint.text.layout import Layout
from joint.votes.alignment import kind_of

COLUMNS = {"entity": str, "name": str, "mentions": int, "by_name": int, **evidence.COLUMNS}
COLUMNS |= {"identity": str, "type": str, "discussed": int, "score": float, "candidate": str, "former_ids": str}
UNKNOWN_COLUMNS = {"id": str, "name": str, "type": str, "aliases": str, "description": str, "mentions": int}
UNKNOWN_COLUMNS |= evidence.COLUMNS


@dataclass(slots=True)
class _Count:
    mentions: int = 0
    by_name: int = 0
    discussed: int = 0
    evidence: Evidence = field(default_factory=Evidence)
    first_sentence: str = ""  # the example for someone who is never discussed


def entity_rows(collection: Collection, documents: Iterable[Document]) -> Iterator[tuple]:
    """The most mentioned first. `documents` are the collection's, identified."""
    counts, document_ids = _counted(documents, Repeats(collection.originals))
    entries = {identity.id: (entry, identity) for entry, identity in collection.identities.items()}
    for id, count in sorted(counts.items(), key=lambda item: (-item[1].mentions, item[0])):
        entry, identity = entries[id]
        candidate = None if identity.in_kb else entry.suggestion
        own_ids = {id_of(as_proper_name(spelling, entry.type, ENGLISH)) for spelling in entry.spellings}
        yield (
            id if identity.in_kb else None,
            identity.name,
            count.mentions,
            count.by_name,
            *count.evidence.cells(document_ids),
            id,
            entry.type,
            count.discussed,
            (candidate or identity).score,
            candidate and candidate.id,
            "" if identity.in_kb else "|".join(sorted(own_ids - entries.keys())),
        )


def unknown_rows(collection: Collection, documents: Iterable[Document]) -> Iterator[tuple]:
    """The most often named first. One that the model has linked, however unsurely, is not unknown."""
    counts, document_ids = _counted(documents, Repeats(collection.originals))
    new = [(entry, own) for entry, own in collection.identities.items() if not (own.in_kb or entry.suggestion)]
    for entry, identity in sorted(new, key=lambda pair: (-pair[0].spellings.total(), pair[1].id)):
        cells = counts[identity.id].evidence.cells(document_ids)
        yield identity.id, identity.name, entry.type, "|".join(_aliases(entry)), None, entry.spellings.total(), *cells


def _aliases(entry: Referent) -> list[str]:
    spellings = [
        entry.name.spelling,
        *(spelling for spelling, _ in entry.spellings.most_common()),
        *sorted(entry.addresses),
    ]
    distinct: dict[str, str] = {}
    for spelling in spellings:
        distinct.setdefault(normalize(spelling), spelling)
    return list(distinct.values())[1:]


def _counted(documents: Iterable[Document], repeats: Repeats) -> tuple[dict[str, _Count], list[str]]:
    """Return the counts by identity, and the documents' ids."""
    counts, ids = defaultdict[str, _Count](_Count), list[str]()
    for number, document in enumerate(documents):
        ids.append(name_of(document, number + 1))
        layout = Layout(document)
        said = () if repeats.is_copy(document) else repeats.said_anew(layout)
        discussing = {id(mention) for mention in said if is_spoken_of(mention, layout.language)}
        for mention in document.mentions:
            if not mention.identity:
                continue
            count, is_name = counts[mention.identity.id], kind_of(mention, layout.language) == "name"
            count.mentions += 1
            count.by_name += is_name
            count.discussed += id(mention) in discussing
            count.evidence.note(number)
            if is_name and id(mention) in discussing and count.evidence.wants_example:
                count.evidence.add_example(excerpt(document.text, layout.sentence_around(mention), mention.start))
            elif not (count.first_sentence or count.evidence.examples):
                count.first_sentence = excerpt(document.text, layout.sentence_around(mention), mention.start)
    for count in counts.values():
        count.evidence.examples = count.evidence.examples or (count.first_sentence,)
    return counts, ids


def mentions_of(query: str, document: Document) -> list[Mention]:
    """Those of the entity or identity with that id or name, and of the chains that the text calls so."""
    key = normalize(query) or query
    labels = {chain.id: chain.label for chain in document.chains}

    def is_called(*names: str | None) -> bool:
        return any(name and normalize(name) == key for name in names)

    def has_it(mention: Mention) -> bool:
        own_id, own_name = (mention.identity.id, mention.identity.name) if mention.identity else (None, None)
        has_id = any(id and id.casefold() == query.casefold() for id in (mention.entity, own_id))
        return has_id or (not query.startswith(NEW) and is_called(mention.name, own_name))

    called = {m.chain for m in document.mentions if m.chain is not None and is_called(m.text, labels.get(m.chain))}
    return [mention for mention in document.mentions if has_it(mention) or mention.chain in called]
