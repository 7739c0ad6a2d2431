"""The documents that `predict` and `convert` read and write."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TextIO

from joint import formats
from joint.cli.options import add_columns
from joint.document import Document
from joint.errors import JointError, OnError, stop
from joint.files import STDIN
from joint.formats.corpora import corpus_files
from joint.formats.writing import WRITABLE, write
from joint.structure.validation import warn_of_faults


def add_documents(parser: ArgumentParser, outputs: Sequence[str], default: str) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="a file, a folder, or - for standard input")
    parser.add_argument("--from", dest="format", choices=formats.READABLE, help="(default: by extension, else text)")
    add_columns(parser, ("text", "id"))
    parser.add_argument("--to", choices=outputs, help=f"(default: by the output's extension, else {default})")
    parser.add_argument("-o", "--output", help="(default: standard output)")


def input_files(options: Namespace) -> list[str]:
    """Every file, found before the slow work starts."""
    files: list[str] = []
    for name in options.files:
        if name.startswith("gum:"):
            files += map(str, corpus_files(name))
        elif Path(name).is_dir():
            if not (inside := list(map(str, formats.files_in(Path(name))))):
                raise JointError(f"{name}: holds no files")
            files += inside
        elif name == STDIN or Path(name).exists():
            files.append(name)
        else:
            raise JointError(f"{name}: no such file")
    if options.output not in (None, STDIN) and Path(options.output).resolve() in {Path(f).resolve() for f in files}:
        raise JointError(f"{options.output}: is also an input; write to another file, outside the input's folder")
    return files


def read_file(file: str, options: Namespace, on_error: OnError = stop) -> Iterator[Document]:
    return warn_of_faults(formats.read(file, options.format, dict(options.column), on_error), file)


def output_format(options: Namespace) -> str:
    format = options.to or formats.format_by_name(options.output or STDIN)
    if format not in (*WRITABLE, "text", "terminal"):
        raise JointError(f"{options.output}: cannot write {format}; choose with --to from {', '.join(WRITABLE)}")
    return "jsonl" if format == "text" else format


def write_documents(documents: Iterable[Document], format: str, stream: TextIO) -> None:
    if lost := write(documents, format, stream):
        print(f"Left out, since {format} cannot hold them: {', '.join(lost)}.", file=sys.stderr)
