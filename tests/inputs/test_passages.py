import torch
from hypothesis import given
from hypothesis import strategies as st

from joint.inputs.passages import Passages
from joint.ragged import Groups, pair_key


@given(st.lists(st.integers(1, 1500), min_size=1, max_size=4))
def test_a_word_sees_its_own_document_up_to_two_passages_away(lengths):
    position = torch.cat([torch.arange(length) for length in lengths])
    passages = Passages.of(position)
    expected = [
        min(length, 200 * (at // 200 + 3)) - max(0, 200 * (at // 200 - 2)) for length in lengths for at in range(length)
    ]

    ones = torch.ones_like(position)
    assert passages.sum_around(ones, passages.of_word)[passages.of_word].tolist() == expected
    keys, by_passage = Groups.by_key(pair_key(ones, passages.of_word))
    assert passages.nearby(by_passage.sizes(), keys, ones, passages.of_word).sum(1).tolist() == expected
