"""python-docx writes the files."""

from io import BytesIO

import docx
import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from tests.formats.reading import one

pytestmark = pytest.mark.usefixtures("in_a_folder")


def test_word_with_a_table_a_header_and_tracked_changes():
    written = docx.Document()
    written.sections[0].header.paragraphs[0].text = "Norvane"
    paragraph = written.add_paragraph("Ida ")
    paragraph.paragraph_format.tab_stops.add_tab_stop(100)
    paragraph.add_run("Be").bold = True
    paragraph.add_run("rg met\t")
    for change in (
        "<w:del {}><w:r><w:delText>Tom</w:delText></w:r></w:del>",
        "<w:ins {}><w:r><w:t>Omar.</w:t></w:r></w:ins>",
    ):
        paragraph._p.append(parse_xml(change.format(nsdecls("w"))))
    for cell, text in zip(written.add_table(1, 2).rows[0].cells, ("Oslo", "Lima"), strict=True):
        cell.text = text
    written.add_paragraph("The end.")
    written.save("a.docx")
    assert one("a.docx").text == "Norvane\n\nIda Berg met\tOmar.\n\nOslo | Lima\n\nThe end."


def text_of(written):
    written.save("a.docx")
    return one("a.docx").text


def test_hidden_text_is_not_read_whether_a_run_or_a_style_hides_it():
    written = docx.Document()
    written.styles.add_style("Aside", WD_STYLE_TYPE.PARAGRAPH).font.hidden = True
    written.styles.add_style("Remark", WD_STYLE_TYPE.PARAGRAPH).base_style = written.styles["Aside"]
    written.add_paragraph("Oslo").add_run(" no").font.hidden = True
    written.add_paragraph("no", "Remark").add_run("Lima").font.hidden = False
    assert text_of(written) == "Oslo\n\nLima"


@pytest.mark.parametrize("is_on", [False, True])
def test_a_header_is_read_only_if_it_is_switched_on(is_on):
    written = docx.Document()
    section = written.sections[0]
    section.first_page_header.paragraphs[0].text, section.even_page_footer.paragraphs[0].text = "First", "Even"
    section.different_first_page_header_footer = written.settings.odd_and_even_pages_header_footer = is_on
    written.add_paragraph("Oslo")
    assert text_of(written) == ("First\n\nOslo\n\nEven" if is_on else "Oslo")


def test_empty_cells_a_raised_mark_and_a_deleted_paragraph_end():
    written = docx.Document()
    cells = written.add_table(1, 3).rows[0].cells
    cells[0].text, cells[2].text = "Oslo", "Lima"
    first, second = written.add_paragraph("Omar "), written.add_paragraph("Haddad")
    first._p.get_or_add_pPr().append(parse_xml(f"<w:rPr {nsdecls('w')}><w:del/></w:rPr>"))
    second.add_run("3").font.superscript = True
    assert text_of(written) == "Oslo | | Lima\n\nOmar Haddad 3"


def inner_document():
    inner, stream = docx.Document(), BytesIO()
    inner.add_paragraph("Zoë")
    inner.save(stream)
    return stream.getvalue()


MHT = b"MIME-Version: 1.0\nContent-Type: text/html; charset=utf-8\nContent-Transfer-Encoding: quoted-printable\n\n"
DIAGRAM = f"<dataModel {nsdecls('a')}><pt><t><a:p><a:r><a:t>Zoë</a:t></a:r></a:p></t></pt></dataModel>".encode()


@pytest.mark.parametrize(
    ("part", "content", "reference"),
    [
        ("/word/a.html", "<p>Zoë".encode(), "<w:altChunk {} r:id='{}'/>"),
        ("/word/a.mht", MHT + b"<p>Zo=C3=AB", "<w:altChunk {} r:id='{}'/>"),
        ("/word/a.docx", inner_document(), "<w:altChunk {} r:id='{}'/>"),
        ("/word/diagrams/data1.xml", DIAGRAM, "<w:p {}><w:r><w:drawing><relIds r:dm='{}'/></w:drawing></w:r></w:p>"),
    ],
    ids=["html", "mht", "docx", "smartart"],
)
def test_what_is_embedded_is_read_in_its_place(part, content, reference):
    written = docx.Document()
    id = written.part.relate_to(Part(PackURI(part), "text/plain", content, written.part.package), "embedded")
    written.add_paragraph("Oslo")._p.addnext(parse_xml(reference.format(nsdecls("w", "r"), id)))
    written.add_paragraph("Lima")
    assert text_of(written) == "Oslo\n\nZoë\n\nLima"
