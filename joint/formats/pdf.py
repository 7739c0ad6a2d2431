"""The text layer of a PDF."""

import logging
import warnings
from collections.abc import Iterator
from io import BytesIO
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING

from joint.document import MAX_CHARACTERS, Document
from joint.errors import JointError, blaming, located, needing
from joint.files import display_name, read_bytes

if TYPE_CHECKING:
    from pypdf import PageObject

PAGES = "pages"
"""The field of a document with each page's start and end in the text."""
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\0": None})


def read(path: str | Path) -> Iterator[Document]:
    name = display_name(path)
    with needing("documents", f"{name}: reading PDF"):
        from pypdf import PdfReader
    logging.getLogger("pypdf").setLevel(logging.ERROR)  # it remarks on every oddity that it mends

    texts, scanned, length = list[str](), list[int](), 0
    with blaming(f"{name}: not a readable PDF"):
        reader = PdfReader(BytesIO(read_bytes(path)))
        if reader.is_encrypted and not reader.decrypt(""):  # many only forbid printing, and open with no password
            raise JointError(f"{name}: is encrypted; save it with no password")
        for number, page in enumerate(reader.pages, 1):
            texts.append(page.extract_text().translate(_LIGATURES).strip())
            if not texts[-1] and _has_drawing(page):
                scanned.append(number)
            if (length := length + len(texts[-1])) > MAX_CHARACTERS:
                break  # enough for Document to refuse it
    if not any(texts):
        raise JointError(f"{name}: has no text layer; if it is a scan, run OCR on it")
    if scanned:
        pages = ", ".join(map(str, scanned))
        warnings.warn(f"{name}: no text layer on page {pages}; if that is a scan, run OCR on it", stacklevel=1)

    # One line break, since a sentence may run on to the next page.
    starts = accumulate((len(text) + 1 for text in texts), initial=0)
    spans = [[start, start + len(text)] for start, text in zip(starts, texts, strict=False)]
    with located(name):
        yield Document("\n".join(texts), id=str(path), extra={PAGES: spans})


def page_starts(document: Document) -> list[int]:
    """Empty if it has no pages, or a field of the user's own by that name."""
    pages = document.extra.get(PAGES)
    are_spans = isinstance(pages, list) and all(isinstance(p, list) and list(map(type, p)) == [int, int] for p in pages)
    return [start for start, _ in pages or ()] if are_spans else []


def _has_drawing(page: "PageObject") -> bool:
    contents = page.get_contents()
    return contents is not None and any(operator in (b"Do", b"INLINE IMAGE") for _, operator in contents.operations)
