import pytest

import joint
from joint import Document, JointError, Mention, Quote
from joint.evaluation.chains import count_gap, count_replacements, count_speakers, placements
from joint.rewrite.resolving import replacements

HEADER = "ID\tText\tPronoun\tPronoun-offset\tA\tA-offset\tA-coref\tB\tB-offset\tB-coref\tURL"
TEXT = "Ida met Eva Berg. She left."
ROW = f"one\t{TEXT}\tShe\t18\tIda\t0\tFALSE\tEva Berg\t8\tTRUE\thttp://example.org/Eva_Berg"


def chained(*chains):
    return Document(
        TEXT, mentions=[Mention(*span, chain=c) for span, c in zip([(0, 3), (8, 16), (18, 21)], chains, strict=True)]
    )


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("gap.tsv", f"{HEADER}\n{ROW}\n"),
        ("gap.tsv", f"GAP\r\n{HEADER.upper()}\r\n\r\n{ROW.replace('TRUE', 'true')}"),
        ("gap.tsv", f"{HEADER}\n{ROW}".replace("\t", ";")),
        ("gap.csv", f'"{HEADER}"\n"{ROW}"'.replace("\t", '","')),
    ],
)
def test_gap(name, text, tmp_path):
    (tmp_path / name).write_bytes(text.encode())
    [gold] = joint.read(tmp_path / name)
    assert not gold.extra
    counts = [count_gap(chained(*chains), gold) for chains in ([0, 1, 1], [0, 1, 0], [0, 1, 2], [0, 0, 0])]
    assert counts == [(1, 0, 0), (0, 1, 1), (0, 0, 1), (1, 1, 0)]


def test_a_bad_row_of_gap_is_named(tmp_path):
    (tmp_path / "gap.tsv").write_text(f"{HEADER}\n{ROW.replace('FALSE', 'no')}")
    with pytest.raises(JointError, match=r"gap.tsv:2: A-coref must be TRUE or FALSE"):
        list(joint.read(tmp_path / "gap.tsv"))


def test_gap_validation_has_its_published_size_and_balance(data):
    pronouns = [document.mentions[0].text.lower() for document in joint.read(data / "gap" / "gap-validation.tsv")]
    assert (len(pronouns), sum(pronoun in ("he", "his", "him") for pronoun in pronouns)) == (454, 227)


def test_placements_replacements_and_speakers():
    gold, wrong = chained(0, 1, 1), chained(0, 1, 0)
    assert [is_right for _, is_right in placements(gold, gold)] == [True] * 3
    assert [is_right for _, is_right in placements(wrong, gold)] == [False] * 3

    def counts(predicted):
        return count_replacements(list(replacements(predicted, 0, ["she"], False)), gold)

    assert [counts(gold), counts(wrong), counts(chained(0, 1, 2))] == [(1, 0, 0), (0, 1, 0), (0, 0, 1)]
    gold.quotes, wrong.quotes = [Quote(0, 3, 1)], [Quote(0, 3, 0)]
    assert [count_speakers(gold, gold), count_speakers(wrong, gold)] == [(1, 0, 0), (0, 1, 1)]
