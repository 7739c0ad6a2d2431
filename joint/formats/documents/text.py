"""Texts with no annotation: a file, or a table with a column of them."""

from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from joint.document import MAX_CHARACTERS, Document
from joint.errors import JointError, OnError, located
from joint.files import display_name, open_text, start_of
from joint.formats import jsonl
from joint.formats.documents.unreadable import refuse_by_start
from joint.formats.fields import Fields
from joint.formats.tables import xlsx
from joint.formats.tables.rows import aside, displaced, read_csv, read_parquet, renamed

_OF_MENTIONS = {"document", "start", "end", "kind", "chain", "entity", "sentence", "confirmed"}


def read(path: str | Path) -> Iterator[Document]:
    with open_text(path) as stream:
        refuse_by_start(start_of(stream), path)
        text = stream.read(MAX_CHARACTERS + 1)  # enough for Document to refuse it
    if "\0" in text:
        raise JointError(f"{display_name(path)}: not UTF-8 text (it holds NUL bytes); save it as UTF-8")
    with located(display_name(path)):
        yield Document(text, id=str(path))


def read_workbook(path: str | Path) -> Iterator[Document]:
    yield Document(xlsx.text_of(path), id=str(path))


def read_table(path: str | Path, format: str, columns: Mapping[str, str], on_error: OnError) -> Iterator[Document]:
    """A document a row."""
    needed = list({"text": "text", **columns}.values())
    read_rows = {"csv": partial(read_csv, on_error=on_error), "xlsx": xlsx.read_rows, "parquet": read_parquet}[format]
    for place, row in read_rows(path, needed):  # type: ignore[operator]
        if not columns and row.keys() >= _OF_MENTIONS:
            raise JointError(f"{path}: is a table of mentions, not of documents; use the JSON Lines that it came from")
        with located(place, on_error):
            yield _document(row, columns)


def _document(row: dict[str, Any], columns: Mapping[str, str]) -> Document:
    """The other columns pass through, and one that is named like a field of ours is renamed."""
    fields = Fields(renamed(row, columns), "a row", ("id", "text"))
    id, text = fields.values.get("id"), fields.optional("text", str) or ""
    others = fields.extra | displaced(row, columns)
    extra = {aside(key, others) if key.lower() in jsonl.FIELDS else key: value for key, value in others.items()}
    return Document(text, id if id is None or type(id) is int else str(id), extra=extra)
