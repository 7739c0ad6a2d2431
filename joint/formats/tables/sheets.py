"""Writing rows as CSV, TSV, Parquet or a data frame."""

import csv
import re
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import TYPE_CHECKING, Any, TextIO

from joint.errors import JointError

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

Columns = Mapping[str, type]
SHEETS = ("csv", "tsv", "parquet")
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
_BATCH = 10_000


def write_rows(rows: Iterable[tuple], columns: Columns, format: str, stream: TextIO) -> None:
    if format == "parquet":
        _write_parquet(rows, columns, stream)
        return
    # Quoted, or a spreadsheet that splits at semicolons could start a formula within a cell.
    writer = csv.writer(stream, delimiter="\t" if format == "tsv" else ",", quoting=csv.QUOTE_NONNUMERIC)
    stream.write(writer.dialect.delimiter.join(columns) + writer.dialect.lineterminator)
    writer.writerows(map(_cell, row) for row in rows)


def _cell(value: Any) -> Any:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    return "'" * bool(_FORMULA.match(value)) + _encodable(value) if isinstance(value, str) else value


def _encodable(text: str) -> str:
    return text if text.isascii() else text.encode(errors="replace").decode()  # half of a surrogate pair is not


def _write_parquet(rows: Iterable[tuple], columns: Columns, stream: TextIO) -> None:
    from pyarrow.parquet import ParquetWriter

    if stream.isatty():
        raise JointError("Parquet needs a file to write to; give one with -o")
    remaining = iter(rows)
    with ParquetWriter(stream.buffer, _as_table([], columns).schema) as writer:
        while batch := list(islice(remaining, _BATCH)):
            writer.write_table(_as_table(batch, columns))


def as_frame(rows: Iterable[tuple], columns: Columns) -> "pd.DataFrame":
    return _as_table(list(rows), columns).to_pandas()


def _as_table(rows: list[tuple], columns: Columns) -> "pa.Table":
    import pyarrow as pa

    types = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}
    arrays = {
        name: pa.array([_encodable(row[at]) if isinstance(row[at], str) else row[at] for row in rows], types[type])
        for at, (name, type) in enumerate(columns.items())
    }
    return pa.table(arrays)
