"""The lines of a PDF's pages with their places, from PDFium."""

import ctypes
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from joint.formats.documents.plain_layout import is_footnote_mark

_LINE = re.compile(r"[^\r\n\x02]+\x02?")  # PDFium puts \x02 for a hyphen and the line break after it
_SPELT_OUT = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(ord("ﬀ"), ord("ﬆ") + 1)}
_UNMAPPED = dict.fromkeys({*range(32)} - {ord("\t")}, "\ufffd")  # PDFium gives a glyph's code if it has no Unicode
_CLEANED = str.maketrans({**_SPELT_OUT, **_UNMAPPED, 0: None, 2: "-", 0xFFFE: "-"})
_ACCENTS = dict(
    zip("`´ˆ˜¯˘˙¨˚˝ˇ¸˛", "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328", strict=True)
)
_ACCENT = re.compile(f"[{''.join(_ACCENTS)}]")
_MAY_BE_RAISED = re.compile(r"(?<=[^\W\d])\d|(?<=[^\W\d]{3})[a-h](?![^\W\d])")
_TYPED_FIELDS = raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX
_HIDDEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_LONG_LINE = 120  # characters
_STAMP = 200  # the most characters that are stamped on a scan


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float


@dataclass
class Line:
    text: str
    box: Box  # of its first character
    depth: float  # how far down the page it is, from 0 to 1


@dataclass
class Page:
    lines: list[Line]
    is_scan: bool


def read_page(page: pdfium.PdfPage) -> Page:
    lines = list(_lines(page))
    for value, box in _form_values(page):
        _put_by_its_label(Line(value, box, _depth(box, page)), lines)
    pictured = _pictured_share(page)
    characters = sum(len(line.text) for line in lines)
    return Page(lines, is_scan=(pictured > 0 and not characters) or (pictured > 0.5 and characters <= _STAMP))


def _lines(page: pdfium.PdfPage) -> Iterator[Line]:
    layer = page.get_textpage()
    characters = [chr(min(raw.FPDFText_GetUnicode(layer, at), 0x10FFFF)) for at in range(layer.count_chars())]
    as_drawn = "".join(characters)
    _combine_accents(as_drawn, characters, layer)
    _set_off_footnote_marks(as_drawn, characters, layer)
    for line in _LINE.finditer(as_drawn):
        text = "".join(characters[line.start() : line.end()]).translate(_CLEANED).strip()
        if text:
            box = _box(layer, line.end() - len(line[0].lstrip()))
            whole = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # it gives halves of emoji
            yield Line(unicodedata.normalize("NFC", whole), box, _depth(box, page))


def _combine_accents(as_drawn: str, characters: list[str], layer: pdfium.PdfTextPage) -> None:
    """TeX draws an accent as a character of its own, over or under its letter. It may come anywhere in the line."""
    for accent in _ACCENT.finditer(as_drawn):
        at, box = accent.start(), Box(*layer.get_charbox(accent.start()))
        nearby = sorted(range(max(at - _LONG_LINE, 0), min(at + _LONG_LINE, len(as_drawn))), key=lambda n: abs(n - at))
        letters = (near for near in nearby if as_drawn[near].isalpha() and as_drawn[near] not in _ACCENTS)
        letter = next((near for near in letters if _bears(_box(layer, near), box)), None)
        if letter is not None:
            characters[letter] = characters[letter].replace("ı", "i") + _ACCENTS[accent[0]]
            characters[at] = ""
            _close_up(at, as_drawn, characters, layer)


def _bears(letter: Box, accent: Box) -> bool:
    is_in_its_line = abs(_middle(accent) - _middle(letter)) < 0.7 * (letter.top - letter.bottom)
    return is_in_its_line and letter.left < (accent.left + accent.right) / 2 < letter.right


