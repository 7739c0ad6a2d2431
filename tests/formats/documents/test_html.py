import pytest

import joint
from joint import JointError
from joint.formats.documents import html
from tests.formats.reading import one

pytestmark = pytest.mark.usefixtures("in_a_folder")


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


@pytest.mark.parametrize(
    "markup",
    [
        "<p hidden>no <b>no</b></p><p>yes",
        "<p hidden>no<p>yes",
        "<div><p style='display: none'>no</div>yes",
        "<h1 hidden>no</h1><img hidden><a hidden>no</a>yes",
        "<div><span hidden>no</div>yes",
        "<table><tr style='display:none'><td><p>no</p><td>no<tr><td>yes</table>",
        "<dialog>no</dialog><i style='visibility: hidden'>no</i><p hidden=until-found>yes",
        "<body style='display: none'>yes",  # until its script has run
    ],
)
def test_what_a_page_hides_is_not_read(markup):
    assert html.text_of(markup) == "yes"


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        (
            "<table><tr><th><th>Lead<th>Aide<tr><td><p>Oslo</p><td> <td><p>Bo</p></table>",
            "| Lead | Aide\n\nOslo | | Bo",
        ),
        ("<table><tr><td><td><p>Dear Ida,<p>Hello.<td></table>", "Dear Ida,\n\nHello."),
        ("Berg<sup><a href=n>2</a></sup> came 21<sup>st</sup>, 3 km<sup>2</sup>", "Berg 2 came 21st, 3 km2"),
        ("<ruby>東京<rp>(<rt>とうきょう<rp>)</ruby>へ", "東京へ"),
        (
            "<a href=1>Oslo</a><a href=2>Li</a><a href=2>ma</a><span style='display:block'>Rome</span>",
            "Oslo Lima\nRome",
        ),
        ("Oslo" + "<b " * 50_000, "Oslo"),
    ],
    ids=lambda value: value[:20],
)
def test_words_stand_apart_where_a_reader_sees_them_so(markup, text):
    assert html.text_of(markup) == text


def test_a_charset_is_taken_as_a_browser_takes_it():
    assert one("a.html", '<meta charset="iso-8859-1">Šárka’s'.encode("cp1252")).text == "Šárka’s"
    assert one("a.html", "<p>Zoë".encode("utf-16")).text == "Zoë"
    with pytest.warns(UserWarning, match="a.html: some characters are not in its stated charset"):
        assert one("a.html", "<p>Zoë ".encode() + b"\xff").text == "Zoë \ufffd"


def test_a_page_that_would_take_minutes_to_parse_is_refused():
    with pytest.raises(JointError, match="over 10,000 tags open"):
        one("a.html", "<div>" * 200_000)
