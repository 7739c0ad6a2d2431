from copy import deepcopy

import pytest
import torch

from joint.model.features import mlp
from joint.training.padding import pad_linear_layers, rounded_up


@pytest.mark.parametrize("shape", [(0, 6), (6,), (33, 6), (3, 50, 6)])
def test_padding_changes_no_result_or_gradient(shape):
    torch.manual_seed(0)
    plain, inputs = mlp(6, 8, 2, 0), torch.randn(shape)
    padded = deepcopy(plain)
    pad_linear_layers(padded)

    def results(network):
        outputs = network(inputs)
        return [outputs, *torch.autograd.grad(outputs.square().sum(), list(network.parameters()))]

    assert "forward" in vars(padded[0])
    torch.testing.assert_close(results(padded), results(plain))


def test_few_sizes_are_left_and_little_is_wasted():
    sizes = {rows: rounded_up(rows) for rows in range(1, 20_000)}
    assert len(set(sizes.values())) < 40
    assert all(rows <= size <= max(rows + 31, 1.25 * rows) for rows, size in sizes.items())