def _close_up(accent: int, as_drawn: str, characters: list[str], layer: pdfium.PdfTextPage) -> None:
    """PDFium may take the step to an accent, or back from it, for a space between words."""
    first, last = accent - (as_drawn[accent - 1 : accent] == " "), accent + (as_drawn[accent + 1 : accent + 2] == " ")
    if first > 0 and last + 1 < len(as_drawn):
        before, after = _box(layer, first - 1), _box(layer, last + 1)
        has_gap = after.left - before.right > (before.top - before.bottom) / 10
        characters[first : last + 1] = [" " * has_gap, *[""] * (last - first)]


def _box(layer: pdfium.PdfTextPage, character: int) -> Box:
    """Return the room that its font gives a character, whatever its ink covers."""
    return Box(*layer.get_charbox(character, loose=True))


def _set_off_footnote_marks(as_drawn: str, characters: list[str], layer: pdfium.PdfTextPage) -> None:
    for mark in _MAY_BE_RAISED.finditer(as_drawn):
        at = mark.start()
        letter, own = _box(layer, at - 1), _box(layer, at)
        is_raised = own.bottom - letter.bottom > (letter.top - letter.bottom) / 4 and own.left > letter.left
        if is_raised and is_footnote_mark(as_drawn[max(at - 10, 0) : at], mark[0]):
            characters[at] = f" {characters[at]}"


def _depth(box: Box, page: pdfium.PdfPage) -> float:
    left, bottom, right, top = page.get_bbox()
    x, y = (box.left - left) / max(right - left, 1), (box.bottom - bottom) / max(top - bottom, 1)
    return {90: x, 180: y, 270: 1 - x}.get(page.get_rotation(), 1 - y)


def _form_values(page: pdfium.PdfPage) -> Iterator[tuple[str, Box]]:
    """Yield what has been typed into the page's fields, or chosen in them."""
    form = page.pdf.formenv
    for number in range(raw.FPDFPage_GetAnnotCount(page) if form else 0):
        field, rectangle = raw.FPDFPage_GetAnnot(page, number), raw.FS_RECTF()
        is_secret = raw.FPDFAnnot_GetFormFieldFlags(form, field) & raw.FPDF_FORMFLAG_TEXT_PASSWORD
        is_shown = not (is_secret or raw.FPDFAnnot_GetFlags(field) & _HIDDEN)
        if is_shown and raw.FPDFAnnot_GetFormFieldType(form, field) in _TYPED_FIELDS:
            size = raw.FPDFAnnot_GetFormFieldValue(form, field, None, 0)
            buffer = ctypes.create_string_buffer(size)
            raw.FPDFAnnot_GetFormFieldValue(form, field, ctypes.cast(buffer, raw.FPDF_WIDESTRING), size)
            raw.FPDFAnnot_GetRect(field, rectangle)
            if value := "\n".join(buffer.raw[:-2].decode("utf-16-le", "replace").strip().splitlines()):
                yield value, Box(rectangle.left, rectangle.bottom, rectangle.right, rectangle.top)
        raw.FPDFPage_CloseAnnot(field)


def _put_by_its_label(value: Line, lines: list[Line]) -> None:
    """A value goes after the line to its left, or else below the line above it."""
    field = value.box
    beside = [line for line in lines if line.box.left < field.left and field.bottom < _middle(line.box) < field.top]
    if beside:
        max(beside, key=lambda line: line.box.left).text += f" {value.text}"
        return
    above = [at for at, line in enumerate(lines) if _middle(line.box) >= field.top]
    nearest = min(above, key=lambda at: (round(lines[at].box.bottom), abs(lines[at].box.left - field.left)), default=-1)
    lines.insert(nearest + 1, value)


def _middle(box: Box) -> float:
    return (box.bottom + box.top) / 2


def _pictured_share(page: pdfium.PdfPage) -> float:
    """A picture within a group has the group's coordinates, so the group's own size counts for it."""
    area = 0.0
    for item in page.get_objects(max_depth=1):
        inner = page.get_objects(form=item) if item.type == raw.FPDF_PAGEOBJ_FORM else [item]
        if any(each.type == raw.FPDF_PAGEOBJ_IMAGE for each in inner):
            box = Box(*item.get_bounds())
            area += (box.right - box.left) * (box.top - box.bottom)
    return area / max(page.get_width() * page.get_height(), 1)
