"""Entities and resolved text for chunks that another library has made. Each document is linked whole."""

import warnings
from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any

from joint.document import Document
from joint.inference.identities import identified
from joint.rewrite.chunks import ChunkDescriber
from joint.rewrite.stitching import stitched

if TYPE_CHECKING:
    from joint.inference.linker import Linker

FIELDS = ("resolved", "entities", "names", "scores", "new_ids", "new_names", "speakers")


def describe_chunks(
    linker: "Linker", texts: Sequence[str], sources: Sequence[Hashable | None], min_score: float
) -> list[dict[str, Any]]:
    """Return the metadata for each chunk. Those with one source are one document's, in order."""
    if sum(source is None for source in sources) > 1:
        warnings.warn("some chunks do not say which document they are from, so each is linked alone", stacklevel=3)
    places = defaultdict[Hashable, list[int]](list)
    for place, source in enumerate(sources):
        places[object() if source is None else source].append(place)
    wholes = [stitched([texts[place] for place in own]) for own in places.values()]
    linked = identified(linker([Document(text) for text, _ in wholes]), min_score)

    metadata = {}
    for own, (_, spans), document in zip(places.values(), wholes, linked, strict=True):
        revision = document.resolved()
        chunks = map(ChunkDescriber(document, revision, min_score), spans)
        for place, chunk in zip(own, chunks, strict=True):
            metadata[place] = {name: getattr(chunk, name) for name in FIELDS}
    return [metadata[place] for place in range(len(texts))]


def storable(metadata: dict[str, Any], separator: str | None) -> dict[str, Any]:
    """Join the lists, for a vector store that takes none."""
    if separator is None:
        return metadata
    return {
        name: separator.join(map(str, value)) if isinstance(value, list) else value for name, value in metadata.items()
    }
