"""The text layer of a PDF, with the values of its form."""

import re
import threading
import warnings
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING

from joint.document import Document, check_length
from joint.errors import JointError, blaming, located, needing
from joint.files import display_name, read_bytes
from joint.formats.documents.running_heads import without_running_heads

if TYPE_CHECKING:
    from joint.formats.documents.pdf_pages import Page

PAGES = "pages"
"""The field of a document with each page's start and end in the text."""
_LOST_LETTER = re.compile(r"\ufffd[^\W\d]{2}")
_ONE_AT_A_TIME = threading.Lock()  # PDFium is not safe in threads, even on different files


def read(path: str | Path) -> Iterator[Document]:
    name, content = display_name(path), read_bytes(path)
    with located(name), _ONE_AT_A_TIME:
        pages = _pages(content)
    texts = ["\n".join(lines) for lines in without_running_heads([page.lines for page in pages])]
    if not any(texts):
        raise JointError(f"{name}: has no text layer; if it is a scan, run OCR on it")
    if scans := ", ".join(str(number) for number, page in enumerate(pages, 1) if page.is_scan):
        cause = f"a picture and little or no text on page {scans}"
        warnings.warn(f"{name}: {cause}; if that is a scan, run OCR on it", stacklevel=1)
    if garbled := ", ".join(str(number) for number, text in enumerate(texts, 1) if _LOST_LETTER.search(text)):
        cause = f"a font on page {garbled} does not say which letters it draws, so some read as \ufffd"
        warnings.warn(f"{name}: {cause}; OCR would recover them", stacklevel=1)

    # One line break, since a sentence may run on to the next page.
    starts = accumulate((len(text) + 1 for text in texts), initial=0)
    spans = [[start, start + len(text)] for start, text in zip(starts, texts, strict=False)]
    with located(name):
        yield Document("\n".join(texts), id=str(path), extra={PAGES: spans})


def _pages(content: bytes) -> list["Page"]:
    with needing("documents", "reading PDF"):
        import pypdfium2 as pdfium

        from joint.formats.documents.pdf_pages import read_page
    pages, length = [], 0
    with blaming("not a readable PDF"):
        try:
            pdf = pdfium.PdfDocument(content)
        except pdfium.PdfiumError as error:
            if error.err_code == pdfium.raw.FPDF_ERR_PASSWORD:
                raise JointError("is encrypted; save it with no password") from None
            raise
        with pdf:
            pdf.init_forms()
            for page in pdf:
                pages.append(read_page(page))
                page.close()
                length += sum(len(line.text) for line in pages[-1].lines)
                check_length(length)
    return pages


def page_starts(document: Document) -> list[int]:
    """Empty if it has no pages, or a field of the user's own by that name."""
    pages = document.extra.get(PAGES)
    are_spans = isinstance(pages, list) and all(isinstance(p, list) and list(map(type, p)) == [int, int] for p in pages)
    return [start for start, _ in pages or ()] if are_spans else []
