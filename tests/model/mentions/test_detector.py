from types import SimpleNamespace

import torch

from joint.lang import ENGLISH
from joint.model.mentions.detector import _best_for_each_head


def test_a_word_heads_its_best_mention_and_may_head_a_group_too():
    words = ["the", "clerk", "there", "and", "her", "son"]
    spans = torch.tensor([[0, 5], [0, 2], [0, 1], [1, 1], [4, 5]])
    read = SimpleNamespace(spans=spans, heads=torch.tensor([1, 1, 1, 1, 5]))
    is_found, scores = torch.tensor([True, True, True, False, True]), torch.tensor([0.5, 1, 2, 3, 0.1])
    is_kept = _best_for_each_head(is_found, read, scores, SimpleNamespace(words=words, language=ENGLISH))
    assert spans[is_kept].tolist() == [[0, 5], [0, 1], [4, 5]]
