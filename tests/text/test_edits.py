from hypothesis import given
from hypothesis import strategies as st

from joint.text.edits import Edit, Revision

PIECES = st.lists(st.tuples(st.text("ab", min_size=1, max_size=3), st.text("c", max_size=2), st.text("d", max_size=3)))


@given(PIECES)
def test_kept_text_and_edits_map_both_ways(pieces):
    text, edits, kept = "", [], []
    for same, old, new in pieces:
        kept.append((len(text), len(text) + len(same)))
        text += same + old
        edits.append(Edit(len(text) - len(old), len(text), new))
    revision = Revision(text, edits)
    assert revision.text == "".join(same + new for same, _, new in pieces)
    for start, end in kept:
        assert revision.text[slice(*revision.to_new((start, end)))] == text[start:end]
        assert revision.to_old(revision.to_new((start, end))) == (start, end)


def test_a_part_of_an_edit_stands_for_the_whole():
    revision = Revision("So she left.", [Edit(3, 6, "Ada Lind")])
    assert revision.to_old((7, 11)) == (3, 6)
    assert revision.to_new((4, 11)) == (3, 16)
