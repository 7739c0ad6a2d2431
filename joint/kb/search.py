"""Looking into a KB by hand."""

import os
from contextlib import suppress
from pathlib import Path

import numpy as np
import pyarrow as pa

from joint.kb.aliases import normalize
from joint.kb.embedding import Embedder, EntityTexts, embed
from joint.kb.entities import Entity
from joint.kb.folder import FORMAT_VERSION
from joint.kb.store import NIL, EntityStore


def search(kb: EntityStore, embedder: Embedder, query: str, limit: int) -> list[Entity]:
    """The entity with that id, then those with that name or alias, then the nearest by name and description."""
    query = query.encode(errors="replace").decode()
    vector = embed(embedder, EntityTexts([query], [query], embedder.vocabulary))
    nearest = kb.nearest(vector, limit)[0].tolist()
    named = kb.lookup([normalize(query)], limit)[1]["row"].tolist()
    rows = [row for row in dict.fromkeys([kb.row(query), *named, *nearest]) if row != NIL]
    return [kb.entity(row) for row in rows[:limit]]


def summarize(kb: EntityStore) -> dict[str, int | str]:
    import pyarrow.compute as pc

    table = pa.concat_tables(segment.table for segment in (kb.base, kb.patch) if segment)
    has = {
        "a_description": pc.binary_length(table["description"]),
        "aliases": pc.list_value_length(table["aliases"]),
        "a_popularity": table["popularity"],
        "a_url": pc.is_valid(table["url"]),
        "a_wikidata_id": pc.is_valid(table["wikidata"]),
    }
    return {
        "entities": len(kb),
        **{f"with_{name}": int(np.count_nonzero(np.delete(values, list(kb.removed)))) for name, values in has.items()},
        "added_or_updated_since_the_build": len(kb.patch or ()),
        "link": kb.link,
        "index": kb.base.index.kind,
        "encoder_fingerprint": kb.manifest.space,
        "format_version": FORMAT_VERSION,
        "bytes": _size_on_disk(kb.folder),
    }


def _size_on_disk(folder: Path) -> int:
    size = 0
    for subfolder, _, files in os.walk(folder):
        with suppress(FileNotFoundError):  # an update has just removed it
            size += sum(Path(subfolder, file).stat().st_size for file in files)
    return size
