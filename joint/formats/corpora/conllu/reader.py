from collections.abc import Iterator
from pathlib import Path

from joint.document import Document, SourceLines
from joint.files import read_lines
from joint.formats.corpora.conllu.notation import NEW_DOCUMENT, comment
from joint.formats.corpora.conllu.parsing import Parsed

Lines = list[tuple[str, str]]
"""Each with its place."""


def read(path: str | Path) -> Iterator[Document]:
    declaration = None
    for id, lines in _by_document(path):
        parsed = Parsed(lines, declaration)
        if (document := parsed.document()).words:
            document.id, document.source_lines = id, SourceLines([line for _, line in lines], id, declaration)
            yield document
        declaration = parsed.declaration


def _by_document(path: str | Path) -> Iterator[tuple[str, Lines]]:
    """The comments just above a `newdoc` go with it."""
    id, lines, comments = str(path), Lines(), Lines()
    for place, line in read_lines(path):
        if not line.lstrip(" \t").startswith("#"):
            lines += [*comments, (place, line)]
            comments = []
            continue
        comments.append((place, line))
        key, value = comment(line)
        if key in NEW_DOCUMENT:
            yield id, lines
            id, lines = value or place, []
    yield id, lines + comments
