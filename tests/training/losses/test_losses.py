from dataclasses import replace
from types import SimpleNamespace

import pytest
import torch
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode

import joint
from joint import Document, KnowledgeBase, Mention
from joint.checkpoints.checkpoint import read, restore
from joint.document import Layer
from joint.paths import RELEASED_CHECKPOINT, SAMPLE
from joint.training.config import TrainingConfig
from joint.training.data.batches import BatchBuilder
from joint.training.losses.combined import compute_losses

TRAIN = list(joint.read(SAMPLE / "train.jsonl"))
SPANS = Document("Disneyland opened. Fans love the park.", mentions=[Mention(0, 10), Mention(29, 37)])
NAMES = Document("Warsaw fell.", mentions=[Mention(0, 6, entity="Warsaw")], layers={Layer.NAMES_ONLY, Layer.LINKS})
QUIET = TrainingConfig(kb_dropout=0, raw_text=0, given_mentions=0, aligned=0)


@pytest.fixture(scope="module")
def network():
    return restore(read(RELEASED_CHECKPOINT)).eval()


@pytest.fixture
def losses_on(network, linker):
    def compute(*documents):
        batch = BatchBuilder(network, [linker.store], QUIET)(documents, seed=0)
        return compute_losses(network, batch, linker.store, QUIET)

    return compute


@pytest.mark.parametrize("part", ["chain_link", "mention_link", "retrieval", "coreference", "span"])
def test_each_loss_reaches_the_first_layer_of_the_encoder(network, losses_on, part):
    network.zero_grad()
    losses_on(TRAIN[0])[part].backward()
    assert network.encoder.transformer.encoder.layer[0].attention.self.query.weight.grad.abs().sum() > 0
    assert network.encoder.embeddings.grad is None


def test_losses_skip_layers_that_are_not_annotated(losses_on):
    assert set(losses_on(SPANS)) == {"span", "mention", "label"}


def test_a_narrower_corpus_does_not_teach_where_mentions_are(losses_on):
    of_links = {"mention_link", "chain_link", "retrieval", "description"}
    assert set(losses_on(NAMES)) == {"label", "coreference", "chain", "attribution", *of_links}


def test_a_corpus_of_names_says_nothing_against_a_concept(network, tmp_path):
    """It only teaches that the concept is not worth a link."""
    store = KnowledgeBase.build([{"id": "Dog", "name": "Dog"}], tmp_path / "kb", link="names").store
    dog = Mention(0, 7, chain=0, kind="nominal")
    document = Document("The dog barked.", mentions=[dog], layers=TRAIN[0].layers)

    def gradients(link):
        network.zero_grad()
        batch = BatchBuilder(network, [store], replace(QUIET, link=link))([document], 0)
        compute_losses(network, batch, store, QUIET)["chain_link"].backward()
        return [bool(head[-1].bias.grad.any()) for head in (network.chain_scorer.nil, network.chain_scorer.worth)]

    assert (gradients("names"), gradients("all")) == ([False, True], [True, False])


def test_an_anchor_goes_to_the_mention_that_is_headed_in_it(network, linker):
    text = "She met the mayor of Paris and former President Lincoln."
    anchors = [Mention(21, 26, entity="Paris"), Mention(48, 55, entity="Abraham_Lincoln")]
    document = Document(text, mentions=anchors, layers={Layer.PARTIAL, Layer.LINKS})
    batch = BatchBuilder(network, [linker.store], replace(QUIET, aligned=1))([document], 0)
    spans = torch.tensor([[2, 9], [2, 5], [5, 5], [7, 9]])
    mentions = SimpleNamespace(spans=spans, heads=torch.tensor([3, 3, 5, 9]), document=torch.zeros(4, dtype=torch.long))
    assert not len(batch.inputs.given_spans)
    assert batch.targets.of_mentions(mentions).row.tolist() == list(
        map(linker.store.row, [None, None, "Paris", "Abraham_Lincoln"])
    )


def test_a_batchs_losses_are_the_sums_of_its_documents(losses_on):
    chains_only = replace(TRAIN[2], layers=TRAIN[2].layers - {Layer.LINKS})
    links_only = replace(TRAIN[3], layers=TRAIN[3].layers - {Layer.CHAINS})
    documents = [TRAIN[0], SPANS, NAMES, chains_only, TRAIN[1], links_only, Document("So.", layers=TRAIN[0].layers)]
    with torch.no_grad():
        together, apart = losses_on(*documents), list(map(losses_on, documents))
    sums = {name: sum(float(losses.get(name, 0)) for losses in apart) for name in together}
    assert {name: float(loss) for name, loss in together.items()} == pytest.approx(sums, rel=1e-3)


class Waits:
    """Counts the calls that make a host wait for a GPU: for a value, for a shape that depends on values, or a copy."""

    OPERATORS = ("_local_scalar_dense", "nonzero", "unique", "masked_select", "bincount", "repeat_interleave", "isin")
    TRANSFERS = ("tolist", "numpy", "cpu", "new_tensor")

    def __init__(self):
        self.count = 0

    def of(self, work):
        waits = self

        class Operators(TorchDispatchMode):
            def __torch_dispatch__(self, operator, types, arguments=(), options=None):
                name = operator.overloadpacket.__name__
                indices = arguments[1] if name in ("index", "index_put", "index_put_", "_index_put_impl_") else ()
                has_mask = any(index is not None and index.dtype == torch.bool for index in indices)
                waits.count += has_mask or any(part in name for part in waits.OPERATORS)
                return operator(*arguments, **options or {})

        class Transfers(TorchFunctionMode):  # on a CPU these reach no operator
            def __torch_function__(self, function, types, arguments=(), options=None):
                waits.count += getattr(function, "__name__", "") in waits.TRANSFERS
                return function(*arguments, **options or {})

        with Operators(), Transfers():
            work()
        return self.count


def test_waits_are_counted():
    values = torch.arange(4)
    assert Waits().of(lambda: (values[values > 1], values.tolist(), int(values[0]), values.unique(), values + 1)) == 4


def test_a_step_waits_for_the_device_as_often_for_any_batch_and_encodes_it_once(linker):
    network, recipe, passes = restore(read(RELEASED_CHECKPOINT)).train(), TrainingConfig(kb_dropout=0), []
    network.encoder.transformer.register_forward_hook(lambda *_: passes.append(1))

    def waits(documents):
        batch = BatchBuilder(network, [linker.store], recipe)(documents, seed=0)
        return Waits().of(lambda: sum(compute_losses(network, batch, linker.store, recipe).values()).backward())

    waits(TRAIN[:1])  # fills the caches
    assert waits(TRAIN[:2]) == waits(TRAIN[:24]) < 195
    assert len(passes) == 3
