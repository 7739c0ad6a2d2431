import torch
from torch import Tensor
from torchmetrics import Metric

BINS = 10


class Calibration(Metric):
    """Expected calibration error: how far links' probabilities are from their share of right ones, in equal bins."""

    full_state_update = False
    higher_is_better = False
    counts: Tensor  # [bins, 3] links, the sum of their probabilities, and the right ones

    def __init__(self) -> None:
        super().__init__()
        self.add_state("counts", torch.zeros(BINS, 3, dtype=torch.float64), dist_reduce_fx="sum")

    def update(self, links: list[tuple[float, bool]]) -> None:
        rows = self.counts.new_tensor([(1, probability, is_right) for probability, is_right in links]).view(-1, 3)
        self.counts.index_add_(0, (rows[:, 1] * BINS).long().clamp(0, BINS - 1), rows)

    def compute(self) -> dict[str, Tensor]:
        links, expected, right = self.counts.T
        return {"error": (expected - right).abs().sum() / links.sum()}
