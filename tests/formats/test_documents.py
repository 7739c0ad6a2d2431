"""Web pages, Word, PDF, subtitles and Excel. Other libraries write the files."""

import gzip
import re
import sys
import zipfile
from datetime import datetime

import docx
import openpyxl
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from PIL import Image
from pypdf import PdfWriter
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

import joint
from joint import JointError, KnowledgeBase, files
from joint.formats import html, office


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def one(name, content=None):
    if content is not None:
        with open(name, "wb") as file:  # noqa: PTH123
            file.write(content.encode() if isinstance(content, str) else content)
    [document] = joint.read(name)
    assert document.id == document.extra["source_file"] == name
    return document


def test_a_page_reads_as_a_browser_shows_it():
    page = """<!doctype html><title>Secret</title><style>p {}</style><script>if (a < b) "<p>x</p>"</script>
    <h1>Ida&nbsp;Berg</h1><P>She <b>jo</b>ined
      R&amp;D.<p>Two<br>lines<!-- no --><div style="DISPLAY: none"><div>a</div>b</div>
    <ul><li>Oslo<li><a href="x">Lima</a></ul><table><tr><th>Name<th>Role<tr><td>Omar<td>CEO</table><pre>a
b</pre>"""
    text = "Ida Berg\n\nShe joined R&D.\n\nTwo\nlines\n\n- Oslo\n- Lima\n\nName | Role\nOmar | CEO\n\na\nb"
    assert one("a.HTML", page).text == text
    assert one("a.html", '<meta charset="windows-1252"><p>Zoë’s'.encode("cp1252")).text == "Zoë’s"
    assert one("a.html", "<div>" * 5000 + "Zoë").text == "Zoë"
    assert next(joint.read("a.html", format="text")).text.startswith("<div>")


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
    with pytest.warns(UserWarning, match="no text layer on page 3;"):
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


SRT = """1
00:00:01,000 --> 00:00:02,500
Ida Berg: <i>I signed</i>
the deal

2
00:00:02,500 --> 00:00:04,000
with R&D.

3
01:00:04,000 --> 01:00:05,000
- Omar: Did you?
- [Ida Berg] Yes.
"""
VTT = """WEBVTT
Kind: captions

NOTE not spoken

intro
00:01.000 --> 00:02.500 align:start
<v.loud Ida Berg>I signed
the <00:02.000>deal</v>

00:02.500 --> 00:04.000
<v Ida Berg>with R&amp;D.

01:00:04.000 --> 01:00:05.000
<v Omar>Did you?</v> <v Ida Berg>Yes.</v>
"""


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.srt", SRT),
        ("a.srt", "\ufeff" + SRT.replace("\n", "\r\n")),
        ("a.srt", SRT.replace("\n\n", "\n")),
        ("a.vtt", VTT),
    ],
)
def test_subtitles_become_a_transcript(name, content):
    document = one(name, content)
    assert document.text == "Ida Berg: I signed the deal with R&D.\n\nOmar: Did you?\n\nIda Berg: Yes."
    assert [(document.text[c["start"] : c["end"]], c["seconds"], c["speaker"]) for c in document.extra["cues"]] == [
        ("I signed the deal", [1, 2.5], "Ida Berg"),
        ("with R&D.", [2.5, 4], "Ida Berg"),
        ("Did you?", [3604, 3605], "Omar"),
        ("Yes.", [3604, 3605], "Ida Berg"),
    ]


def write_workbook(name, **sheets):
    workbook = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = workbook.create_sheet(title)
        for row in rows:
            sheet.append(row)
        sheet["A4"].number_format = "000"
    workbook.save(name)


