import pytest
from hypothesis import given
from hypothesis import strategies as st

from joint.text.lines import find_lines
from joint.text.name_comparison import UNRELATED, compare_names
from joint.text.names import Form, find_names, parse_name
from joint.text.regions import gazetteer, lies_elsewhere, lies_in


def names_in(text):
    return {text[slice(*span)]: name for span, name in find_names(text, find_lines(text))}


@pytest.mark.parametrize(
    ("text", "written", "words", "form"),
    [
        ("We met Dr. Ida M. Berg there.", "Dr. Ida M. Berg", "ida m berg", Form.PLAIN),
        ("Dear Ida, thank you.", "Ida", "ida", Form.PLAIN),
        ("I saw Ida Tuesday at noon.", "Ida", "ida", Form.PLAIN),
        ("It came from Mei Sun today.", "Mei Sun", "mei sun", Form.PLAIN),
        ("Please ring Ida\nBerg before noon.", "Ida\nBerg", "ida berg", Form.PLAIN),
        ("Regards,\nIda\nHarbour Office", "Ida", "ida", Form.PLAIN),
        ("Sent by Ida Berg/Sales/ACME on time", "Ida Berg", "ida berg", Form.PLAIN),
        ("It is in Berth 12 now.", "Berth 12", "berth 12", Form.PLAIN),
        ("To: Berg, Tove; Holm, Sunniva K.", "Holm, Sunniva K.", "sunniva k holm", Form.INVERTED),
        ("Cc: Berg, Tove, Holm, Sunniva", "Holm, Sunniva", "sunniva holm", Form.INVERTED),
        ('Ask "Berg, Tove" <tb@acme.example>', "Berg, Tove", "tove berg", Form.INVERTED),
        ("It is by Berg, T. and Holm, S. The rest is not.", "Holm, S.", "s holm", Form.INVERTED),
        ("From: Holm, Ida Marie", "Holm, Ida Marie", "ida marie holm", Form.INVERTED),
        ("From: Fischer Ruiz,Tom", "Fischer Ruiz,Tom", "tom fischer ruiz", Form.INVERTED),
        ("To: Berg, May; He, Dr. Wei", "He, Dr. Wei", "wei he", Form.INVERTED),
        ("Good Morning Ida, it is here.", "Ida", "ida", Form.PLAIN),
        ("Ask @Una van den Berg today.", "Una van den Berg", "una van den berg", Form.PLAIN),
        ("Ida Berg VP Sales", "Ida Berg VP Sales", "ida berg", Form.PLAIN),
        ("Write to Ida_Berg2@acme.example.", "Ida_Berg2@acme.example", "ida berg", Form.ADDRESS),
        ("It rains (Berg et al. 2019).", "Berg", "berg", Form.CITED),
        ("It rains (Holm & Berg, 2019a).", "Berg", "berg", Form.CITED),
    ],
)
def test_a_name_is_found_whole(text, written, words, form):
    name = names_in(text)[written]
    assert (" ".join(name.words), name.form) == (words, form)


@pytest.mark.parametrize(
    "text",
    [
        "To: Peter, Tom",
        "Cc: Ida, Tom and Una",
        "To: Ida Berg, Tom Lund",
        "Present: Priya, Tom, Una",
        "I asked Tom, Peter; both agreed.",
        "Thanks, Peter",
        "In Leeds, Peter said so.",
        "We saw Tom, Peter and Una.",
        "Born in: Macon, Georgia",
    ],
)
def test_a_comma_alone_inverts_nothing(text):
    assert {name.form for name in names_in(text).values()} == {Form.PLAIN}


@given(st.lists(st.sampled_from(["Ida", "Berg", "A.", ", ", " ", "\n", ";", "To: ", "a@b.cd", "12", "Dear", "É"])))
def test_names_come_in_order_and_never_overlap(pieces):
    text = "".join(pieces)
    bounds = [offset for span, _ in find_names(text, find_lines(text)) for offset in span]
    assert bounds == sorted(bounds) and all(0 <= offset <= len(text) for offset in bounds)


@pytest.mark.parametrize(
    ("said", "known", "expected"),
    [
        ("Berg, Ida", "Ida Berg", "agrees_in_full"),
        ("Ida M. Berg", "Dr Ida Berg", "agrees_in_full says_more"),
        ("Dick Berg", "Richard Berg", "agrees_in_full by_nickname"),
        ("I. Berg", "Ida Berg", "agrees_in_full by_initial"),
        ("iberg@acme.example", "Ida Berg", "agrees_in_full by_initial"),
        ("Ida Halvorson", "Ida Halvorsen", "agrees_in_full by_slip"),
        ("Sunn", "Sunniva Holm", "agrees_in_part by_clipping"),
        ("Ms Berg", "Mr Berg", "agrees_in_part other_gender"),
        ("Ida Holm", "Ida Berg", "other_surname"),
        ("Dick Holm", "Richard Berg", "other_surname by_nickname"),
        ("Olav K. Berg", "Kari Berg", "other_first_name"),
        ("Holm Ida", "Ida Berg", "other_words"),
        ("Berth 12", "Berth 21", "other_number"),
        ("Paula Roth", "Paul Roth", "other_first_name"),
        ("John Berg Sr.", "John Berg, Jr.", "other_number"),
        ("Ida Berg PhD", "Ida M. Berg", "agrees_in_full"),
        ("Ida K. Berg", "Ida M. Berg", "other_words"),
        ("berg.i+news@acme.example", "Ida Berg", "agrees_in_full by_initial"),
        ("Søren Mc Donald", "Soren McDonald", "agrees_in_full"),
        ("Bob Berg", "J. Robert Berg", "agrees_in_full by_nickname"),
        ("Ida Breg", "Ida Berg", "agrees_in_full by_slip"),
        ("Ida Holm", "Olav Berg", ""),
    ],
)
def test_comparison(said, known, expected):
    comparison = compare_names(parse_name(said), parse_name(known))
    assert {name for name, holds in comparison._asdict().items() if holds} == set(expected.split())
    assert (comparison == UNRELATED) == (not expected)


@pytest.mark.parametrize(
    ("said", "known", "agrees", "differs"),
    [
        ("Oregon", "a city in Oregon", True, False),
        ("American", "a city in Oregon", True, False),
        ("Oregon", "a city in the United States", False, False),
        ("Oregon", "a city in Ohio United States", False, True),
        ("Mexican", "a town in New Mexico", False, True),
        ("Peruvian", "a bank", False, False),
    ],
)
def test_regions(said, known, agrees, differs):
    regions = [gazetteer().among(text.split()) for text in (said, known)]
    assert (lies_in(*regions), lies_elsewhere(*regions)) == (agrees, differs)
