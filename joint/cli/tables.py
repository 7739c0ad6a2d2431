"""What `entities` and `graph` share: linked documents in, and a table out."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from joint import formats
from joint.api import output_format
from joint.document import Document, Layer
from joint.errors import JointError
from joint.files import STDIN, display_name, real_path
from joint.formats.corpora.sources import files_named
from joint.formats.jsonl import json_line
from joint.formats.tables.sheets import SHEETS, Columns, write_rows
from joint.output import open_output

OUTPUTS = (*SHEETS, "jsonl", "terminal")
_PAGE = 1000  # rows, since a terminal's table is laid out whole


def add_linked(parser: ArgumentParser, outputs: Sequence[str] = OUTPUTS) -> None:
    parser.add_argument("linked", metavar="LINKED", help="the output of `joint predict`: a file, a folder or -")
    help = "(default: by the output's extension, else terminal in one, else csv)"
    parser.add_argument("--to", choices=outputs, help=help)
    parser.add_argument("-o", "--output", help="(default: standard output)")


def table_format(options: Namespace) -> str:
    if options.output in (None, STDIN):
        return options.to or ("terminal" if sys.stdout.isatty() else "csv")
    if (format := output_format(options.output, options.to)) not in (*SHEETS, "jsonl"):
        raise JointError(f"{options.output}: cannot write a table as {format}; choose from csv, tsv, parquet and jsonl")
    return format


def linked_documents(options: Namespace) -> Iterator[Document]:
    files = files_named(options.linked)
    if options.output and real_path(options.output) in {real_path(file) for file in files}:
        raise JointError(f"{options.output}: is also an input; write to another file")
    for file in files:
        format = "jsonl" if file == STDIN else formats.format_of(file)
        refusal = JointError(f"{display_name(file)}: holds no linked documents; use the JSON Lines of `joint predict`")
        if format in formats.PLAIN:
            raise refusal
        for document in formats.read(file, format):
            if Layer.MENTIONS not in document.layers:
                raise refusal
            yield document


def write_table(rows: Iterable[tuple], columns: Columns, format: str, options: Namespace, shown: Sequence[str]) -> None:
    """A terminal has room only for the columns that are `shown`."""
    records = (dict(zip(columns, row, strict=True)) for row in rows)
    with open_output(options.output) as stream:
        if format == "terminal":
            _show(records, shown)
        elif format == "jsonl":
            stream.writelines(map(json_line, records))
        else:
            write_rows(rows, columns, format, stream)


def _show(records: Iterator[dict[str, object]], shown: Sequence[str]) -> None:
    from rich.console import Console

    from joint.cli.terminal import show_rows

    while page := list(islice(records, _PAGE)):
        show_rows(shown, ([_brief(column, record[column]) for column in shown] for record in page), Console())


def _brief(column: str, value: object) -> str:
    text = "" if value is None else str(value)
    first, *others = text.split("|") if column == "document_ids" else [text]
    return f"{first}, …" if others else first
