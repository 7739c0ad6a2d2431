"""Several names in one cell of a table, as people type them and as data frames save them."""

import ast
import json
import sys
from contextlib import suppress
from itertools import chain, islice
from typing import Any

import regex

from joint.formats.tables.rows import Rows

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_PRINTED_LIST = regex.compile(rf"\[\s*(?:(?:{_QUOTED})[,\s]*)*\]")  # NumPy prints no commas
_LIKE_A_LIST = regex.compile(r"\s*(?:\[.*\]|\{.*\})\s*", regex.DOTALL)
_BAR, _SEMICOLON = r"\|", r"(?<!&#?\w+);"  # not that of "AT&amp;T"
_ENOUGH_TO_TELL = 1000  # rows
_OPTION = "--alias-separator (in Python, `alias_separator`)"


def names_in(cell: str, separator: str = _BAR) -> list[str] | dict[str, Any]:
    """A line break parts names too. `separator` is a pattern."""
    if (written := _written_out(cell)) is not None:
        return written
    return [name for line in cell.splitlines() for name in regex.split(separator, line)]


def _written_out(cell: str) -> Any:
    """The list or mapping that the cell holds in JSON or Python, if any."""
    if (cell := cell.strip()).startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            if cell.startswith("{"):
                return json.loads(cell)
            names = [name for name in json.loads(cell, parse_int=str, parse_float=str) if name is not None]
            if all(isinstance(name, str) for name in names):
                return names
        with suppress(ValueError, SyntaxError):
            if _PRINTED_LIST.fullmatch(cell):
                return [ast.literal_eval(quoted) for quoted in regex.findall(_QUOTED, cell)]
    return None


def with_alias_lists(rows: Rows, separator: str | None) -> Rows:
    """Without a `separator` it is `|`, or `;` in a table that has no `|`. A comma may be a name's own."""
    first = list(islice(rows, _ENOUGH_TO_TELL))
    sample = "".join(cell for _, row in first for cell in _plain_cells(row).values())
    if separator:
        parting, doubtful = regex.escape(separator), None
    elif "|" in sample:
        parting, doubtful = _BAR, _SEMICOLON
    else:
        parting, doubtful = f"{_BAR}|{_SEMICOLON}", ","
    has_bad_list = False
    for place, row in chain(first, rows):
        for column, cell in _plain_cells(row).items():
            row[column] = names = names_in(cell, parting)
            if not has_bad_list and _LIKE_A_LIST.fullmatch(cell):
                has_bad_list, advice = True, 'If it is one, write it as ["A", "B"] or as A|B.'
                print(f"{place}: {cell.strip()!r:.80} is not read as a list. {advice}", file=sys.stderr)
            elif doubtful and len(names) == 1 and (mark := regex.search(doubtful, cell)):
                advice = f"If {mark[0]!r} parts the aliases in this table, say so with {_OPTION}."
                print(f"{place}: {cell.strip()!r:.80} is read as one alias. {advice}", file=sys.stderr)
                doubtful = None
        yield place, row


def _plain_cells(row: dict[str, Any]) -> dict[str, str]:
    cells = {column: cell for column, cell in row.items() if column.strip().lower() == "aliases"}
    return {column: cell for column, cell in cells.items() if isinstance(cell, str) and _written_out(cell) is None}
