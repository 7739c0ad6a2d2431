"""The documents that `predict` and `convert` read and write."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator, Sequence
from typing import TextIO

from joint import formats
from joint.api import output_format, write_to
from joint.cli.options import add_columns
from joint.cli.overwriting import refuse_to_lose_a_review
from joint.cli.rewriting import REWRITINGS, add_resolving, resolving_settings, write_rewritten
from joint.document import Document
from joint.errors import JointError, OnError, stop
from joint.files import STDIN, real_path
from joint.formats.corpora import files_named
from joint.formats.validation import warn_of_faults


def add_documents(parser: ArgumentParser, outputs: Sequence[str], default: str) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="a file, a folder, or - for standard input")
    parser.add_argument("--from", dest="format", choices=formats.READABLE, help="(default: by extension, else text)")
    add_columns(parser, ("text", "id"))
    parser.add_argument(
        "--to", choices=(*outputs, *REWRITINGS), help=f"(default: by the output's extension, else {default})"
    )
    parser.add_argument("-o", "--output", help="(default: standard output)")
    add_resolving(parser)


def input_files(options: Namespace) -> list[str]:
    """Every file, found before the slow work starts."""
    files = [file for name in options.files for file in files_named(name)]
    if options.output not in (None, STDIN) and real_path(options.output) in {real_path(f) for f in files}:
        raise JointError(f"{options.output}: is also an input; write to another file, outside the input's folder")
    if options.output:
        refuse_to_lose_a_review(options.output, files)
    return files


def read_file(
    file: str, options: Namespace, on_error: OnError = stop, needs_mentions: bool = True
) -> Iterator[Document]:
    return warn_of_faults(formats.read(file, options.format, dict(options.column), on_error, needs_mentions), file)


def chosen_format(options: Namespace) -> str:
    resolving_settings(options)
    return output_format(options.output or STDIN, options.to)


def write_documents(documents: Iterable[Document], format: str, stream: TextIO, options: Namespace) -> None:
    if format in REWRITINGS:
        write_rewritten(documents, stream, options)
    elif left_out := write_to(stream, documents, format):
        print(left_out, file=sys.stderr)
