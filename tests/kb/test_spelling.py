import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from joint.kb.entities import Entity, to_batch
from joint.kb.indexes.spelling import Coverage, Spellings, spell
from joint.kb.indexes.spelling_index import SpellingIndex

NAMES = st.lists(st.text("abcde", min_size=1, max_size=6), min_size=1, max_size=4).map(" ".join).map(spell)


def coverage(left, right):
    return Coverage.both_ways(Spellings.of([spell(left)]), Spellings.of([spell(right)]))


def trigrams(name):
    return [f" {word} "[at : at + 3] for word in name.split() for at in range(len(word))]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("World War II", "the Second World-War"),
        ("Müller, Anna", "ANNA MULLER"),
        ("X200", "x 200"),
        ("St. Mary's", "st mary"),
        ("3rd Army", "Third Army"),
    ],
)
def test_one_name_in_two_spellings(one, other):
    assert [side.letters[0] for side in coverage(one, other)] == [1, 1]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Apollo 13", "Apollo 11"),
        ("World War I", "World War II"),
        ("C++", "C#"),
        ("B 777", "B 7777"),
        ("v 3.1", "v 1.3"),
    ],
)
def test_numbers_and_symbols_tell_names_apart(one, other):
    assert all(side.missing_numbers[0] for side in coverage(one, other))


def test_a_slip_is_not_another_first_name():
    assert coverage("Ingrid Halverson", "Ingrid Halvorsen")[0].worst_word > 0.3
    assert coverage("Astrid Halvorsen", "Tom Halvorsen")[0].worst_word == 0


@given(st.lists(st.tuples(NAMES, NAMES), min_size=1, max_size=5))
def test_coverage_is_that_of_plain_python(pairs):
    left, _ = Coverage.both_ways(*(Spellings.of(list(side)) for side in zip(*pairs, strict=True)))
    expected = [np.mean([gram in trigrams(other) for gram in trigrams(one)]) for one, other in pairs]
    assert left.letters == pytest.approx(expected)


def test_search_finds_slips_plurals_and_aliases_among_many_common_words():
    crowd = [Entity(str(n), f"{word} bull {n}") for n in range(400) for word in ("pit", "red")]
    wanted = [Entity("a", "Pit bull"), Entity("b", "Halvorsen"), Entity("c", "Gout", aliases=["Arthritis, Gouty"])]
    index = SpellingIndex.of(pa.Table.from_batches([to_batch(crowd), to_batch(wanted)]))
    query, name = index.search(Spellings.of(list(map(spell, ["pit bulls", "Halverson", "gouty arthritis", "zzz"]))), 1)
    assert (query.tolist(), index.row_of(name).tolist()) == ([0, 1, 2], [800, 801, 802])
