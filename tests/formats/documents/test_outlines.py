"""Slides and Markdown, and the headings that they state."""

import pytest
from pptx import Presentation
from pptx.util import Inches

import joint
from joint import JointError


def headings(document):
    return [(document.text[each["start"] : each["end"]], each["level"]) for each in document.extra["headings"]]


def test_slides_with_their_titles_tables_groups_and_notes(tmp_path):
    slides = Presentation()
    first, second = (slides.slides.add_slide(slides.slide_layouts[number]) for number in (1, 5))
    first.shapes.title.text, first.placeholders[1].text = "The plan", "Ida leads\nOmar helps"
    first.notes_slide.notes_text_frame.text = "Thank Wei."
    second.shapes.title.text, size = "Costs", (Inches(2), Inches(1))
    table = second.shapes.add_table(1, 2, 0, Inches(4), *size).table
    table.cell(0, 0).text, table.cell(0, 1).text = "Oslo", "12"
    second.shapes.add_group_shape().shapes.add_textbox(0, Inches(2), *size).text = "By town"
    slides.save(tmp_path / "a.pptx")

    [document] = joint.read(tmp_path / "a.pptx")
    assert [document.text[start:end].split("\n\n") for start, end in document.extra["pages"]] == [
        ["The plan", "Ida leads", "Omar helps", "Thank Wei."],
        ["Costs", "By town", "Oslo | 12"],
    ]
    assert headings(document) == [("The plan", 1), ("Costs", 1)]


def test_a_slide_with_no_title_is_a_chunk_of_its_own(tmp_path):
    slides = Presentation()
    slides.slides.add_slide(slides.slide_layouts[5]).shapes.title.text = "The plan"
    slides.slides[0].notes_slide.notes_text_frame.text = "Ida leads."
    slides.slides.add_slide(slides.slide_layouts[6]).shapes.add_textbox(0, 0, 9, 9).text = "Omar helps."
    slides.save(tmp_path / "a.pptx")
    [document] = joint.read(tmp_path / "a.pptx")
    assert [chunk.headings for chunk in document.chunks()] == [["The plan"], []]


def test_a_file_that_is_no_presentation_is_named(tmp_path):
    (tmp_path / "a.pptx").write_text("Ida leads")
    with pytest.raises(JointError, match=r"a\.pptx.*PowerPoint"):
        list(joint.read(tmp_path / "a.pptx"))


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_markdown_keeps_its_text_and_only_real_headings_count(tmp_path, line_end):
    text = "---\ntitle: x\n---\n# 😀 Plan #\n\n```sh\n# a comment\n```\n\nCosts\n-----\nIda pays.\n".replace(
        "\n", line_end
    )
    (tmp_path / "a.md").write_bytes(text.encode())
    [document] = joint.read(tmp_path / "a.md")
    assert document.text == text and headings(document) == [("😀 Plan", 1), ("Costs", 2)]
    assert document.chunks()[-1].headings == ["😀 Plan", "Costs"]
