"""Mentions as the values of `Entity=`."""

from collections.abc import Callable
from statistics import mode

from joint.document import Document, Mention
from joint.formats.corpora.conllu.notation import OWN_TYPE, escape_field
from joint.formats.corpora.grid import brackets

FIELDS = "eid-etype-head-other-identity"

Place = tuple[int, int, int]
"""The rows of a mention's first word, its last and its head."""


def entity_values(document: Document, number: int, place_of: Callable[[Mention], Place]) -> dict[int, str]:
    """By row. `number` is the document's, since ids are unique in a file."""
    clusters = document.clusters()
    types = [mode([mention.type for mention in cluster if mention.type] or [""]) or None for cluster in clusters]

    def eid(chain: int) -> str:
        return f"d{number}.e{chain + 1}"

    def fields(mention: Mention, chain: int, first: int, last: int) -> str:
        """CorefUD allows a chain only one type."""
        type, head = types[chain], place_of(mention)[2]
        other = "" if mention.type == type else f"{OWN_TYPE}:{escape_field(mention.type)}"
        position = head - first + 1 if first <= head <= last else 1
        values = eid(chain), escape_field(type), str(position), other, escape_field(mention.entity)
        return "-".join(values).rstrip("-")

    spans = [(*place_of(m)[:2], chain, m) for chain, cluster in enumerate(clusters) for m in cluster]
    return {row: "".join(parts) for row, parts in brackets(spans, fields, eid).items()}
