"""A KB cut down to its best-known entities and to bare facts, small enough to ship."""

import heapq
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

import regex

from joint.kb.entities import Entity
from joint.kb.indexes.aliases import normalize

_KEYWORDS = 18
_UNCOUNTED_ALIASES = 8
_TOO_COMMON = 0.07  # a word in this share of the descriptions says nothing
_WORD = regex.compile(r"\p{L}{3,}|\b\d{4}\b")


def best_known(entities: Iterable[Entity], count: int) -> list[Entity]:
    """Return the best-known entities in order of id, with keywords in place of their descriptions."""
    chosen = sorted(heapq.nlargest(count, entities, key=_fame), key=lambda entity: entity.id)
    uses = Counter(word for entity in chosen for word in _words(entity.description))
    common = {word for word, times in uses.items() if times > max(_TOO_COMMON * len(chosen), 10)}
    return [with_fewer_aliases(replace(entity, description=_keywords(entity, common))) for entity in chosen]


def _fame(entity: Entity) -> tuple[float, int]:
    return entity.popularity + sum(entity.alias_counts), len(entity.aliases) + len(entity.redirects)


def _words(text: str) -> list[str]:
    return list(dict.fromkeys(_WORD.findall(text.lower())))


def _keywords(entity: Entity, common: set[str]) -> str:
    """The first ones, which say what it is. They are sorted, so that no sentence is left."""
    said = set(_words(entity.name))
    telling = [word for word in _words(entity.description) if word not in common and word not in said]
    return " ".join(sorted(telling[:_KEYWORDS]))


def with_fewer_aliases(entity: Entity) -> Entity:
    if not entity.alias_counts:
        return entity
    counts = dict(zip(entity.aliases, entity.alias_counts, strict=True))
    kept = {alias: count for alias, count in counts.items() if count}
    known = set(map(normalize, [entity.name, *kept, *entity.redirects]))
    others = {normalize(alias): alias for alias in counts if normalize(alias) not in known}
    kept |= dict.fromkeys(sorted(others.values(), key=len)[:_UNCOUNTED_ALIASES], 0.0)
    return replace(entity, aliases=list(kept), alias_counts=list(kept.values()))
