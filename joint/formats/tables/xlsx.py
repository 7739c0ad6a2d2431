"""The rows of an Excel workbook, with each cell as Excel shows it. Dates are written as ISO's."""

import re
import warnings
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import datetime, time
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import iterparse
from zipfile import ZipFile

from joint.document import check_length
from joint.errors import JointError, located, needing
from joint.files import display_name
from joint.formats.office import open_package
from joint.formats.tables.rows import HEADER_WITHIN, Header, Rows, check_columns, fold

_ESCAPE = re.compile(r"_x(00[01][0-9A-F])_")  # as Excel writes a carriage return
_LOSES_DIGITS = re.compile(r"(?i)^(?:general|@)$|[0#]e[+-]")  # these formats show 1.23457E+15


class _Row(NamedTuple):
    number: int
    place: str
    cells: tuple[Any, ...]
    texts: list[str]
    is_uncalculated: bool


def read_rows(path: str | Path, needed: Collection[str], numbers: Collection[str] = ()) -> Rows:
    """Yield those of each visible sheet that has the `needed` columns. The columns of `numbers` are not formatted."""
    name = display_name(path)
    with _open_workbook(path) as (package, values, formulas):
        sheets = [sheet for sheet in values.worksheets if sheet.sheet_state == "visible"]
        tops = {sheet.title: list(islice(_rows(sheet, formulas, name), HEADER_WITHIN)) for sheet in sheets}
        headers = {title: _likeliest_header(top, needed) for title, top in tops.items() if top}
        tables = [title for title, (found, _) in headers.items() if found == len({*map(fold, needed)})]
        if not tables:
            closest = max(headers.values(), key=lambda header: header[0], default=None)
            check_columns(closest[1].texts if closest else [], needed, closest[1].place if closest else name)
        if others := [title for title in values.sheetnames if title not in tables and tops.get(title) != []]:
            cause = f"are hidden or lack a column among {', '.join(needed)}"
            warnings.warn(f"{name}: the sheets {', '.join(map(repr, others))} {cause}, and are not read", stacklevel=1)
        for title in tables:
            first = headers[title][1]
            below = (row for row in _rows(values[title], formulas, name) if row.number > first.number)
            hidden = _hidden_rows(values[title], package)
            yield from _table(
                below, Header(first.place, first.texts, needed), numbers, hidden, f"{name}: sheet {title}"
            )


def text_of(path: str | Path) -> str:
    """Return each visible sheet's title and rows, for a workbook that is one document and no table of them."""
    name, lines, length = display_name(path), [], 0
    with _open_workbook(path) as (_, values, formulas), located(name):
        for sheet in (sheet for sheet in values.worksheets if sheet.sheet_state == "visible"):
            rows = (" | ".join(" ".join(text.split()) for text in row.texts) for row in _rows(sheet, formulas, name))
            for line in chain([f"\n{sheet.title}\n"], rows):
                lines.append(line.rstrip(" |"))
                check_length(length := length + len(line))
    return "\n".join(lines).strip()


@contextmanager
def _open_workbook(path: str | Path) -> Iterator[tuple[ZipFile, Any, Any]]:
    """Give its package, its values and its formulas."""
    with needing("documents", f"{display_name(path)}: reading Excel"):
        import xlfmt  # noqa: F401
        from openpyxl import load_workbook
    with open_package(path, "Excel") as package:
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions that it would not write back
            values, formulas = (load_workbook(package.fp, read_only=True, data_only=only) for only in (True, False))
        yield package, values, formulas


def _table(rows: Iterator[_Row], header: Header, numbers: Collection[str], hidden: set[int], sheet: str) -> Rows:
    unformatted = [at for at, title in enumerate(header.titles) if fold(title) in map(fold, numbers)]
    hidden_and_read = 0
    for row in rows:
        if row.is_uncalculated:
            raise JointError(f"{row.place}: a formula has never been calculated; open the workbook and save it again")
        for at in unformatted:
            if at < len(row.cells):
                row.texts[at] = _value_as_text(row.cells[at].value)
        if record := header.row(row.texts):
            hidden_and_read += row.number in hidden
            yield row.place, record
    if hidden_and_read:
        warnings.warn(f"{sheet}: rows that are hidden or filtered out are read too: {hidden_and_read}", stacklevel=1)


def _likeliest_header(top: list[_Row], needed: Collection[str]) -> tuple[int, _Row]:
    """Return how many of the needed columns it has, and the row. A title such as "Text" alone loses to a wider row."""
    options = [(len({*map(fold, needed)} & {*map(fold, row.texts)}), row) for row in top]
    return max(options, key=lambda option: (option[0], sum(map(bool, option[1].texts)) > 1))


def _rows(sheet: Any, formulas: Any, name: str) -> Iterator[_Row]:
    """Yield the rows that are not empty."""
    written = formulas[sheet.title]
    for each in (sheet, written):
        each.reset_dimensions()  # some programs state a wrong size, which would cut the table
    for number, (cells, as_written) in enumerate(zip(sheet.iter_rows(), written.iter_rows(), strict=True), 1):
        is_uncalculated = any(
            cell.value is None and cell.data_type == "n" and formula.data_type == "f"
            for cell, formula in zip(cells, as_written, strict=True)
        )
        texts = list(map(_as_shown, cells))
        if is_uncalculated or any(map(str.strip, texts)):
            yield _Row(number, f"{name}: sheet {sheet.title}, row {number}", cells, texts, is_uncalculated)


def _hidden_rows(sheet: Any, package: ZipFile) -> set[int]:
    """openpyxl tells them only if it loads the whole workbook into memory."""
    hidden, number = set[int](), 0
    for _, element in iterparse(package.open(sheet._worksheet_path)):
        if element.tag.endswith("}row"):
            number = int(element.get("r", number + 1))
            hidden |= {number} if element.get("hidden") in ("1", "true") else set()
            element.clear()
    return hidden


def _as_shown(cell: Any) -> str:
    from xlfmt import format_value

    is_formatted = type(cell.value) in (int, float) and not _LOSES_DIGITS.search(cell.number_format)
    shown = format_value(cell.value, cell.number_format).strip() if is_formatted else ""
    return shown or _value_as_text(cell.value)


def _value_as_text(value: Any) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).upper()
        case datetime():
            return value.date().isoformat() if value.time() == time() else value.isoformat(" ")
        case float() if value.is_integer():
            return str(int(value))
        case _:
            return _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), str(value))