def test_excel_for_entities_and_for_documents():
    staff = [["Staff"], [], ["Code", "NAME", "Joined"], [7, "Ida Berg", datetime(2020, 3, 1)], [], [12.0, "Omar"]]
    write_workbook("a.xlsx", Notes=[["Ask HR"]], Staff=staff, Products=[["Name", "Code"], ["Skylark", "P-1"]])
    with pytest.warns(UserWarning, match="the sheets 'Notes' are hidden or lack"):
        kb = KnowledgeBase.build("a.xlsx", "kb", columns={"id": "Code"})
    assert {entity.id: entity.name for entity in kb} == {"007": "Ida Berg", "12": "Omar", "P-1": "Skylark"}
    assert kb.get("007").attributes == {"Joined": "2020-03-01"}

    write_workbook("b.xlsx", Tickets=[["Text"], ["id", "Text", "open"], [1, "Two_x000D_\nlines", True]])
    [document] = joint.read("b.xlsx")
    assert (document.id, document.text, document.extra) == (
        "1",
        "Two\r\nlines",
        {"open": "TRUE", "source_file": "b.xlsx"},
    )


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([["Body"], ["x"]], "sheet S, row 1: no column 'text' (found 'Body')"),
        ([["text"], ["=A1"]], "row 2: a formula has never"),
    ],
)
def test_a_workbook_that_cannot_be_read(rows, cause):
    write_workbook("a.xlsx", S=rows)
    with pytest.raises(JointError, match=re.escape(cause)):
        list(joint.read("a.xlsx"))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.rtf", b"{\\rtf1 Oslo}", "save it as .docx"),
        ("a.txt", b"{\\rtf1 Oslo}", "is RTF"),
        ("report", b"%PDF-1.4", "is a PDF"),
        ("a.csv", b"PK\3\4", "is a zip archive"),
        ("a.JPG", b"", "run OCR"),
        ("a.msg", b"", "export the mail"),
        ("a.xls", b"", "save the sheet as .xlsx"),
        ("a.docx", b"\xd0\xcf\x11\xe0\xa1\xb1", "is encrypted"),
        ("a.xlsx", b"\xd0\xcf\x11\xe0\xa1\xb1", "is encrypted"),
        ("a.docx", b"Oslo", "not a readable Word file"),
        ("a.xlsx", b"PK\3\4", "not a readable Excel file"),
        ("a.pdf", b"%PDF-1.4 cut off", "not a readable PDF"),
        ("a.html", b"<script>draw()</script>", "its scripts"),
        ("a.srt", b"Oslo", "has no times"),
        ("a.srt", b"1\n00:01 --> soon\nOslo", "2: expected times"),
    ],
)
def test_a_file_that_cannot_be_read_is_named_with_the_cause(name, content, cause):
    with pytest.raises(JointError, match=f"^{name}:.*{cause}"):
        one(name, content)


@pytest.mark.parametrize(("name", "module"), [("a.pdf", "pypdf"), ("a.xlsx", "openpyxl"), ("a.html", "bs4")])
def test_without_the_extra_the_message_names_the_command(name, module, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(JointError, match=re.escape("pip install '.[documents]'")):
        one(name, b"")


@pytest.mark.parametrize("name", ["a.docx", "a.xlsx"])
def test_an_office_file_that_expands_past_the_limit(name, monkeypatch):
    monkeypatch.setattr(office, "MAX_MARKUP", 1000)
    with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as package:
        package.writestr("word/document.xml", " " * 1001)
    with pytest.raises(JointError, match="expands to over 1,000 bytes"):
        one(name)


@pytest.mark.parametrize("name", ["a.jsonl.gz", "a.csv.gz", "a.json.gz", "a.srt.gz"])
def test_a_line_that_expands_past_the_limit(name, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 1000)
    with pytest.raises(JointError, match="expands to over 1,000 characters"):
        one(name, gzip.compress(b"x" * 1001))


@pytest.mark.parametrize("name", ["a.eml.gz", "a.html.gz", "a.mbox.gz"])
def test_markup_that_expands_past_the_limit(name):
    with pytest.raises(JointError, match="expands to over 100,000,000 bytes"):
        one(name, gzip.compress(b"From -\n") + gzip.compress(b"x" * 1_000_000) * 101)


def test_a_folder_is_read_in_natural_order_without_lock_files(tmp_path):
    for name in ("10.txt", "2.txt", "1.txt", "~$draft.docx"):
        (tmp_path / name).write_text(name)
    assert [document.text for document in joint.read(tmp_path)] == ["1.txt", "2.txt", "10.txt"]


@pytest.mark.parametrize(
    "markup",
    [
        "<p hidden>no <b>no</b></p><p>yes",
        "<p hidden>no<p>yes",
        "<div><p style='display: none'>no</div>yes",
        "<h1 hidden>no</h1><img hidden><a hidden>no</a>yes",
        "<body style='display: none'>yes",  # until its script has run
    ],
)
def test_what_a_page_hides_is_not_read(markup):
    assert html.text_of(markup) == "yes"
