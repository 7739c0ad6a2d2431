"""Word documents, as they print with their changes accepted: headers, the body, notes and footers."""

import posixpath
import warnings
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from urllib.parse import unquote
from xml.etree.ElementTree import Element, fromstring
from zipfile import ZipFile

from joint.document import Document
from joint.errors import JointError, located
from joint.files import display_name
from joint.formats.documents import html, mime
from joint.formats.documents.charsets import decode_page, warn_of_bad_bytes
from joint.formats.documents.plain_layout import PlainLayout
from joint.formats.office import check_sizes, open_package
from joint.text.outline import Heading, as_fields

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# What was deleted or moved away, a drawing's second rendering, a paragraph's settings, and a word's pronunciation.
_UNSEEN = frozenset({"del", "moveFrom", "Fallback", "pPr", "rt"})


def read(path: str | Path) -> Iterator[Document]:
    name = display_name(path)
    with open_package(path, "Word") as package, located(name):
        text, headings = _WordFile(package, name).read()
        if not text and any(part.startswith("word/media/") for part in package.namelist()):
            raise JointError("holds only pictures; run OCR on them")
        document = Document(text, id=str(path), extra=as_fields(headings))
    warn_of_bad_bytes(text, name)
    yield document


class _WordFile:
    def __init__(self, package: ZipFile, name: str, is_embedded: bool = False) -> None:
        self.package, self.name, self.is_embedded = package, name, is_embedded
        self.parts, self.trees = set(package.namelist()), dict[str, Element]()
        self.main = next((part for part in ("word/document.xml", "word/document2.xml") if part in self.parts), "")
        if not self.main:
            raise JointError("not a Word file (it has no word/document.xml)")
        self.styles = {style.get("styleId"): style for style in self._xml("word/styles.xml").iter("style")}
        self.inserted = set[str]()  # the parts that have been read within others
        self.heading_levels: dict[tuple[int, int], int] = {}  # by their marks in the body's layout

    def read(self) -> tuple[str, list[Heading]]:
        headers, footers = self._margins("headerReference"), self._margins("footerReference")
        parts = dict.fromkeys([*headers, self.main, "word/footnotes.xml", "word/endnotes.xml", *footers])
        layouts = {part: self._layout_of(part) for part in parts}
        texts = dict.fromkeys(layout.text for layout in layouts.values())  # sections repeat their headers
        text, body = "\n\n".join(filter(None, texts)), layouts[self.main]
        offset, spans = text.find(body.text), body.spans(list(self.heading_levels))
        levelled = zip(spans, self.heading_levels.values(), strict=True)
        return text, [Heading(offset + start, offset + end, level) for (start, end), level in levelled if start < end]

    def _xml(self, part: str) -> Element:
        """Names lose their namespaces, which differ between the two editions of the format."""
        if part not in self.trees:
            root = self.trees[part] = fromstring(self.package.read(part)) if part in self.parts else Element("")
            for element in root.iter():
                element.tag = element.tag.rpartition("}")[2]
                element.attrib = {key.rpartition("}")[2]: value for key, value in element.attrib.items()}
        return self.trees[part]

    def _target(self, part: str, id: str | None) -> str:
        """Return the part that one of this part's relationships leads to."""
        folder, file = posixpath.split(part)
        targets = (each.get("Target", "") for each in self._xml(f"{folder}/_rels/{file}.rels") if each.get("Id") == id)
        return posixpath.normpath(posixpath.join(folder, unquote(next(targets, "")))).lstrip("/")

    def _margins(self, reference: str) -> Iterator[str]:
        """Yield the headers or the footers that are switched on. A section inherits those that it does not name."""
        has_even_pages = _is_on(self._xml("word/settings.xml").find("evenAndOddHeaders"))
        ids: dict[str, str | None] = {}
        for section in self._xml(self.main).iter("sectPr"):
            ids |= {each.get("type", "default"): each.get("id") for each in section.findall(reference)}
            is_shown = {"first": _is_on(section.find("titlePg")), "even": has_even_pages}
            yield from (self._target(self.main, id) for type, id in ids.items() if is_shown.get(type, True))

    def _layout_of(self, part: str) -> PlainLayout:
        layout = PlainLayout()
        self._lay_out(self._xml(part), part, layout)
        return layout

    def _lay_out(self, parent: Element, part: str, layout: PlainLayout, style: str | None = None) -> None:
        """`style` is that of the paragraph around it."""
        for element in parent:
            match element.tag:
                case "p":
                    own_style, start = _value(element.find("pPr/pStyle")), layout.mark()
                    self._lay_out(element, part, layout, own_style)
                    if part == self.main and (level := self._heading_level(element, own_style)):
                        self.heading_levels[start, layout.mark()] = level
                    if not self._is_unseen(element.find("pPr/rPr"), own_style):  # else it runs on into the next
                        layout.end_block(2)
                case "r" if self._is_unseen(element.find("rPr"), style):
                    pass
                case "tr" if element.find("trPr/del") is None:
                    layout.start_row()
                    self._lay_out(element, part, layout)
                    layout.end_row(breaks=2)
                case "tc":
                    layout.start_cell()
                    self._lay_out(element, part, layout)
                case "txbxContent":
                    layout.end_block(2)
                    self._lay_out(element, part, layout)
                case "t" if element.text:
                    if _value(parent.find("rPr/vertAlign")) == "superscript":
                        layout.start_superscript(element.text)
                    layout.write(element.text)
                case "altChunk" | "relIds":  # another file within the text, and SmartArt
                    self._insert(self._target(part, element.get("dm") or element.get("id")), layout)
                case tag if tag in _CHARACTERS:
                    layout.write(_CHARACTERS[tag])
                case tag if tag not in (*_UNSEEN, "tr"):
                    self._lay_out(element, part, layout, style)

    def _heading_level(self, paragraph: Element, style: str | None) -> int:
        """Return 0 for body text. Word counts levels from 0, and gives body text the level 9."""
        settings = (_value(each.find("pPr/outlineLvl")) for each in (paragraph, *self._with_bases(style)))
        level = next(filter(None, settings), "9")
        return (int(level) + 1) % 10 if level.isdecimal() else 0

    def _is_unseen(self, properties: Element | None, paragraph_style: str | None) -> bool:
        """Tell whether a run or a paragraph's mark is deleted or hidden, by its own properties or by a style's."""
        own = Element("") if properties is None else properties
        if own.find("del") is not None or own.find("moveFrom") is not None:
            return True
        styles = (*self._with_bases(_value(own.find("rStyle"))), *self._with_bases(paragraph_style))
        settings = [own.find("vanish"), *(style.find("rPr/vanish") for style in styles)]
        return next((_is_on(setting) for setting in settings if setting is not None), False)

    def _with_bases(self, id: str | None) -> list[Element]:
        styles: list[Element] = []
        while id and id in self.styles and self.styles[id] not in styles:
            styles.append(self.styles[id])
            id = _value(styles[-1].find("basedOn"))
        return styles

    def _insert(self, part: str, layout: PlainLayout) -> None:
        if part in self.parts and part not in self.inserted:
            self.inserted.add(part)
            if text := self._inserted_text(part):
                layout.end_block(2)
                layout.write(text)
                layout.end_block(2)

    def _inserted_text(self, part: str) -> str:
        content = self.package.read(part)
        if part.startswith("word/diagrams/"):
            return self._layout_of(part).text
        if content.startswith(b"PK") and not self.is_embedded:
            with ZipFile(BytesIO(content)) as inner:
                check_sizes(inner)
                return _WordFile(inner, self.name, is_embedded=True).read()[0]
        if content.startswith((b"PK", b"{\\rtf")):
            advice = "open the file in Word and save it again"
            warnings.warn(f"{self.name}: the embedded {part} is not read; {advice}", stacklevel=1)
            return ""
        if part.endswith(".txt"):
            return content.decode("utf-8-sig", "replace").strip()
        pages = [each for each in mime.parse(content).walk() if each.get_content_type() == "text/html"]
        return mime.text_of(pages[0]) if pages else html.text_of(decode_page(content))


def _value(element: Element | None) -> str | None:
    return None if element is None else element.get("val")


def _is_on(setting: Element | None) -> bool:
    return setting is not None and _value(setting) not in ("0", "false", "off")
