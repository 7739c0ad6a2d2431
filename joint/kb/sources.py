"""The files and datasets that entities come from."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

from joint.document import Document
from joint.errors import JointError, located
from joint.files import STDIN, extension, first_lines, read_json_lines
from joint.formats.tables import Rows, fold, read_csv, read_parquet, renamed
from joint.kb.entities import SCHEMA, Entity, from_record
from joint.kb.importers import articles, wikidata


@dataclass
class SourceOptions:
    format: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    url_prefix: str | None = None
    language: str = "en"
    types: frozenset[str] = frozenset()
    on_article: Callable[[Document], object] | None = None


def read_entities(sources: Iterable[str | Path], options: SourceOptions | None = None) -> Iterator[Entity]:
    options = options or SourceOptions()
    seen: set[str] = set()
    for place, record in _records(list(map(str, sources)), options):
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
    dumps = [source for source in sources if formats[source] == "wikipedia"]
    if options.on_article and not dumps:
        raise JointError("--documents needs Wikipedia's XML dump; no other source has links")
    if options.types and "wikidata" not in formats.values():
        raise JointError("--type filters Wikidata's JSON dump, and no source is one")
    needed = list({"id": "id", "name": "name", **options.columns}.values())
    for source in sources:
        match formats[source]:
            case "wikipedia":
                pass
            case "wikidata":
                yield from wikidata.read(source, options.language, options.types)
            case "articles":
                yield from articles.read(source)
            case "jsonl":
                yield from _mapped(read_json_lines(source), options)
            case "parquet":
                yield from _mapped(read_parquet(source, needed), options)
            case _:
                yield from _mapped(read_csv(source, needed, [options.columns.get("popularity", "popularity")]), options)
    if dumps:  # together, since links and redirects cross the parts of a dump
        from joint.kb.importers import wikipedia

        yield from wikipedia.read(dumps, options.on_article)


def _mapped(rows: Rows, options: SourceOptions) -> Rows:
    unseen = {fold(column): column for column in options.columns.values()}
    for number, (place, row) in enumerate(rows):
        record = renamed(row, options.columns)
        if number == 0 and (unused := [key for key in record if key.strip().lower() not in SCHEMA.names]):
            print(f"{place}: not used: {', '.join(unused)}. Map a column with --column FIELD=COLUMN.", file=sys.stderr)
        for key in row if unseen else ():
            unseen.pop(fold(key), None)
        yield place, record
    if unseen:
        raise JointError(f"--column names {min(unseen.values())!r}, which no entity of the source has")


def _format_of(source: str, is_mapped: bool) -> str:
    suffix = extension(source)
    if source.startswith(articles.HUB) or Path(source).is_dir():
        return "articles"
    if suffix == ".parquet":
        return "articles" if not is_mapped and articles.has_layout(source) else "parquet"
    if suffix.startswith(".xml"):  # the parts of a dump end as in `.xml-p1p41242`
        return "wikipedia"
    if suffix in (".json", ".jsonl", ".ndjson"):
        return "wikidata" if not is_mapped and wikidata.has_layout(first_lines(source, 2)) else "jsonl"
    return "jsonl" if source == STDIN else "csv"
