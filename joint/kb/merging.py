"""Making one entity of several."""

from collections import ChainMap, Counter
from dataclasses import replace

from joint.kb.entities import Entity


def merged(kept: Entity, others: list[Entity]) -> Entity:
    """Return `kept` with the others' names as aliases and their ids as redirects. They fill in its empty fields."""
    every, counts = [kept, *others], Counter[str]()
    for entity in every:
        counts.update(dict(zip(entity.aliases, entity.alias_counts or [0] * len(entity.aliases), strict=True)))  # type: ignore[list-item]
        if entity.name != kept.name:
            counts[entity.name] += 0
    redirects = [*kept.redirects, *(id for other in others for id in (other.id, *other.redirects))]
    attributes = dict(ChainMap(*(entity.attributes for entity in every)))
    are_counted = any(entity.alias_counts for entity in every)
    return replace(
        kept,
        description=next(filter(None, (entity.description for entity in every)), ""),
        popularity=sum(entity.popularity for entity in every),
        aliases=list(counts),
        alias_counts=list(counts.values()) if are_counted else [],
        redirects=list(dict.fromkeys(redirects)),
        wikidata=next(filter(None, (entity.wikidata for entity in every)), None),
        url=next(filter(None, (entity.url for entity in every)), None),
        attributes=attributes,
    )
