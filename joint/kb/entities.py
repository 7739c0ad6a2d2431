"""Entities, their JSON Lines source format, and the Arrow table that a built KB keeps them in."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pyarrow as pa

from joint.errors import JointError, located
from joint.files import read_json_lines
from joint.formats.fields import Fields

SCHEMA = pa.schema(
    {
        "id": pa.string(),
        "name": pa.string(),
        "description": pa.string(),
        "popularity": pa.float64(),
        "aliases": pa.list_(pa.string()),
        "alias_counts": pa.list_(pa.float64()),
        "redirects": pa.list_(pa.string()),
        "wikidata": pa.string(),
        "url": pa.string(),
    }
)


@dataclass
class Entity:
    id: str
    name: str
    description: str = ""
    popularity: float = 0
    aliases: list[str] = field(default_factory=list)
    alias_counts: list[float] = field(default_factory=list)
    redirects: list[str] = field(default_factory=list)
    wikidata: str | None = None
    url: str | None = None


def read_entities(paths: Iterable[str | Path]) -> Iterator[Entity]:
    seen: set[str] = set()
    for path in paths:
        for place, record in read_json_lines(path):
            with located(place):
                entity = _from_record(record)
                if entity.id in seen:
                    raise JointError(f"the id {entity.id!r} is used twice")
            seen.add(entity.id)
            yield entity


def _from_record(record: dict[str, Any]) -> Entity:
    fields = Fields(record, "an entity", SCHEMA.names)
    aliases = fields.optional("aliases", dict, list) or {}
    if isinstance(aliases, list):
        aliases = dict.fromkeys(fields.strings("aliases"), 0)
    entity = Entity(
        id=str(fields.required("id", str, int)).strip(),
        name=fields.required("name", str).strip(),
        description=fields.optional("description", str) or "",
        popularity=fields.optional("popularity", float, int) or 0,
        aliases=list(aliases),
        alias_counts=list(aliases.values()),
        redirects=fields.strings("redirects"),
        wikidata=fields.optional("wikidata", str),
        url=fields.optional("url", str),
    )
    if not entity.id or not entity.name:
        raise JointError("an entity's `id` and `name` cannot be empty")
    for count in (entity.popularity, *entity.alias_counts):
        if type(count) not in (int, float) or not 0 <= count < math.inf:
            raise JointError(f"popularity and alias counts must be numbers of 0 or more, not {count!r}")
    try:
        "".join((entity.id, entity.name, entity.description, *entity.aliases, *entity.redirects)).encode()
    except UnicodeEncodeError:
        raise JointError("the entity holds half of a surrogate pair, which is not text") from None
    return entity


def to_batch(entities: list[Entity]) -> pa.RecordBatch:
    return pa.RecordBatch.from_pylist([vars(entity) for entity in entities], schema=SCHEMA)


def read_table(path: Path) -> Iterator[Entity]:
    with pa.memory_map(str(path)) as source:
        for batch in pa.ipc.open_stream(source):
            yield from (Entity(**row) for row in batch.to_pylist())
