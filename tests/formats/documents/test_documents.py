"""What all the readers of documents share: refusals, limits and folders."""

import gzip
import re
import sys
import zipfile

import pytest

import joint
from joint import JointError, files
from joint.formats import office
from tests.formats.reading import one

pytestmark = pytest.mark.usefixtures("in_a_folder")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.rtf", b"{\\rtf1 Oslo}", "save it as .docx"),
        ("a.txt", b"{\\rtf1 Oslo}", "is RTF"),
        ("report", b"%PDF-1.4", "is a PDF"),
        ("a.csv", b"PK\3\4", "is a zip archive"),
        ("a.JPG", b"", "run OCR"),
        ("a.pst", b"", "export the mail"),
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


@pytest.mark.parametrize(("name", "module"), [("a.pdf", "pypdfium2"), ("a.xlsx", "openpyxl"), ("a.xlsx", "xlfmt")])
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
