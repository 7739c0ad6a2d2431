"""Word documents: headers, the body with its tables and text boxes, notes and footers, with changes accepted."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO
from xml.etree.ElementTree import iterparse

from joint.document import Document, check_length
from joint.errors import JointError, located
from joint.files import display_name
from joint.formats.office import open_package

_PARTS = ("header", "document", "footnotes", "endnotes", "footer")
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# What was deleted or moved away, a drawing's second rendering, and tab stops.
_UNSEEN = frozenset({"del", "moveFrom", "Fallback", "tabs"})


def read(path: str | Path) -> Iterator[Document]:
    name = display_name(path)
    with open_package(path, "Word") as package:
        parts = {
            kind: sorted(part for part in package.namelist() if re.fullmatch(rf"word/{kind}\d*\.xml", part))
            for kind in _PARTS
        }
        if not parts["document"]:
            raise JointError(f"{name}: not a Word file (it has no word/document.xml)")
        with located(name):
            texts = [_text_of(package.open(part)) for kind in _PARTS for part in parts[kind]]
        has_pictures = any(part.startswith("word/media/") for part in package.namelist())
    if has_pictures and not any(texts):
        raise JointError(f"{name}: holds only pictures; run OCR on them")
    with located(name):
        yield Document("\n\n".join(filter(None, dict.fromkeys(texts))), id=str(path))  # sections repeat their headers


def _text_of(part: IO[bytes]) -> str:
    """A paragraph or a table's row to a block."""
    blocks: list[list[str]] = [[]]  # those of the part, and of each open row
    paragraphs: list[list[str]] = [[]]  # a text box opens one inside another
    unseen = length = 0
    for event, element in iterparse(part, ("start", "end")):
        tag = element.tag.rpartition("}")[2]
        if tag in _UNSEEN:
            unseen += 1 if event == "start" else -1
        if unseen:
            continue
        if event == "start":
            if tag in ("p", "tr"):
                (paragraphs if tag == "p" else blocks).append([])
            continue
        if tag == "p":
            blocks[-1].append("".join(paragraphs.pop()).strip())
        elif tag == "tr":
            cells = blocks.pop()
            blocks[-1].append(" | ".join(filter(None, cells)))
        elif tag == "t" or tag in _CHARACTERS:
            paragraphs[-1].append(_CHARACTERS.get(tag, element.text or ""))
            check_length(length := length + len(paragraphs[-1][-1]))
        element.clear()
    return "\n\n".join(filter(None, blocks[0]))
