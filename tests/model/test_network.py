import pytest
import torch

from joint import Document, Mention
from joint.checkpoints.checkpoint import load_network
from joint.inference.predictor import predict
from joint.model.linking.fusion import FUSIONS, Members
from joint.paths import RELEASED_CHECKPOINT
from joint.ragged import Groups

PARK = Document("Disneyland opened. Fans love the park.", mentions=[Mention(0, 10, chain=0), Mention(29, 37, chain=0)])


def test_a_chain_pools_its_mentions_candidates(linker):
    def rows(**config):
        output = predict(load_network(RELEASED_CHECKPOINT, **config), linker.store, PARK, keep_chains=True).output
        own = output.mention_links.candidates.rows_by_cluster()
        return (own[0], own[1]), output.chain_links.candidates.rows_by_cluster()[0]

    (name, description), pooled = rows(pool_size=64)
    assert pooled == name | description != name
    assert rows(pooling=False, pool_size=64)[1] == name
    assert len(rows(pool_size=3)[1]) == 3


@pytest.mark.parametrize(("how", "expected"), [("mean", [2, 1]), ("sum", [4, 2]), ("max", [3, 2])])
def test_fusion(how, expected):
    values = torch.tensor([[1.0, 2], [9, 9], [3, 0]])
    fused = FUSIONS[how](2, {})(Members(values, values, values, torch.ones(3)), Groups(torch.tensor([0, 1, 0]), 2))
    assert fused.tolist() == [expected, [9, 9]]
