"""Looking into a KB by hand."""

import os
import unicodedata
from collections import defaultdict
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
import pyarrow as pa
import regex

from joint.kb.embedding import Embedder, EntityTexts, embed
from joint.kb.entities import Entity
from joint.kb.folder import FORMAT_VERSION
from joint.kb.indexes.aliases import normalize
from joint.kb.store import NIL, EntityStore


def search(kb: EntityStore, embedder: Embedder, query: str, limit: int) -> list[Entity]:
    """Find by id, then by name or alias, then by the starts of a name's words, then by likeness."""
    query = query.encode(errors="replace").decode()
    vector = embed(embedder, EntityTexts([query], [query], embedder.vocabulary))
    nearest = kb.nearest(vector, limit)[0].tolist()
    begun = _starting_with(query, kb, limit)
    named = kb.lookup([normalize(query)], limit)[1]["row"].tolist()
    rows = [row for row in dict.fromkeys([kb.row(query), *named, *begun, *nearest]) if row != NIL]
    return [kb.entity(row) for row in rows[:limit]]


def _starting_with(query: str, kb: EntityStore, limit: int) -> list[int]:
    """Return the rows in whose names each word of the query starts a word, accents aside, the most popular first."""
    import pyarrow.compute as pc

    words = [word for word in map(normalize, regex.findall(r"[\p{L}\p{M}\p{N}]+", query[:100])) if word]
    table = pa.concat_tables(segment.table.select(["name", "popularity"]) for segment in (kb.base, kb.patch) if segment)
    table = table.append_column("row", pa.array(np.arange(len(table))))
    for word in words:
        letters = "".join(f"[{letter}{_accented().get(letter, '')}]\\pM*" for letter in word)
        table = table.filter(pc.match_substring_regex(table["name"], rf"(?i)(?:^|[^\pL\pN\pM]){letters}"))
    best = table.sort_by([("popularity", "descending")])["row"][: limit + len(kb.removed)].to_pylist() if words else []
    return [row for row in best if row not in kb.removed][:limit]


@cache
def _accented() -> dict[str, str]:
    """Return each letter's forms with accents. Matching those is far quicker than folding a large KB's names."""
    forms = defaultdict[str, str](str, o="ø", l="ł", d="đ")
    for letter in map(chr, (*range(0xC0, 0x500), *range(0x1E00, 0x2000))):
        if letter.isalpha():
            forms[unicodedata.normalize("NFD", letter)[0].lower()] += letter
    return forms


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
        "language": kb.manifest.language,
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
