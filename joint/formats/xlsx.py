"""The rows of an Excel workbook, with each cell as the text that a CSV of it would hold."""

import re
import warnings
from collections.abc import Collection, Iterator
from datetime import datetime, time
from itertools import islice
from pathlib import Path
from typing import Any

from joint.errors import JointError, needing
from joint.files import display_name
from joint.formats.office import open_package
from joint.formats.tables import HEADER_WITHIN, Header, Rows, check_columns, fold

_ESCAPE = re.compile(r"_x(00[01][0-9A-F])_")  # as Excel writes a carriage return


def read_rows(path: str | Path, needed: Collection[str]) -> Rows:
    """Those of each visible sheet that has the `needed` columns."""
    name = display_name(path)
    with needing("documents", f"{name}: reading Excel"):
        from openpyxl import load_workbook
    with open_package(path, "Excel") as package:
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions that it would not write back
            values, formulas = (load_workbook(package.fp, read_only=True, data_only=only) for only in (True, False))
        sheets = [sheet for sheet in values.worksheets if sheet.sheet_state == "visible"]
        tops = {sheet.title: list(islice(_cells(sheet, formulas, name), HEADER_WITHIN)) for sheet in sheets}
        headers = {title: _likeliest_header(top, needed) for title, top in tops.items() if top}
        tables = [title for title, (found, _) in headers.items() if found == len({*map(fold, needed)})]
        if not tables:
            title = max(headers, key=lambda title: headers[title][0], default=None)
            place, cells = tops[title][headers[title][1]] if title else (name, [])
            check_columns(cells, needed, place)
        if others := [
            sheet.title for sheet in values.worksheets if sheet.title not in tables and tops.get(sheet.title) != []
        ]:
            cause = f"are hidden or lack a column among {', '.join(needed)}"
            warnings.warn(f"{name}: the sheets {', '.join(map(repr, others))} {cause}, and are not read", stacklevel=1)
        for title in tables:
            rows = islice(_cells(values[title], formulas, name), headers[title][1], None)
            header = Header(*next(rows))
            yield from ((place, row) for place, cells in rows if (row := header.row(cells)))


def _likeliest_header(top: list[tuple[str, list[str]]], needed: Collection[str]) -> tuple[int, int]:
    """How many of the needed columns it has, and its place. A title such as "Text" alone loses to a wider row."""
    found = [len({*map(fold, needed)} & {*map(fold, cells)}) for _, cells in top]
    best = max(range(len(top)), key=lambda at: (found[at], sum(map(bool, top[at][1])) > 1))
    return found[best], best


def _cells(sheet: Any, formulas: Any, name: str) -> Iterator[tuple[str, list[str]]]:
    """The rows that are not empty."""
    written = formulas[sheet.title]
    for each in (sheet, written):
        each.reset_dimensions()  # some programs state a wrong size, which would cut the table
    for number, (cells, as_written) in enumerate(zip(sheet.iter_rows(), written.iter_rows(), strict=True), 1):
        place = f"{name}: sheet {sheet.title}, row {number}"
        if any(
            c.value is None and c.data_type == "n" and f.data_type == "f"
            for c, f in zip(cells, as_written, strict=True)
        ):
            raise JointError(f"{place}: a formula has never been calculated; open the workbook and save it again")
        if any(map(str.strip, texts := list(map(_text, cells)))):
            yield place, texts


def _text(cell: Any) -> str:
    match cell.value:
        case None:
            return ""
        case bool(truth):
            return str(truth).upper()
        case datetime() as moment:
            return moment.date().isoformat() if moment.time() == time() else moment.isoformat(" ")
        case int(number) | float(number) if number == int(number):
            is_padded = set(cell.number_format) == {"0"}  # an id such as 007
            return str(int(number)).zfill(len(cell.number_format) * is_padded)
        case value:
            return _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), str(value))
