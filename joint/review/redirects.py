"""Following a KB's redirects, so that a review outlasts the merger of two entities."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from joint.document import Candidate, Chain, Document, Mention, link_of
from joint.kb.entities import Entity

Link = TypeVar("Link", Mention, Chain, Candidate)


def with_current_ids(document: Document, entity_of: Callable[[str], Entity | None]) -> Document:
    """Return the document with each redirect's entity in its place. A confirmed mention notes the id that it had."""
    links = [*document.mentions, *(option for chain in document.chains for option in chain.options())]
    found = {id: entity_of(id) for id in {link.entity for link in links} if id}
    moved = {id: entity for id, entity in found.items() if entity and entity.id != id}
    if not moved:
        return document

    def current(link: Link) -> Link:
        if not (entity := moved.get(link.entity or "")):
            return link
        fields = link_of(entity.as_link())
        fields["score"] = link.score
        return replace(link, **fields)

    mentions = [
        replace(current(m), redirected_from=m.entity) if m.confirmed and m.entity in moved else current(m)
        for m in document.mentions
    ]
    chains = [replace(current(chain), candidates=list(map(current, chain.candidates))) for chain in document.chains]
    for chain in chains:
        chain.candidates = [candidate for candidate in chain.candidates if candidate.entity != chain.entity]
    return replace(document, mentions=mentions, chains=chains)
