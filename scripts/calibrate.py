"""Fit a checkpoint's `chain_score` on held-out documents that mark all their mentions and chains."""

import argparse
import sys

import torch
from torch import Tensor
from torch.nn import functional as F

from joint import Document, JointError, Linker
from joint.evaluation.chains import placements
from joint.formats.corpora import read_gold
from joint.inference.predictor import predict
from joint.model import checkpoint as checkpoints
from joint.model.confidence import ChainConfidence, Support
from joint.model.migrations import PREFIX

STEPS, DECAY = 1500, 0.1


def examples(linker: Linker, gold: Document) -> tuple[Tensor, Tensor]:
    """The features of each mention that is found in the raw text, and whether it is well placed."""
    prediction = predict(linker.network, linker.store, gold.unannotated().unsegmented())
    predicted = prediction.joint()
    if not prediction.output or prediction.output.support is None:
        return torch.empty(0, sum(Support.layout().values())), torch.empty(0)
    is_placed = {mention.span: is_right for mention, is_right in placements(predicted, gold)}
    answers = [is_placed[mention.span] for mention in predicted.mentions]
    return prediction.output.support[torch.tensor(prediction.shown)].stack().cpu(), torch.tensor(answers).float()


def fitted(features: Tensor, answers: Tensor) -> ChainConfidence:
    torch.manual_seed(0)
    confidence, support = ChainConfidence().requires_grad_(), Support.unstack(features)
    confidence.hidden.reset_parameters()
    optimizer = torch.optim.AdamW(confidence.parameters(), lr=0.01, weight_decay=DECAY)
    for _ in range(STEPS):
        optimizer.zero_grad()
        F.binary_cross_entropy_with_logits(confidence(support), answers).backward()
        optimizer.step()
    return confidence


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint")
    parser.add_argument("output", help="where to write the calibrated checkpoint")
    parser.add_argument("--gold", nargs="+", default=["gum:dev-open"])
    parser.add_argument("--kb")
    options = parser.parse_args()
    linker = Linker.load(options.checkpoint, options.kb)
    features, answers = map(torch.cat, zip(*(examples(linker, gold) for gold in read_gold(options.gold)), strict=True))
    checkpoint = checkpoints.read(options.checkpoint)
    checkpoint["state_dict"] |= fitted(features, answers).half().state_dict(prefix=f"{PREFIX}confidence.")
    checkpoint["joint"]["features"] |= {
        f"confidence.{layer}": {"inputs": Support.layout()} for layer in ("hidden", "direct")
    }
    checkpoints.write(checkpoint, options.output)


if __name__ == "__main__":
    try:
        main()
    except JointError as error:
        sys.exit(str(error))
