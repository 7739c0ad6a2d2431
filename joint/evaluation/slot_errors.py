import torch
from torch import Tensor
from torchmetrics import Metric

from joint.quaero.pairing import Costs, overlapping, pair_slots
from joint.quaero.slots import Slot


class SlotErrorRate(Metric):
    """The least cost of turning the hypothesis into the reference, for each reference slot."""

    full_state_update = False
    higher_is_better = False
    counts: Tensor

    def __init__(self, costs: Costs | None = None) -> None:
        super().__init__()
        self.costs = costs or Costs()
        self.add_state("counts", torch.zeros(2, dtype=torch.float64), dist_reduce_fx="sum")

    def update(self, hypotheses: list[Slot], references: list[Slot]) -> None:
        cost = sum(self.costs.of(pair.outcome) for pair in pair_slots(overlapping(references, hypotheses), self.costs))
        self.counts += self.counts.new_tensor([cost, len(references)])

    def compute(self) -> dict[str, Tensor]:
        return {"error_rate": self.counts[0] / self.counts[1].clamp(min=1)}
