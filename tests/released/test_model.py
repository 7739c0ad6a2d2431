"""The released model predicts what it did when it was released."""

import json

import pytest

from joint import Linker
from tests.released.golden import GOLDEN, predictions

ROUNDING = 2e-3


def differences(linker):
    found, golden = predictions(linker), [json.loads(line) for line in GOLDEN.read_text().splitlines()]
    expected = [[*row[:-2], *(pytest.approx(score, abs=ROUNDING) for score in row[-2:])] for row in golden]
    return [row for row in found if row not in expected] + [row for row in expected if row not in found]


def test_predictions_on_the_sample():
    assert not differences(Linker.load(precision="fp32"))
