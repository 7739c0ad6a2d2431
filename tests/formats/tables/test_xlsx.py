"""openpyxl writes the files."""

import re
from datetime import datetime

import openpyxl
import pytest

import joint
from joint import JointError, KnowledgeBase

pytestmark = pytest.mark.usefixtures("in_a_folder")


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


def test_numbers_read_as_they_are_shown_and_hidden_rows_are_counted():
    workbook = openpyxl.Workbook()
    workbook.active.append(["id", "name", "popularity", "Tag", "Tag"])
    ids = [(9, '"P-"000'), (2.5, "0.00"), (1234567890123456, "General"), (123456789, "0.00E+00"), (4, ";;;")]
    for number, (id, format) in enumerate(ids, 2):
        workbook.active.append([id, "Skylark", 1200, "a", "b"])
        workbook.active.cell(number, 1).number_format = format
        workbook.active.cell(number, 3).number_format = "#,##0"
    workbook.active.row_dimensions[3].hidden = True
    workbook.create_sheet("Sums").append(["=1+1"])
    workbook.save("a.xlsx")
    with pytest.warns(UserWarning) as warned:
        kb = KnowledgeBase.build("a.xlsx", "kb")
    assert [entity.id for entity in kb] == ["P-009", "2.50", "1234567890123456", "123456789", "4"]
    assert (kb.get("4").popularity, kb.get("4").attributes) == (1200, {"Tag": "a", "Tag 2": "b"})
    assert any("hidden or filtered out are read too: 1" in str(warning.message) for warning in warned)
