"""The two annotations that `ser` and `agree` compare."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from joint import formats
from joint.document import Document, Layer
from joint.errors import JointError
from joint.files import STDIN, display_name, first_lines, read_json_lines, read_lines
from joint.formats.corpora import hipe, inline
from joint.formats.validation import warn_of_faults

if TYPE_CHECKING:
    from joint.quaero.annotation import Annotation


def add_comparison(parser: ArgumentParser) -> None:
    parser.add_argument("--from", dest="format", choices=formats.READABLE, help="(default: by extension, else inline)")
    parser.add_argument("--level", type=str.upper, choices=hipe.LEVELS, help="of HIPE's TSV, read only this column")
    parser.add_argument("--by-position", action="store_true", help="pair words by their order, even if they differ")
    parser.add_argument("--taxonomy", help="quaero, hipe or a TOML file, to warn of faults by (default: by format)")
    parser.add_argument("--json", action="store_true", help="print one JSON object, with scores as fractions")


def annotated_format(path: str) -> str:
    format = formats.format_of(path)
    if format != "text":
        return format
    return "jsonl" if path != STDIN and "".join(first_lines(path, 1)).startswith('{"') else "inline"


def read_both(first: str, second: str, options: Namespace) -> tuple["Annotation", "Annotation"]:
    from joint.quaero.annotation import Annotation

    sides = []
    for path in (first, second):
        format = options.format or annotated_format(path)
        sides.append(Annotation(partial(_place_of, path, format), options.by_position))
        for document in warn_of_faults(_read(path, format, options.level), display_name(path), options.taxonomy):
            if Layer.MENTIONS not in document.layers:
                raise JointError(f"{display_name(path)}: document {document.id} has no annotated mentions")
            sides[-1].add(document)
    sides[0].check_same_words(sides[1])
    return sides[0], sides[1]


def _read(path: str, format: str, level: str | None) -> Iterator[Document]:
    if level and format != "hipe":
        raise JointError(f"{path}: --level is for HIPE's TSV")
    return hipe.read(path, level) if level else formats.read(path, format)


def _place_of(path: str, format: str, position: int) -> str:
    """Where a file has its character at `position`, not counting white space. Only an error needs to know."""
    place = display_name(path)
    for place, text in () if path == STDIN else _placed_texts(path, format):  # noqa: B007
        position -= len("".join(text.split()))
        if position < 0:
            break
    return place


def _placed_texts(path: str, format: str) -> Iterator[tuple[str, str]]:
    if format == "inline":
        return ((place, "".join(inline.words_of(line))) for place, line in read_lines(path))
    if format == "hipe":
        return ((place, cells["TOKEN"]) for _, rows in hipe.read_rows(path) for place, cells in rows)
    documents = formats.read(path, format)
    if format == "jsonl":
        return ((place, document.text) for (place, _), document in zip(read_json_lines(path), documents, strict=True))
    return ((f"{path}: document {document.id}", document.text) for document in documents)
