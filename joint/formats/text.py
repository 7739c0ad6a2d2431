"""Texts with no annotation: a file, or a table with a column of them."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from joint.document import Document
from joint.errors import JointError, located
from joint.files import display_name, open_text
from joint.formats import jsonl
from joint.formats.fields import Fields
from joint.formats.tables import read_csv, read_parquet, renamed


def read(path: str | Path) -> Iterator[Document]:
    with open_text(path) as stream:
        text = stream.read()
    if "\0" in text:
        raise JointError(f"{display_name(path)}: not UTF-8 text (it holds NUL bytes); save it as UTF-8")
    yield Document(text, id=str(path))


def read_table(path: str | Path, format: str, columns: Mapping[str, str]) -> Iterator[Document]:
    """A document a row. The other columns pass through, and one that is named like a field of ours is renamed."""
    read_rows = read_parquet if format == "parquet" else read_csv
    for place, row in read_rows(path, list({"text": "text", **columns}.values())):
        with located(place):
            fields = Fields(renamed(row, columns), "a row", ("id", "text"))
            id, text = fields.values.get("id"), fields.optional("text", str) or ""
        # A column that `columns` displaced, such as the user's own `id`, is kept too.
        displaced = {
            k: v for k, v in row.items() if k.lower() in columns and k.lower() not in map(str.lower, columns.values())
        }
        others = fields.extra | displaced
        extra = {f"input_{key}" if key.lower() in jsonl.FIELDS else key: value for key, value in others.items()}
        yield Document(text, id if id is None or type(id) is int else str(id), extra=extra)
