"""ReportLab writes the files."""

import pytest
from PIL import Image
from pypdf import PdfWriter
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from joint import JointError
from tests.formats.reading import one

pytestmark = pytest.mark.usefixtures("in_a_folder")


def write_pdf(name, pages):
    """None is a scanned page."""
    canvas = Canvas(name)
    for text in pages:
        if text is None:
            canvas.drawImage(ImageReader(Image.new("L", (8, 8))), 0, 0)
        else:
            canvas.drawString(72, 720, text)
        canvas.showPage()
    canvas.save()


def test_a_pdf_knows_its_pages_and_names_those_that_are_scans():
    write_pdf("a.pdf", ["Zoë left Oslo.", "", None, "She is in Lima."])
    with pytest.warns(UserWarning, match="little or no text on page 3;"):
        document = one("a.pdf")
    assert [document.text[start:end] for start, end in document.extra["pages"]] == [
        "Zoë left Oslo.",
        "",
        "",
        "She is in Lima.",
    ]
    write_pdf("scan.pdf", [None])
    with pytest.raises(JointError, match=r"scan\.pdf: has no text layer"):
        one("scan.pdf")


def test_an_encrypted_pdf_is_read_only_if_it_opens_with_no_password():
    write_pdf("a.pdf", ["Oslo"])
    for name, password in (("open.pdf", ""), ("locked.pdf", "secret")):
        writer = PdfWriter(clone_from="a.pdf")
        writer.encrypt(password, "owner", algorithm="AES-256")
        writer.write(name)
    assert one("open.pdf").text == "Oslo"
    with pytest.raises(JointError, match=r"locked\.pdf: is encrypted"):
        one("locked.pdf")


def test_a_scan_is_known_by_its_picture_though_it_bears_a_stamp():
    canvas = Canvas("a.pdf")
    for size in (600, 40):  # the second is a logo
        canvas.drawImage(ImageReader(Image.new("L", (8, 8))), 0, 0, size, size)
        canvas.drawString(72, 400, "Exhibit")
        canvas.showPage()
    canvas.save()
    with pytest.warns(UserWarning, match="on page 1; if that is a scan"):
        one("a.pdf")


def test_the_values_of_a_form_stand_by_their_labels():
    canvas = Canvas("a.pdf")
    for label, y in (("Tenant:", 700), ("Landlord:", 600), ("Signed.", 400)):
        canvas.drawString(72, y, label)
    canvas.acroForm.textfield(name="a", value="Zoë Holm", x=150, y=695, height=20)
    canvas.acroForm.textfield(name="b", value="Omar Haddad", x=72, y=560, height=20)
    canvas.acroForm.textfield(name="c", value="no", x=72, y=500, fieldFlags="password")
    canvas.acroForm.textfield(name="d", value="no", x=72, y=450, annotationFlags="hidden")
    canvas.save()
    assert one("a.pdf").text == "Tenant: Zoë Holm\nLandlord:\nOmar Haddad\nSigned."


def test_running_heads_are_kept_once_and_out_of_the_sentences():
    canvas = Canvas("a.pdf")
    for number, words in enumerate(["We met Ida", "Berg and Omar", "Haddad, and", "left."], 1):
        canvas.drawString(72, 800, "Minutes" if number % 2 else f"{number} Norvane")
        canvas.drawString(72, 500, words)
        canvas.drawString(72, 40, "Draft")
        canvas.drawString(72, 20, f"Page {number} of 4")
        canvas.showPage()
    canvas.save()
    assert one("a.pdf").text == "Minutes\nWe met Ida\nBerg and Omar\nHaddad, and\nleft.\nDraft\n2 Norvane"


def test_a_line_that_starts_two_pages_by_chance_stays():
    canvas, firsts = Canvas("a.pdf"), ["Agreed.", "Oslo", "Agreed.", "Lima", "Rome"]
    for first in firsts:
        canvas.drawString(72, 780, first)
        canvas.drawString(72, 500, "and")
        canvas.showPage()
    canvas.save()
    assert one("a.pdf").text.split()[::2] == firsts


def test_accents_join_their_letters_and_raised_marks_leave_them():
    canvas, x = Canvas("a.pdf"), 72
    for piece in ["Jos", "´", "e M", "¨", "uller"]:  # as TeX draws them
        canvas.drawString(x + (piece in "´¨"), 500, piece)
        x += 0 if piece in "´¨" else canvas.stringWidth(piece)
    canvas.drawString(72, 400, "O´Neill")
    canvas.setFontSize(8)
    canvas.drawString(72 + canvas.stringWidth("O´Neill", fontSize=12), 405, "2")
    canvas.save()
    assert one("a.pdf").text == "José Müller\nO´Neill 2"


def test_a_glyph_that_its_font_does_not_name_is_reported():
    canvas = Canvas("a.pdf")
    canvas.drawString(72, 700, "Oslo")
    canvas.addLiteral(r"BT /F1 12 Tf 72 500 Td (Shef\033eld) Tj ET")
    canvas.save()
    with pytest.warns(UserWarning, match="a font on page 1 does not say"):
        assert one("a.pdf").text == "Oslo\nShef\ufffdeld"
