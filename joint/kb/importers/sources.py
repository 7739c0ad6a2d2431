"""The files, datasets and records that entities come from."""

import json
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np

from joint.errors import JointError, check_type, located
from joint.files import STDIN, extension, first_lines, read_json_lines
from joint.formats.documents.unreadable import refuse_by_name
from joint.formats.tables import xlsx
from joint.formats.tables.rows import HOW_TO_MAP, Rows, fold, is_data_frame, read_csv, read_parquet, renamed
from joint.kb.bundled import BUNDLED, is_bundled
from joint.kb.entities import SCHEMA, Entity, from_record
from joint.kb.importers import articles, wikidata
from joint.kb.importers.name_lists import with_alias_lists
from joint.kb.importers.options import SourceOptions
from joint.paths import TRANSLATIONS, WIKIPEDIA_KB

_WIKIPEDIA = "https://en.wikipedia.org/wiki/"


def read_entities(sources: Iterable[str | Path], options: SourceOptions | None = None) -> Iterator[Entity]:
    options = options or SourceOptions()
    files = [str(BUNDLED[str(source)] if is_bundled(source) else source) for source in sources]
    return _entities(_records(files, options), options)


def entities_from(records: Iterable[Any], options: SourceOptions) -> Iterator[Entity]:
    """Read entities from dictionaries, Entities or the rows of a pandas DataFrame."""
    if options.on_article or options.types or options.format:
        raise JointError("`documents`, `types` and `format` are for files, not for records")
    if is_data_frame(records):
        records = _frame_records(records)
    rows = ((f"record {number}", _as_row(record, number)) for number, record in enumerate(records, 1))
    return _entities(_mapped(rows, options), options)


def _frame_records(frame: Any) -> list[dict[str, Any]]:
    if any(name and name not in frame.columns for name in frame.index.names):  # as after `set_index("id")`
        frame = frame.reset_index()
    if not frame.columns.is_unique:
        raise JointError(f"two columns are called {frame.columns[frame.columns.duplicated()][0]!r}")
    return json.loads(frame.to_json(orient="records", date_format="iso", default_handler=str))  # pandas' types go


def _as_row(record: Any, number: int) -> dict[str, Any]:
    if isinstance(record, Entity):
        return record.to_dict()
    check_type(record, Mapping, f"record {number}", "a dictionary with an `id` and a `name`")
    return {str(key): _plain(value) for key, value in record.items()}


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, tuple | set):
        return list(value)
    return None if type(value).__name__ == "NAType" else value  # pandas' empty cell


def _entities(rows: Rows, options: SourceOptions) -> Iterator[Entity]:
    seen: set[str] = set()
    for place, record in rows:
        with located(place):
            entity = from_record(record)
            if entity.id in seen:
                raise JointError(f"the id {entity.id!r} is used twice")
        seen.add(entity.id)
        if options.url_prefix and not entity.url:
            entity.url = options.url_prefix + quote(entity.id, safe=articles.URL_SAFE)
        yield entity


def _records(sources: list[str], options: SourceOptions) -> Rows:
    formats = {source: options.format or _format_of(source, bool(options.columns)) for source in sources}
    formats |= {str(file): "bundled" for file in BUNDLED.values() if str(file) in formats}
    dumps = [source for source in sources if formats[source] == "wikipedia"]
    if options.on_article and not dumps:
        raise JointError("--documents needs Wikipedia's XML dump; no other source has links")
    if options.types and "wikidata" not in formats.values():
        raise JointError("--type filters Wikidata's JSON dump, and no source is one")
    needed = list({"id": "id", "name": "name", **options.columns}.values())
    numbers = [options.columns.get("popularity", "popularity")]
    for source in sources:
        match formats[source]:
            case "wikipedia":
                pass
            case "bundled" if Path(source) in TRANSLATIONS.values():
                yield from _translated(source)
            case "bundled":
                yield from _bundled(source)
            case "wikidata":
                yield from wikidata.read(source, options.language, options.types)
            case "articles":
                yield from articles.read(source)
            case "jsonl":
                yield from _mapped(read_json_lines(source), options)
            case "parquet":
                yield from _mapped(read_parquet(source, needed), options)
            case "xlsx":
                yield from _mapped(xlsx.read_rows(source, needed, numbers), options)
            case _:
                yield from _mapped(read_csv(source, needed, numbers), options)
    if dumps:  # together, since links and redirects cross the parts of a dump
        from joint.kb.importers import wikipedia

        yield from wikipedia.read(dumps, options)


def _bundled(source: str) -> Rows:
    """Wikipedia's URLs follow from the ids, so the file leaves them out."""
    for place, record in read_json_lines(source):
        if source == str(WIKIPEDIA_KB):
            record["url"] = _WIKIPEDIA + quote(record["id"], safe=articles.URL_SAFE)
        yield place, record


def _translated(names: str) -> Rows:
    """Yield the default KB with another language's names and keywords. Its texts may use the English names too."""
    glossary, *named = (record for _, record in read_json_lines(names))
    translations = {record["id"]: record for record in named}
    for place, record in _bundled(str(WIKIPEDIA_KB)):
        # The translated ones come first, since the model reads only so many.
        keywords = sorted(record.get("description", "").split(), key=lambda word: word not in glossary)
        record["description"] = " ".join(dict.fromkeys(glossary.get(word, word) for word in keywords))
        if own := translations.get(record["id"]):
            aliases = {record["name"]: 0, **record.get("aliases", {})}
            for alias, count in own.get("aliases", {}).items():
                aliases[alias] = aliases.get(alias, 0) + count
            record |= {"name": own.get("name", record["name"]), "aliases": aliases}
        yield place, record


def _mapped(rows: Rows, options: SourceOptions) -> Rows:
    return with_alias_lists(_renamed(rows, options), options.alias_separator)


def _renamed(rows: Rows, options: SourceOptions) -> Rows:
    unseen = {fold(column): column for column in options.columns.values()}
    for number, (place, row) in enumerate(rows):
        record = renamed(row, options.columns)
        if number == 0 and (unused := [key for key in record if key.strip().lower() not in SCHEMA.names]):
            print(
                f"{place}: kept as attributes, which do not affect links: {', '.join(unused)}.",
                f"Map a column with {HOW_TO_MAP}.",
                file=sys.stderr,
            )
        for key in row if unseen else ():
            unseen.pop(fold(key), None)
        yield place, record
    if unseen:
        raise JointError(f"--column names {min(unseen.values())!r}, which no entity of the source has")


def _format_of(source: str, is_mapped: bool) -> str:
    suffix = extension(source)
    if source.startswith(articles.HUB) or Path(source).is_dir():
        return "articles"
    refuse_by_name(source)
    if suffix in (".xlsx", ".xlsm"):
        return "xlsx"
    if suffix == ".parquet":
        return "articles" if not is_mapped and articles.has_layout(source) else "parquet"
    if suffix.startswith(".xml"):  # the parts of a dump end as in `.xml-p1p41242`
        return "wikipedia"
    if suffix in (".json", ".jsonl", ".ndjson"):
        return "wikidata" if not is_mapped and wikidata.has_layout(first_lines(source, 2)) else "jsonl"
    return "jsonl" if source == STDIN else "csv"
