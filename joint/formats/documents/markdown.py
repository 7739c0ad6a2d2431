"""Markdown. The text stays as it is written, so that offsets count in the file, and its headings are marked."""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from markdown_it import MarkdownIt

from joint.document import Document
from joint.formats.documents import text
from joint.text.outline import HEADINGS, Heading, as_fields

_LINE_END = re.compile(r"\r\n?|\n")  # CommonMark's
_FRONT_MATTER = re.compile(r"(?s)---\r?\n(?:#[^\n]*\n)*[\w-]+:.*?\n---(?=\r?\n)")


def read(path: str | Path) -> Iterator[Document]:
    for document in text.read(path):
        document.extra |= {HEADINGS: []} | as_fields(list(_headings(document.text)))  # so that none is guessed
        yield document


def _headings(source: str) -> Iterator[Heading]:
    line_starts = [0, *(end.end() for end in _LINE_END.finditer(source)), len(source)]
    settings = _FRONT_MATTER.match(source)  # its closing rule would underline a heading
    for token, content in pairwise(MarkdownIt().disable("inline").parse(source)):
        if token.type == "heading_open" and content.map and content.content:
            first, stop = (line_starts[line] for line in content.map)
            start = source.find(content.content.partition("\n")[0], first, stop)
            is_wrapped = "\n" in content.content
            end = first + len(source[first:stop].rstrip()) if is_wrapped else start + len(content.content)
            if start >= (settings.end() if settings else 0):
                yield Heading(start, end, level=int(token.tag[1]))
