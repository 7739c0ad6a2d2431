"""Keeping only the chains of some types."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import replace

from joint.document import Chain, Document, Mention, Quote
from joint.errors import check_choice, check_type
from joint.kb.entities import types_in


def checked_types(types: Collection[str], known: Iterable[str]) -> set[str]:
    """In lower case. A type that neither the KB nor the model has would silently keep nothing."""
    check_type(types, Collection, "`types`", "a list of types")
    wanted = {str(type).strip().lower() for type in ([types] if isinstance(types, str) else types)}
    choices = sorted({family for type in known for family in _families(type)})
    for type in sorted(wanted):
        check_choice(type, choices, "type")
    return wanted


def with_types(document: Document, wanted: set[str]) -> Document:
    chains = {chain.id: chain for chain in document.chains}
    kept = {c[0].chain for c in document.clusters() if wanted & _types_of(chains[c[0].chain or 0], c)}
    old_places = [place for place, mention in enumerate(document.mentions) if mention.chain in kept]
    new_place = {old: new for new, old in enumerate(old_places)}
    kept_chains = [chain for chain in document.chains if chain.id in kept]
    for link in (link for chain in kept_chains for link in chain.options()):
        link.found_by = [new_place[old] for old in link.found_by]
    for chain in kept_chains:
        chain.members = [member for member in chain.members if member in kept]
    spoken: list[Quote | Mention] = [*document.quotes, *document.mentions]
    for words in spoken:
        words.speaker = words.speaker if words.speaker in kept else None
    return replace(document, mentions=[document.mentions[place] for place in old_places], chains=kept_chains)


def _types_of(chain: Chain, mentions: list[Mention]) -> set[str]:
    commonest = Counter(mention.type for mention in mentions if mention.type).most_common(1)
    types = types_in(chain.attributes or {}) or [type for type, _ in commonest]
    return {family for type in types for family in _families(type)}


def _families(type: str) -> list[str]:
    """`loc.adm.town` is a `loc.adm` and a `loc` too."""
    parts = type.lower().split(".")
    return [".".join(parts[: depth + 1]) for depth in range(len(parts))]
