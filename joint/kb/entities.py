"""Entities, the records that they are read from, and the Arrow table that a built KB keeps them in."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from typing import Any

import pyarrow as pa

from joint.document import Candidate
from joint.errors import JointError
from joint.formats.fields import Fields
from joint.kb.importers.name_lists import names_in

_LARGEST_COUNT = 1e30  # sums of counts are kept in 32 bits
_OF_UNKNOWN_NAMES = {"mentions", "documents", "document_ids", "examples"}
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
        "attributes": pa.string(),  # a JSON object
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
    """One for each alias; or none, if the aliases are synonyms."""
    redirects: list[str] = field(default_factory=list)
    wikidata: str | None = None
    url: str | None = None
    attributes: dict[str, Any] = field(default_factory=dict)
    """The source's other columns."""

    def as_link(self) -> Candidate:
        """A sure one."""
        named = {"name": self.name, "url": self.url, "wikidata": self.wikidata}
        return Candidate(self.id, 1.0, **named, attributes=self.attributes or None)  # type: ignore[arg-type]

    def to_dict(self) -> dict[str, Any]:
        """Return the entity as a source's record, so that it can be edited and added back."""
        record = asdict(self)
        if counts := record.pop("alias_counts"):
            record["aliases"] = dict(zip(self.aliases, counts, strict=True))
        if not self.attributes:
            del record["attributes"]
        return record


def from_record(record: dict[str, Any]) -> Entity:
    """From a JSON object or a table's row, where everything may be text. NaN is an empty cell."""
    fields = Fields({key: value for key, value in record.items() if value == value}, "an entity", SCHEMA.names)
    aliases = _names(fields, "aliases")
    entity = Entity(
        id=_text(fields.required("id", str, int)),
        name=" ".join(str(fields.required("name", str, int)).split()),
        description=_text(fields.optional("description", str)),
        popularity=_count(fields.values.get("popularity")),
        aliases=list(aliases),
        alias_counts=list(map(_count, aliases.values())) if isinstance(fields.values.get("aliases"), dict) else [],
        redirects=list(_names(fields, "redirects")),
        wikidata=_text(fields.optional("wikidata", str)) or None,
        url=_text(fields.optional("url", str)) or None,
        attributes=_attributes(fields),
    )
    if not entity.id or not entity.name:
        raise JointError("an entity's `id` and `name` cannot be empty")
    texts = entity.id, entity.name, entity.description, entity.wikidata or "", entity.url or ""
    try:
        "".join((*texts, *entity.aliases, *entity.redirects)).encode()
    except UnicodeEncodeError:
        raise JointError("the entity holds half of a surrogate pair, which is not text") from None
    return entity


def _text(value: str | int | None) -> str:
    return "" if value is None else str(value).strip()


def _names(fields: Fields, name: str) -> dict[str, Any]:
    """Names with their counts, from a mapping, a list or a table's cell."""
    names = fields.optional(name, list, dict, str) or {}
    if isinstance(names, str):
        names = fields.values[name] = names_in(names)
    if not isinstance(names, dict):
        names = dict.fromkeys(fields.strings(name), 0)
    # Parquet gives a mapping every row's keys, with null for those of the other rows.
    return {key.strip(): count for key, count in names.items() if key.strip() and count is not None}


def _attributes(fields: Fields) -> dict[str, Any]:
    stated = fields.values.get("attributes")
    columns = (stated if isinstance(stated, dict) else {"attributes": stated}) | fields.extra
    if columns.keys() >= _OF_UNKNOWN_NAMES:  # their evidence is for the person who accepts them, and not for each link
        del columns["document_ids"], columns["examples"]
    cells = {str(name).strip(): value.strip() if isinstance(value, str) else value for name, value in columns.items()}
    return {name: value for name, value in cells.items() if name and value not in (None, "")}


def _count(value: Any) -> float:
    with suppress(TypeError, ValueError, OverflowError):
        if 0 <= (number := float(_text(value) or 0)) <= _LARGEST_COUNT:
            return number
    raise JointError(f"popularity and alias counts must be numbers of 0 or more, such as 1200 or 0.5, not {value!r}")


def to_batch(entities: list[Entity]) -> pa.RecordBatch:
    rows = [vars(entity) | {"attributes": _as_json(entity.attributes)} for entity in entities]
    return pa.RecordBatch.from_pylist(rows, schema=SCHEMA)


def _as_json(attributes: dict[str, Any]) -> str | None:
    return json.dumps(attributes, default=str) if attributes else None


def from_row(row: dict[str, Any]) -> Entity:
    return Entity(**row | {"attributes": json.loads(row["attributes"] or "{}")})


def types_in(attributes: dict[str, Any]) -> list[str]:
    """What an entity's `type` column holds: one type, a list, or several with `|` between them."""
    cell: Any = next((value for name, value in attributes.items() if name.lower() == "type"), [])
    return [str(type).strip() for type in (cell if isinstance(cell, list) else str(cell).split("|"))]
