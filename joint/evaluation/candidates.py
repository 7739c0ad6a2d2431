import torch
from torch import Tensor
from torchmetrics import Metric


class CandidateRecall(Metric):
    """The share of linked mentions whose entity is among their candidates, and how many those are."""

    full_state_update = False
    higher_is_better = True
    counts: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.add_state("counts", torch.zeros(3, dtype=torch.float64), dist_reduce_fx="sum")

    def update(self, candidates: list[set[int]], gold: list[int]) -> None:
        found = sum(entity in options for entity, options in zip(gold, candidates, strict=True))
        self.counts += self.counts.new_tensor([found, sum(map(len, candidates)), len(gold)])

    def compute(self) -> dict[str, Tensor]:
        recall, size = (self.counts[:2] / self.counts[2]).nan_to_num(0)
        return {"recall": recall, "mean_size": size}
