from itertools import combinations

import torch
from hypothesis import given
from hypothesis import strategies as st

from joint.inputs.spans import in_text_order, well_nested
from joint.ragged import Groups, rank_in_group


@given(st.dictionaries(st.tuples(st.integers(0, 9), st.integers(0, 5)), st.integers(-3, 9), min_size=1))
def test_kept_spans_nest_and_only_crossing_ones_are_dropped(scored):
    def cross(a, b):
        return a[0] < b[0] <= a[1] < b[1] or b[0] < a[0] <= b[1] < a[1]

    spans, scores = torch.tensor([(first, first + width) for first, width in scored]), torch.tensor([*scored.values()])
    keep = well_nested(spans, scores)
    kept = spans[keep].tolist()
    assert not any(cross(a, b) for a, b in combinations(kept, 2))
    assert all(any(cross(span, other) for other in kept) for span in spans[~keep & (scores > 0)].tolist())
    assert in_text_order(spans.repeat(2, 1)).tolist() == sorted(spans.tolist(), key=lambda span: (span[0], -span[1]))


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(-50, 50)), min_size=1))
def test_group_operations_match_a_loop(rows):
    group, scores = torch.tensor(rows).T.contiguous()
    groups = Groups(group, 4)
    for number in group.unique():
        own = scores[group == number].float()
        assert torch.allclose(groups.log_softmax(scores)[group == number], own.log_softmax(0), atol=1e-5)
        for reduce in ("sum", "mean", "max"):
            assert torch.isclose(getattr(groups, reduce)(scores.float())[number], getattr(own, reduce)())
        ranks = own.argsort(descending=True, stable=True).argsort()
        assert torch.equal(rank_in_group(scores, group)[group == number], ranks)
