"""The base of every metric here: micro-averaged precision, recall and F1."""

import torch
from torch import Tensor
from torchmetrics import Metric


class PrecisionRecall(Metric):
    full_state_update = False
    higher_is_better = True
    counts: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.add_state("counts", torch.zeros(4, dtype=torch.float64), dist_reduce_fx="sum")

    def add(self, correct: float, predicted: float, found: float, gold: float) -> None:
        self.counts += self.counts.new_tensor([correct, predicted, found, gold])

    def compute(self) -> dict[str, Tensor]:
        precision, recall = (self.counts[::2] / self.counts[1::2]).nan_to_num(0)
        f1 = (2 * precision * recall / (precision + recall)).nan_to_num(0)
        return {"precision": precision, "recall": recall, "f1": f1}


class MatchF1(PrecisionRecall):
    """F1 for mentions and links, which are either right or wrong."""

    def update(self, found: int, false: int, missed: int) -> None:
        self.add(found, found + false, found, found + missed)

    def compute(self) -> dict[str, Tensor]:
        found, predicted, _, gold = self.counts.clone()
        errors = {"false_positives": predicted - found, "false_negatives": gold - found}
        return super().compute() | {"true_positives": found, **errors}
