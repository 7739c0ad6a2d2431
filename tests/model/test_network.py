from dataclasses import replace
from itertools import combinations

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from joint import Document, Mention, formats
from joint.document import Layer
from joint.inference.predictor import read_document
from joint.model.antecedents import Antecedents, decode_chains
from joint.model.checkpoint import load_network
from joint.model.fusion import ChainFusion
from joint.model.inputs import prepare
from joint.model.masked_kb import KBView
from joint.model.mentions import well_nested
from joint.model.ops import group_log_softmax, group_rank
from joint.model.scorer import Owners
from joint.paths import RELEASED_CHECKPOINT, SAMPLE
from joint.training.config import TrainingConfig
from joint.training.losses import compute_losses

PARK = Document("Disneyland opened. Fans love the park.", mentions=[Mention(0, 10, chain=0), Mention(29, 37, chain=0)])


@pytest.fixture
def network():
    return load_network(RELEASED_CHECKPOINT)


def losses_on(document, network, linker):
    inputs = prepare(document, network.encoder.tokenizer)
    return compute_losses(network, document, inputs, KBView(linker._kb, network.space), TrainingConfig())


@pytest.mark.parametrize("part", ["chain_link", "mention_link", "retrieval", "coreference", "span"])
def test_each_loss_reaches_the_first_layer_of_the_encoder(network, linker, part):
    losses_on(next(formats.read(SAMPLE / "train.jsonl")), network, linker)[part].backward()
    assert network.encoder.transformer.encoder.layer[0].attention.self.query.weight.grad.abs().sum() > 0
    assert network.encoder.embeddings.grad is None


def test_losses_skip_layers_that_are_not_annotated(network, linker):
    assert set(losses_on(PARK, network, linker)) == {"span", "mention", "label"}


def test_a_chain_pools_its_mentions_candidates(network, linker):
    def rows(**config):
        network.config = replace(network.config, **config)
        resolution = read_document(network, linker._kb, PARK, keep_chains=True).findings
        own = resolution.alone.candidates
        return [set(own.row[own.owner == m].tolist()) for m in (0, 1)], set(resolution.together.candidates.row.tolist())

    (name, description), pooled = rows()
    assert pooled == name | description != name
    assert rows(pooling=False)[1] == name
    assert len(rows(pooling=True, pool_size=3)[1]) == 3


@pytest.mark.parametrize(("how", "expected"), [("mean", [2, 1]), ("sum", [4, 2]), ("max", [3, 2])])
def test_fusion(how, expected):
    vectors = torch.tensor([[1.0, 2], [9, 9], [3, 0]])
    mentions = Owners(vectors, vectors[:, :1], vectors, torch.tensor([], dtype=torch.long), torch.zeros(3))
    fused = ChainFusion(2, 1)(mentions, torch.ones(3), torch.tensor([0, 1, 0]), torch.ones(3, dtype=torch.bool), how)
    assert fused.vectors.tolist() == [expected, [9, 9]]


def test_a_mention_joins_the_chain_with_most_of_its_probability():
    index = torch.tensor([[0, 0, 0], [0, 0, 0], [0, 1, 1], [0, 1, 2]])
    scores = torch.tensor([[-1e4] * 3, [9, -1e4, -1e4], [-9, -9, -1e4], [2, 2, 2.3]])
    assert decode_chains(Antecedents(index, scores, scores)).tolist() == [0, 0, 1, 0]


@given(st.dictionaries(st.tuples(st.integers(0, 9), st.integers(0, 5)), st.integers(-3, 9), min_size=1))
def test_kept_spans_nest_and_only_crossing_ones_are_dropped(scored):
    def cross(a, b):
        return a[0] < b[0] <= a[1] < b[1] or b[0] < a[0] <= b[1] < a[1]

    spans, scores = torch.tensor([(first, first + width) for first, width in scored]), torch.tensor([*scored.values()])
    keep = well_nested(spans, scores)
    kept = spans[keep].tolist()
    assert not any(cross(a, b) for a, b in combinations(kept, 2))
    assert all(any(cross(span, other) for other in kept) for span in spans[~keep & (scores > 0)].tolist())


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(-50, 50)), min_size=1))
def test_group_operations_match_a_loop(rows):
    group, scores = torch.tensor(rows).T.contiguous()
    for number in group.unique():
        own = scores[group == number].float()
        assert torch.allclose(group_log_softmax(scores, group, 4)[group == number], own.log_softmax(0), atol=1e-5)
        ranks = own.argsort(descending=True, stable=True).argsort()
        assert torch.equal(group_rank(scores, group)[group == number], ranks)


@pytest.mark.parametrize("text", ["Some words here. " * 400, "word " * 900, "A" + " b" * 230 + ". Then more. " * 90])
def test_windows_cover_every_token(network, text):
    inputs = prepare(Document(text), network.encoder.tokenizer)
    sizes = network.encoder._window_sizes(inputs)
    assert sum(sizes) == len(inputs.tokens) and 0 < min(sizes) <= max(sizes) <= network.encoder.room


def test_a_narrower_corpus_does_not_teach_where_mentions_are(network, linker):
    names = Document("Warsaw fell.", mentions=[Mention(0, 6, entity="Warsaw")], layers={Layer.NAMES_ONLY, Layer.LINKS})
    assert set(losses_on(names, network, linker)) == {"label", "coreference", "mention_link", "chain_link", "retrieval"}
