"""No text needs much more memory than prose does."""

import re

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

import joint
from joint.model.coref import attribution
from joint.model.linking import context, scorer
from joint.model.mentions import mention_encoder, proposer
from joint.paths import SAMPLE

PROSE = " ".join(document.text for document in joint.read(SAMPLE / "train.jsonl"))[:6000]
BUDGETS = [
    (proposer, "_SPANS_AT_ONCE"),
    (mention_encoder, "_WORDS_AT_ONCE"),
    (context, "_MENTIONS_AT_ONCE"),
    (scorer, "_PAIRS_AT_ONCE"),
    (attribution, "_QUOTATIONS_AT_ONCE"),
]


@pytest.fixture
def small_blocks(monkeypatch):
    """So that a page is cut up as a book would be."""

    def shrink():
        for module, name in BUDGETS:
            monkeypatch.setattr(module, name, getattr(module, name) // 16)

    return shrink


class Largest(TorchDispatchMode):
    size = 0

    def __torch_dispatch__(self, operator, types, arguments=(), options=None):
        result = operator(*arguments, **options or {})
        if isinstance(result, torch.Tensor) and not operator.is_view:
            self.size = max(self.size, result.nbytes)
        return result


def largest_tensor(linker, text):
    with Largest() as largest:
        linker(text)
    return largest.size


def test_no_text_makes_a_much_larger_tensor_than_prose(linker, small_blocks):
    small_blocks()
    linker("This makes the tables that all texts share.")
    texts = [PROSE.lower(), re.sub(r"[^\w ]", "", PROSE), "Marie Curie, " * 500, '"Hi," said Al. ' * 170]
    usual = largest_tensor(linker, PROSE)
    assert all(largest_tensor(linker, text) < 2 * usual for text in texts)


def test_scoring_in_blocks_changes_nothing(linker, monkeypatch):
    text = "Marie Curie left Warsaw for Paris. She met Pierre there."
    whole = linker(text)
    monkeypatch.setattr(scorer, "_PAIRS_AT_ONCE", 3)
    assert linker(text) == whole


def test_blocks_change_no_result(linker, small_blocks):
    text = PROSE + ' "Yes," said Marie Curie.' * 20
    whole = linker(text)
    small_blocks()
    cut = linker(text)
    assert [(m.span, m.chain, m.entity) for m in cut.mentions] == [(m.span, m.chain, m.entity) for m in whole.mentions]
    assert [item.score for item in cut.mentions + cut.quotes] == pytest.approx(
        [item.score for item in whole.mentions + whole.quotes], abs=2e-4
    )
