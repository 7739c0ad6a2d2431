"""The rows of CSV, TSV and Parquet files, as spreadsheets and data frames save them."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any

from joint.errors import JointError, OnError, stop
from joint.files import display_name, extension, is_utf8, lines_of, open_bytes, open_text, start_of
from joint.formats.documents.unreadable import refuse_by_start
from joint.formats.tables.csv_records import read_records

Rows = Iterator[tuple[str, dict[str, Any]]]
"""Each row's place, and its values by column."""

HOW_TO_MAP = "--column FIELD=COLUMN (in Python, `columns`)"
_SEPARATORS = ",;\t|"
HEADER_WITHIN = 50


class Header:
    """A repeated column gets a number, as in `Labels 2`, unless it is a `needed` one."""

    def __init__(self, place: str, cells: list[str], needed: Collection[str]) -> None:
        self.written, self.titles = [cell.strip() for cell in cells], list[str]()
        wanted, taken, uses = set(map(fold, needed)), set(map(fold, self.written)), Counter[str]()
        for title in self.written:
            column = fold(title)
            uses[column] += 1
            if uses[column] > 1 and column in wanted:
                raise JointError(f"{place}: two columns are called {column!r}")
            while uses[column] > 1 and f"{column} {uses[column]}" in taken:
                uses[column] += 1
            self.titles.append(f"{title} {uses[column]}" if title and uses[column] > 1 else title)

    def row(self, cells: list[str]) -> dict[str, Any]:
        """Empty for a blank row, and for the header again, as in joined exports."""
        if not any(map(str.strip, cells)) or [cell.strip().lstrip("\ufeff") for cell in cells] == self.written:
            return {}
        padded = enumerate(zip_longest(self.titles, cells, fillvalue=""), 1)
        return {title or f"column {number}": cell for number, (title, cell) in padded if title or cell.strip()}


def fold(column: str) -> str:
    return " ".join(re.sub(r"(?<=\w)_(?=\w)", " ", column.lower()).split())


def is_data_frame(value: object) -> bool:
    """Without importing pandas, which is slow."""
    return hasattr(value, "columns") and hasattr(value, "to_json")


def renamed(row: dict[str, Any], columns: Mapping[str, str]) -> dict[str, Any]:
    """The row under our field names. `columns` gives the user's column for a field."""
    if not columns:
        return row
    values = {fold(key): value for key, value in row.items()}
    taken = {fold(name) for pair in columns.items() for name in pair}
    mapped = {field: values.get(fold(column)) for field, column in columns.items()}
    return {key: value for key, value in row.items() if fold(key) not in taken} | mapped


def displaced(row: dict[str, Any], columns: Mapping[str, str]) -> dict[str, Any]:
    """What `renamed` drops, such as the user's own `id` when another column is to be that."""
    chosen = set(map(fold, columns.values()))
    return {key: value for key, value in row.items() if fold(key) in columns and fold(key) not in chosen}


def aside(field: str, others: Collection[str]) -> str:
    """The name for a user's field that one of ours displaces. It is none of their `others`."""
    name = f"input_{field}"
    return aside(name, others) if name in others else name


def read_csv(
    path: str | Path, needed: Collection[str], numbers: Collection[str] = (), on_error: OnError = stop
) -> Rows:
    """The header is the first row that has the `needed` columns, whatever separates them."""
    name = display_name(path)
    csv.field_size_limit(2**31 - 1)  # a cell may hold a whole document
    with open_text(path, "surrogateescape") as stream:
        refuse_by_start(start_of(stream), path)
        lines = lines_of(stream, name)
        top = list(islice(lines, HEADER_WITHIN))
        skipped, separator = _find_header(top, needed, "\t" if extension(path) == ".tsv" else ",", name)
        records = read_records(chain(top[skipped:], lines), separator, name, skipped, on_error)
        header = Header(*next(records, (name, [])), needed)
        width = len(header.titles)
        european = [title for title in header.titles if separator == ";" and fold(title) in map(fold, numbers)]
        for place, cells in records:
            if not is_utf8("".join(cells), place, on_error):
                continue
            if any(map(str.strip, cells[width:])):
                advice = f"put a cell that holds {separator!r} in double quotes"
                on_error(JointError(f"{place}: {len(cells)} cells for {width} columns; {advice}"))
            elif row := header.row(cells):
                yield place, row | {column: _european(row[column], place) for column in european}


def has_columns(line: str, needed: Collection[str]) -> bool:
    readings = (_cells(line[: csv.field_size_limit()], separator) for separator in _SEPARATORS)
    return any({*map(fold, needed)} <= {*map(fold, cells)} for cells in readings)


def _cells(line: str, separator: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator), [])]


def _european(number: str, place: str) -> str:
    """Spreadsheets that separate with semicolons mostly write a half as 0,5."""
    if re.fullmatch(r"\s*[1-9]\d{0,2}([.,]\d{3})+\s*", number):
        raise JointError(f"{place}: {number!r} may have thousands or decimals; save it with no thousands separator")
    return number.replace(",", ".")


def _find_header(lines: list[str], needed: Collection[str], usual: str, name: str) -> tuple[int, str]:
    """The number of lines above the header, and its separator."""
    wanted = {fold(column) for column in needed}
    options = [
        (number, separator, _cells(line, separator))
        for number, line in enumerate(lines)
        for separator in usual + _SEPARATORS
    ]

    def heads_columns(number: int, separator: str, cells: list[str]) -> bool:
        is_in_a_cell = "".join(lines[:number]).count('"') % 2
        below = next(filter(str.strip, lines[number + 1 :]), "")
        return sum(map(bool, cells)) > 1 and separator in below and not is_in_a_cell

    # The best shows the most needed columns; a title such as "Text" alone loses to the head of a wider table.
    number, separator, cells = max(
        options,
        key=lambda o: (len(wanted & {*map(fold, o[2])}), heads_columns(*o), -o[0], len(o[2])),
        default=(0, "", []),
    )
    is_utf8("".join(cells), f"{name}:{number + 1}")
    check_columns(cells, needed, f"{name}:{number + 1}")
    return number, separator


def check_columns(found: list[str], needed: Collection[str], place: str = "") -> None:
    if missing := [column for column in needed if fold(column) not in map(fold, found)]:
        shown = ", ".join(f"{column!r:.40}" for column in found if column) or "none"
        fault = f"no column {missing[0]!r} (found {shown}); name yours with {HOW_TO_MAP}"
        raise JointError(f"{place}: {fault}" if place else fault)


def read_parquet(path: str | Path, needed: Collection[str]) -> Rows:
    import pyarrow as pa
    from pyarrow.parquet import ParquetFile

    with open_bytes(path) as stream:
        try:
            table = ParquetFile(stream)
            check_columns(table.schema_arrow.names, needed, str(path))
            batches = table.iter_batches(1000)
            rows = (row for batch in batches for row in batch.to_pylist(maps_as_pydicts="lossy"))
            for number, row in enumerate(rows, 1):
                yield f"{path}: row {number}", {key: None if value != value else value for key, value in row.items()}
        except pa.ArrowException as error:
            raise JointError(f"{path}: not a readable Parquet file ({error})") from None
