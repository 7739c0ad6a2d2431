"""PowerPoint's slides: each one's title, its texts and tables from top to bottom, its SmartArt, and its notes."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import fromstring

from joint.document import Document
from joint.errors import JointError, located, needing
from joint.files import display_name
from joint.formats.documents.pdf import PAGES
from joint.formats.documents.plain_layout import PlainLayout
from joint.formats.office import open_package
from joint.text.outline import Heading, as_fields

_DRAWING = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
_ON_EVERY_SLIDE = ("SLIDE_NUMBER", "DATE", "FOOTER")


def read(path: str | Path) -> Iterator[Document]:
    name, layout = display_name(path), PlainLayout()
    with needing("documents", f"{name}: reading PowerPoint"):
        from pptx import Presentation
    with open_package(path, "PowerPoint") as package, located(name):
        slides, titles = [], []
        for slide in Presentation(package.fp).slides:
            start, title = layout.mark(), slide.shapes.title
            _lay_out([title] if title else [], layout)
            titles.append((start, layout.mark()))
            _lay_out((shape for shape in slide.shapes if shape != title), layout)
            _write(_smart_art(slide), layout)
            notes = slide.notes_slide.notes_text_frame if slide.has_notes_slide else None
            _write(notes.text.split("\n") if notes else [], layout)
            slides.append((start, layout.mark()))
        if not layout.text and any(part.startswith("ppt/media/") for part in package.namelist()):
            raise JointError("holds only pictures; run OCR on them")
        pages = layout.spans(slides)
        worded = ((page, title) for page, title in zip(pages, layout.spans(titles), strict=True) if page[0] < page[1])
        headings = [Heading(start, max(start, end), 1) for (start, _), (_, end) in worded]  # empty, if it has no title
        fields = {PAGES: list(map(list, pages))} | as_fields(headings)
        document = Document(layout.text, id=str(path), extra=fields)
    yield document


def _lay_out(shapes: Iterable[Any], layout: PlainLayout) -> None:
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        if hasattr(shape, "shapes"):  # a group
            _lay_out(shape.shapes, layout)
        elif getattr(shape, "has_table", False):
            _write_table(shape.table, layout)
        elif shape.has_text_frame and not _is_on_every_slide(shape):
            _write((paragraph.text for paragraph in shape.text_frame.paragraphs), layout)


def _is_on_every_slide(shape: Any) -> bool:
    return shape.is_placeholder and shape.placeholder_format.type.name in _ON_EVERY_SLIDE


def _write(paragraphs: Iterable[str], layout: PlainLayout) -> None:
    for paragraph in filter(None, map(str.strip, paragraphs)):
        layout.end_block(2)
        layout.write(paragraph.replace("\v", "\n"))  # as the library gives a line break


def _write_table(table: Any, layout: PlainLayout) -> None:
    layout.end_block(2)
    for row in table.rows:
        layout.start_row()
        for cell in row.cells:
            layout.start_cell()
            if words := cell.text.split():
                layout.write(" ".join(words))
        layout.end_row(breaks=1)


def _smart_art(slide: Any) -> Iterator[str]:
    """The library gives its XML, but no shapes."""
    for relationship in slide.part.rels.values():
        if relationship.reltype.endswith("/diagramData"):
            for paragraph in fromstring(relationship.target_part.blob).iter(f"{_DRAWING}p"):
                yield "".join(run.text or "" for run in paragraph.iter(f"{_DRAWING}t"))
