"""Checking a document against a taxonomy."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from joint.document import Document, Layer, Mention
from joint.formats.taxonomy import BUNDLED, Taxonomy, load_taxonomy
from joint.text.nesting import walk

TAXONOMY = "taxonomy"
"""The field of a document that names its bundled taxonomy."""
_SHOWN = 3


@dataclass
class Fault:
    problem: str
    item: Mention

    def __str__(self) -> str:
        return f"{self.problem}: <{self.item.type or self.item.intended}> {self.item.text[:60]!r}"


def validate(document: Document, taxonomy: Taxonomy) -> list[Fault]:
    items, entities = [*document.mentions, *document.components], len(document.mentions)
    faults, holders = [], set[int]()
    for index, around, crossed in walk([item.span for item in items]):
        item, parents = items[index], [items[other] for other in around if other < entities]
        holders.update(around)
        if crossed:
            faults.append(Fault("crossing spans", item))
        if index < entities:
            if {item.type, item.intended} - {None, *taxonomy.types}:
                faults.append(Fault("unknown tag", item))
        elif not taxonomy.is_component(item.type or ""):
            faults.append(Fault("unknown tag", item))
        elif not parents:
            faults.append(Fault("component outside an entity", item))
        elif not _may_hold(parents, item, taxonomy):
            faults.append(Fault("component under the wrong type", item))
    if taxonomy.needs_components:
        faults += [Fault("entity with no component", items[i]) for i in range(entities) if i not in holders]
    return sorted(faults, key=lambda fault: fault.item.start)


def _may_hold(parents: list[Mention], component: Mention, taxonomy: Taxonomy) -> bool:
    """An entity on the component's own span may lie inside it, and then the next one out is the parent."""
    options = parents[-2:] if parents[-1].span == component.span else parents[-1:]
    return any(taxonomy.allows(type, component.type or "") for m in options for type in (m.type, m.intended) if type)


def warn_of_faults(documents: Iterable[Document], file: str, taxonomy: str | None = None) -> Iterator[Document]:
    """Pass documents on, and say on standard error what is wrong with those that name a taxonomy."""
    counts = Counter[str]()
    for document in documents:
        name = taxonomy or next((name for name in BUNDLED if name == document.extra.get(TAXONOMY)), None)
        if name and Layer.STRUCTURE in document.layers:
            for fault in validate(document, load_taxonomy(name)):
                counts[fault.problem] += 1
                if counts[fault.problem] <= _SHOWN:
                    where = file if document.id == file else f"{file}: document {document.id}"
                    print(f"Warning: {where}: {fault}", file=sys.stderr)
        yield document
    for problem, count in counts.items():
        if count > _SHOWN:
            print(f"Warning: {file}: {problem}: {count - _SHOWN:,} more", file=sys.stderr)
