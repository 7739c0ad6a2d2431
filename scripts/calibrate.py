"""Fit the doubt in a checkpoint's `chain_score` and `score`, on held-out documents with gold chains."""

import argparse
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional as F

from joint import Document, Linker
from joint.checkpoints import checkpoint as checkpoints
from joint.checkpoints.migrations import PREFIX
from joint.checkpoints.transfer import layouts_of
from joint.document import Layer
from joint.evaluation.chains import GoldChains, placements
from joint.formats.corpora.sources import read_gold
from joint.inference.predictor import predict
from joint.model.coref.confidence import Calibrator, DeepCalibrator, Support
from joint.model.features import Features
from joint.model.linking.confidence import LinkSupport
from joint.ragged import Tensors
from joint.training.augment.layouts import as_transcript, with_closed_spaces
from scripts.running import run

STEPS, DECAY = 1500, 0.1
UNKNOWN = -1


@dataclass
class Examples(Tensors):
    """A row for each mention that is found in the raw text. An answer is 1, 0 or UNKNOWN."""

    support: Tensor
    link_support: Tensor
    is_placed: Tensor  # with most of the others in its chain
    is_with_sources: Tensor  # with most of the mentions that its chain's link comes from


def examples(linker: Linker, gold: Document) -> Iterator[Examples]:
    prediction = predict(linker.network, linker.store, gold.unannotated().unsegmented())
    predicted = prediction.joint()
    output, shown = prediction.output, torch.tensor(prediction.shown)
    if output is None or output.confidence is None or not len(shown):
        return
    support, link_support = output.confidence.support[shown], output.confidence.link_support[shown]
    placed = {} if Layer.PARTIAL in gold.layers else {m.span: is_right for m, is_right in placements(predicted, gold)}
    is_placed = [placed.get(mention.span, UNKNOWN) for mention in predicted.mentions]
    with_sources = _with_sources(predicted, gold, link_support.is_source.tolist())
    answers = torch.tensor([is_placed, with_sources]).float()
    yield Examples(support.stack().cpu(), link_support.stack().cpu(), *answers)


def _with_sources(predicted: Document, gold: Document, is_source: list[bool]) -> list[int]:
    """Only chains with a name are judged, since nearly all the linked ones have one."""
    numbers = list(map(GoldChains(gold).of, predicted.mentions))
    sources, sizes = defaultdict[int | None, Counter[int]](Counter), Counter(m.chain for m in predicted.mentions)
    for mention, number, counts in zip(predicted.mentions, numbers, is_source, strict=True):
        if counts and number is not None and mention.kind == "name":
            sources[mention.chain][number] += 1
    return [
        number == sources[mention.chain].most_common(1)[0][0]
        if mention.chain in sources and sizes[mention.chain] > 1 and number is not None
        else UNKNOWN
        for mention, number in zip(predicted.mentions, numbers, strict=True)
    ]


def fit(calibrator: Calibrator, logits: Tensor, features: Features, answers: Tensor) -> None:
    is_known = answers != UNKNOWN
    logits, features, answers = logits[is_known], features[is_known], answers[is_known]
    calibrator.requires_grad_()
    optimizer = torch.optim.AdamW(calibrator.parameters(), lr=0.01, weight_decay=DECAY)
    for _ in range(STEPS if len(answers) else 0):
        optimizer.zero_grad()
        F.binary_cross_entropy_with_logits(calibrator(logits, features), answers).backward()
        optimizer.step()
    calibrator.requires_grad_(False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint")
    parser.add_argument("output", help="where to write the calibrated checkpoint")
    parser.add_argument("--gold", nargs="+", default=["gum:dev-open", "$JOINT_DATA/litbank/dev.jsonl.gz"])
    parser.add_argument("--kb")
    options = parser.parse_args()
    linker = Linker.load(options.checkpoint, options.kb)
    gold = (as_transcript(with_closed_spaces(document)) for document in read_gold(options.gold))
    checkpoint = checkpoints.read(options.checkpoint)
    if parts := [part for document in gold for part in examples(linker, document)]:
        _calibrate(checkpoint, Examples.stacked(parts))
    else:
        print("The model finds no mention in the gold, so it stays uncalibrated.", file=sys.stderr)
    checkpoints.write(checkpoint, options.output, compress=True)


def _calibrate(checkpoint: checkpoints.Checkpoint, found: Examples) -> None:
    support, link_support = Support.unstack(found.support), LinkSupport.unstack(found.link_support)
    of_chains, of_links = DeepCalibrator(Support), Calibrator(LinkSupport)
    torch.manual_seed(0)
    of_chains.hidden.reset_parameters()  # from zeros it would learn nothing
    fit(of_chains, support.own_choice, support, found.is_placed)
    link_support.chain_logit = of_chains(support.own_choice, support)
    fit(of_links, link_support.chain_logit, link_support, found.is_with_sources)

    for name, calibrator in (("confidence", of_chains), ("link_confidence", of_links)):
        checkpoint["state_dict"] |= calibrator.half().state_dict(prefix=f"{PREFIX}{name}.")
        checkpoint["joint"]["features"] |= {f"{name}.{layer}": own for layer, own in layouts_of(calibrator).items()}


if __name__ == "__main__":
    run(main)
