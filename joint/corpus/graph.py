"""Who writes to whom, who mentions whom, and who appears with whom."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import combinations, groupby
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

import regex

from joint.corpus import evidence
from joint.corpus.collection import Collection
from joint.corpus.discussion import Repeats, is_spoken_of, words_of_message
from joint.corpus.evidence import Evidence, excerpt
from joint.document import Document, Identity, Mention, Span
from joint.formats.tables.mention_rows import name_of
from joint.text.layout import Layout, Speakers
from joint.text.parts import Message

if TYPE_CHECKING:
    import networkx as nx

WRITES_TO, MENTIONS, APPEARS_WITH = "writes_to", "mentions", "appears_with"
COLUMNS = {"source": str, "target": str, "relation": str, "count": int, "source_name": str, "target_name": str}
COLUMNS |= evidence.COLUMNS
_LONGEST_LIST = 30  # a sentence that names more is a roll call, whose pairs would swamp all others
_NOT_IN_XML = regex.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\p{Cs}\ufffe\uffff]")


class Occurrence(NamedTuple):
    source: Identity
    target: Identity
    relation: str
    example: str


@dataclass(slots=True)
class _Edge:
    count: int = 0
    evidence: Evidence = field(default_factory=Evidence)


def edge_rows(collection: Collection, documents: Iterable[Document]) -> Iterator[tuple]:
    """The commonest first. `documents` are the collection's, identified."""
    edges, document_ids = defaultdict[tuple[str, str, str], _Edge](_Edge), list[str]()
    repeats = Repeats(collection.originals)
    for number, document in enumerate(documents):
        document_ids.append(name_of(document, number + 1))
        for source, target, relation, example in occurrences(document, repeats):
            edge = edges[source.id, target.id, relation]
            edge.count += 1
            edge.evidence.note(number)
            edge.evidence.add_example(example)
    names = {identity.id: identity.name for identity in collection.identities.values()}
    for (source_id, target_id, relation), edge in sorted(edges.items(), key=lambda item: (-item[1].count, item[0])):
        ends = names[source_id], names[target_id]
        yield source_id, target_id, relation, edge.count, *ends, *edge.evidence.cells(document_ids)


def as_networkx(collection: Collection, documents: Iterable[Document]) -> "nx.MultiDiGraph":
    """Every identity is a node, and an edge's key is its relation. The texts are fit for XML."""
    import networkx as nx

    graph = nx.MultiDiGraph()
    for entry, own in collection.identities.items():
        graph.add_node(_for_xml(own.id), name=_for_xml(own.name), type=entry.type, in_kb=own.in_kb)
    for row in edge_rows(collection, documents):
        cells = {
            name: _for_xml(cell) if isinstance(cell, str) else cell for name, cell in zip(COLUMNS, row, strict=True)
        }
        source, target = cells.pop("source"), cells.pop("target")
        graph.add_edge(source, target, cells["relation"], **cells)
    return graph


def write_graphml(graph: "nx.MultiDiGraph", stream: BinaryIO) -> None:
    """An edge's key would be its id in the file, where ids must be unique."""
    import networkx as nx

    numbered = nx.MultiDiGraph()
    numbered.add_nodes_from(graph.nodes(data=True))
    numbered.add_edges_from((*ends, number, cells) for number, (*ends, cells) in enumerate(graph.edges(data=True)))
    nx.write_graphml(numbered, stream, named_key_ids=True)


def _for_xml(text: str) -> str:
    return _NOT_IN_XML.sub("\ufffd", text)


def occurrences(document: Document, repeats: Repeats) -> Iterator[Occurrence]:
    """Yield each time that an identified document relates two identities, unless it only repeats that."""
    if repeats.is_copy(document):
        return
    layout = Layout(document)
    for message in layout.messages:
        yield from _written_to(message, layout, repeats)
    speakers = Speakers(document)
    for sentence, group in groupby(repeats.said_anew(layout), layout.sentence_around):
        mentions = list(group)
        example = excerpt(document.text, sentence, mentions[0].start)
        for mention in mentions:
            speaker = speakers.of(mention) if is_spoken_of(mention, layout.language) else None
            if speaker and mention.identity and speaker.id != mention.identity.id:
                yield Occurrence(speaker, mention.identity, MENTIONS, example)
        present = _distinct(mentions)
        pairs = combinations(sorted(present, key=lambda own: own.id), 2) if len(present) <= _LONGEST_LIST else ()
        yield from (Occurrence(one, other, APPEARS_WITH, example) for one, other in pairs)


def _written_to(message: Message, layout: Layout, repeats: Repeats) -> Iterator[Occurrence]:
    def named_in(stretches: list[Span]) -> list[Identity]:
        return _distinct(mention for stretch in stretches for mention in layout.mentions_within(*stretch))

    senders, text = named_in(message.senders), layout.document.text
    opening = words_of_message(" ".join(line.text for line in message.body[:3]))
    subject = excerpt(text, message.subject, message.subject[0]) if message.subject else " ".join(opening)
    for recipient in named_in(message.recipients) if senders else ():
        key = senders[0].id, recipient.id, opening
        if recipient.id != senders[0].id and repeats.is_new_message(key, message.is_quoted):
            yield Occurrence(senders[0], recipient, WRITES_TO, subject)


def _distinct(mentions: Iterable[Mention]) -> list[Identity]:
    return list({mention.identity.id: mention.identity for mention in mentions if mention.identity}.values())
