import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice

from joint import formats
from joint.api import output_format
from joint.cli.options import Commands
from joint.document import Document, Layer
from joint.errors import JointError
from joint.files import STDIN, display_name, real_path
from joint.formats.corpora.sources import files_named
from joint.formats.jsonl import json_line
from joint.formats.tables import mention_rows
from joint.formats.tables.sheets import SHEETS, Columns, write_rows
from joint.output import open_output
from joint.review.reconciling import reconciled

_OUTPUTS = (*SHEETS, "jsonl", "terminal")
_IN_CONTEXT = ("document", "text", "entity", "sentence")
_PAGE = 1000  # rows, since a terminal's table is laid out whole


def register(commands: Commands) -> None:
    parser = commands.add_parser("entities", help="count the entities of linked documents, or show one's mentions")
    parser.add_argument("linked", metavar="LINKED", help="the output of `joint predict`: a file, a folder or -")
    parser.add_argument("entity", nargs="?", metavar="ENTITY", help="an id or a name: show its mentions in context")
    parser.add_argument("--unknown", action="store_true", help="list the names that the KB lacks, for `joint kb add`")
    parser.add_argument(
        "--to", choices=_OUTPUTS, help="(default: by the output's extension, else terminal in one, else csv)"
    )
    parser.add_argument("-o", "--output", help="(default: standard output)")
    parser.set_defaults(run=run)


def run(options: Namespace) -> None:
    files, format = files_named(options.linked), _chosen_format(options)
    if options.output and real_path(options.output) in {real_path(file) for file in files}:
        raise JointError(f"{options.output}: is also an input; write to another file")
    rows, columns = _table(_linked_documents(files), options)
    with open_output(options.output) as stream:
        if format == "terminal":
            _show(rows, columns)
        elif format == "jsonl":
            stream.writelines(json_line(dict(zip(columns, row, strict=True))) for row in rows)
        else:
            write_rows(rows, columns, format, stream)


def _chosen_format(options: Namespace) -> str:
    if options.output in (None, STDIN):
        return options.to or ("terminal" if sys.stdout.isatty() else "csv")
    if (format := output_format(options.output, options.to)) not in (*SHEETS, "jsonl"):
        raise JointError(f"{options.output}: cannot write a table as {format}; choose from csv, tsv, parquet and jsonl")
    return format


def _linked_documents(files: list[str]) -> Iterator[Document]:
    for file in files:
        format = "jsonl" if file == STDIN else formats.format_of(file)
        refusal = JointError(f"{display_name(file)}: holds no linked documents; use the JSON Lines of `joint predict`")
        if format in formats.PLAIN:
            raise refusal
        for document in formats.read(file, format):
            if Layer.MENTIONS not in document.layers:
                raise refusal
            yield reconciled(document)


def _table(documents: Iterator[Document], options: Namespace) -> tuple[Iterable[tuple], Columns]:
    from joint.corpus import entity_counts, unknown_names

    if options.unknown and options.entity:
        raise JointError("--unknown lists all; for one name's mentions, leave it out")
    if options.unknown:
        return unknown_names.unknown_rows(documents), unknown_names.COLUMNS
    if options.entity is None:
        return entity_counts.entity_rows(documents), entity_counts.COLUMNS
    rows = mention_rows.mention_rows(documents, partial(entity_counts.mentions_of, options.entity))
    if not (first := list(islice(rows, 1))):
        raise JointError(f"nothing has the id or the name {options.entity!r}; leave it out to list the entities")
    return chain(first, rows), mention_rows.COLUMNS


def _show(rows: Iterable[tuple], columns: Columns) -> None:
    from rich.console import Console

    from joint.cli.terminal import show_rows

    shown = _IN_CONTEXT if "sentence" in columns else [column for column in columns if column != "description"]
    records = (dict(zip(columns, row, strict=True)) for row in rows)
    while page := list(islice(records, _PAGE)):
        show_rows(shown, ([_brief(column, record[column]) for column in shown] for record in page), Console())


def _brief(column: str, value: object) -> str:
    text = "" if value is None else str(value)
    first, *others = text.split("|") if column == "document_ids" else [text]
    return f"{first}, …" if others else first
