"""The documents that `predict` and `convert` read and write."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator, Sequence
from typing import TextIO

from joint import formats
from joint.api import output_format, write_to
from joint.cli.options import add_columns
from joint.cli.rewriting import CHUNKS, REWRITINGS, add_resolving, resolving_settings, write_rewritten
from joint.document import MIN_SCORE, Document
from joint.errors import JointError, OnError, stop
from joint.files import STDIN, real_path
from joint.formats.corpora.sources import files_named
from joint.formats.tables.sheets import SHEETS
from joint.formats.validation import warn_of_faults
from joint.inference.identities import identified
from joint.output import Review, refusal_to_replace


def add_documents(parser: ArgumentParser, outputs: Sequence[str], default: str) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="a file, a folder, or - for standard input")
    parser.add_argument("--from", dest="format", choices=formats.READABLE, help="(default: by extension, else text)")
    add_columns(parser, ("text", "id"))
    parser.add_argument(
        "--to", choices=(*outputs, *REWRITINGS), help=f"(default: by the output's extension, else {default})"
    )
    parser.add_argument("-o", "--output", help="(default: standard output)")
    add_resolving(parser)


def input_files(options: Namespace, in_place: str | None = None) -> list[str]:
    """Every file, found before the slow work starts. The output may be among them only as the file `in_place`."""
    files = [file for name in options.files for file in files_named(name)]
    if options.output in (None, STDIN):
        return files
    target = real_path(options.output)
    others = [file for file in files if real_path(file) != target]
    if len(others) < len(files) and not in_place:
        raise JointError(f"{options.output}: is also an input; write to another file, outside the input's folder")
    if (review := Review.of(options.output)) and not review.is_kept_in(Review.of(*files)):
        raise refusal_to_replace(options.output)
    return [in_place, *others] if in_place else files


def read_file(
    file: str, options: Namespace, on_error: OnError = stop, needs_mentions: bool = True
) -> Iterator[Document]:
    return warn_of_faults(formats.read(file, options.format, dict(options.column), on_error, needs_mentions), file)


def chosen_format(options: Namespace) -> str:
    format = output_format(options.output or STDIN, options.to)
    resolving_settings(options, is_for_table=format in SHEETS)
    return format


def write_documents(documents: Iterable[Document], format: str, stream: TextIO, options: Namespace) -> None:
    if format == CHUNKS or format in SHEETS:
        documents = _with_identities(documents, options)
    if format in REWRITINGS:
        write_rewritten(documents, stream, options)
    elif left_out := write_to(stream, documents, format):
        print(left_out, file=sys.stderr)


def _with_identities(documents: Iterable[Document], options: Namespace) -> Iterator[Document]:
    """To answer line by line, each document is a collection of its own."""
    min_score = MIN_SCORE if options.min_score is None else options.min_score
    is_line_by_line = getattr(options, "batch_characters", None) == 0
    collections = ([document] for document in documents) if is_line_by_line else [documents]
    return (document for collection in collections for document in identified(collection, min_score))
