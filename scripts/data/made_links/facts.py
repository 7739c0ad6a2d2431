"""What the KB says an entity is, and which entities share a short name."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import regex

from joint.kb.entities import Entity
from joint.kb.indexes.aliases import base_name, hash_key
from joint.lang.names import is_first_name
from joint.text.regions import Region, gazetteer

PERSON = "person"
_DEFINITION = regex.compile(
    r"""\ (?:is|was|are|were)\ (?:an?|the)\ (?P<phrase>.+?)
    (?=\ (?:in|of|from|who|that|which|by|for|with|on|at|to|as
              |located|based|situated|known|best|currently|\w{3,}ed\ (?:by|in|for|on|as|to))\b
      |[.;(]|$)(?P<rest>.*)""",
    regex.VERBOSE,
)
_QUALIFIER = regex.compile(r"\((?:[^()]* )?(\p{Ll}+)\)$")
_CONJUNCTION = regex.compile(r",? and |, | or ")
_RELATED = regex.compile(r"\b(by|of|in|from|for|on) (?:the )?(?:\p{Ll}+ ){0,2}(\p{Lu}[\w'-]+(?: \p{Lu}[\w'-]+){0,2})")
_SHORT_NAME = regex.compile(r"\p{Lu}\p{Ll}{2,}(?: \p{Lu}\p{Ll}+)?")
_LEAST_AS_A_HEAD = 15  # times
_HELD_OUT = 10  # one entity in so many


@dataclass
class Bearer:
    """An entity that a text could describe."""

    entity: Entity
    phrases: list[list[str]]  # what it is, each ending in a noun: ["American", "jazz", "trumpeter"]
    related: list[tuple[str, str]]  # ("by", "Ida Berg")
    regions: list[Region]
    sort: str = ""  # PERSON, or its first noun

    @cached_property
    def words(self) -> set[str]:
        """Return all that the KB says of it, in lower case."""
        return set(regex.findall(r"\w+", f"{self.entity.name} {self.entity.description}".lower()))

    @property
    def is_held_out(self) -> bool:
        return hash_key(self.entity.id) % _HELD_OUT == 0


def read_bearers(entities: Iterable[Entity]) -> dict[str, Bearer]:
    return with_sorts([_bearer(entity) for entity in entities])


def with_sorts(bearers: list[Bearer]) -> dict[str, Bearer]:
    """Return them by id. A noun is a word that often ends a definition."""
    as_head = Counter(b.phrases[-1][-1] for b in bearers if b.phrases)
    as_modifier = Counter(word for b in bearers for phrase in b.phrases for word in phrase[:-1])
    least = min(_LEAST_AS_A_HEAD, len(bearers) // 100)  # a dump's sample has no word so often
    nouns = {word for word, count in as_head.items() if count >= max(least, as_modifier[word] / 12)}
    nouns = {word for word in nouns if word.isalpha() and word.islower() and not word.endswith("ed")}
    of_people = Counter[str]()
    for bearer in bearers:
        bearer.phrases = [phrase for phrase in bearer.phrases if phrase[-1] in nouns]
        if bearer.phrases:
            of_people[bearer.phrases[0][-1]] += 3 if is_first_name(bearer.entity.name.split()[0].lower()) else -1
    for bearer in bearers:
        if bearer.phrases:
            noun = bearer.phrases[0][-1]
            bearer.sort = PERSON if of_people[noun] > 0 else noun
    return {bearer.entity.id: bearer for bearer in bearers}


def _bearer(entity: Entity) -> Bearer:
    definition, qualifier = _DEFINITION.search(entity.description), _QUALIFIER.search(entity.name)
    phrases = [part.split() for part in _CONJUNCTION.split(definition["phrase"])] if definition else []
    phrases = [phrase for phrase in phrases if phrase] or ([[qualifier[1]]] if qualifier else [])
    related = _RELATED.findall(definition["rest"]) if definition else []
    said = f"{entity.name.removeprefix(base_name(entity.name))} {definition[0] if definition else ''}"
    regions = sorted(gazetteer().among(regex.findall(r"\w+", said)), key=lambda region: region.name)
    return Bearer(entity, phrases, related, regions)


def by_short_name(bearers: Iterable[Bearer]) -> dict[str, list[tuple[Bearer, float]]]:
    """Return the bearers of each surname, name and counted alias, with their weights. The likeliest comes first."""
    found = defaultdict[str, list[tuple[Bearer, float]]](list)
    for bearer in bearers:
        entity, name = bearer.entity, base_name(bearer.entity.name)
        counts = {alias: count for alias, count in zip(entity.aliases, entity.alias_counts, strict=False) if count}
        counts[name] = counts.get(name, 0) + (1.5 if name == entity.name else 0.2)
        if bearer.sort == PERSON:
            counts.setdefault(name.split()[-1], 0.1)
        for short, count in counts.items():
            if _SHORT_NAME.fullmatch(short) and short in name:
                found[short].append((bearer, count + entity.popularity / 20))
    return {name: sorted(own, key=lambda pair: -pair[1]) for name, own in found.items()}
