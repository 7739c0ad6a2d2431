"""F1ᵉ with and without pooling and fusion: retrained, or switched at prediction time, and on gold chains."""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from joint import Document, KnowledgeBase, Linker
from joint.checkpoints.checkpoint import load_network
from joint.evaluation.bootstrap import Bootstrap
from joint.formats.corpora.sources import read_gold
from joint.inference.runtime.precision import lower_precision
from joint.paths import checkpoint_path
from joint.study.running import study_case
from joint.study.study import Cell, Table
from joint.study.tables import to_markdown
from scripts.running import run

VARIANTS: dict[str, dict[str, Any]] = {
    "as trained": {},
    "neither": {"pooling": False, "fusion": "none"},
    "pooling only": {"pooling": True, "fusion": "none"},
    "fusion only": {"pooling": False},
    **{f"{fusion} fusion": {"fusion": fusion} for fusion in ("mean", "sum", "max")},
    "gold chains": {},
}
RETRAINED = ", retrained"


def count(options: argparse.Namespace, gold: list[Document], variant: str) -> np.ndarray:
    """[documents, 2, 3] counts, on all mentions and on names."""
    if variant.endswith(RETRAINED):
        checkpoint, changes = options.retrained / f"{variant.removesuffix(RETRAINED)}.ckpt", {}
    else:
        checkpoint, changes = checkpoint_path(options.checkpoint), VARIANTS[variant]
    network = load_network(checkpoint, **changes).to(options.device)
    lower_precision(network, "auto")
    linker = Linker(network, KnowledgeBase.open(options.kb), checkpoint)
    counts = []
    for document in tqdm(gold, variant, disable=None):
        case = study_case(linker, document, gold_chains=variant == "gold chains", end_to_end=False)
        case.prepare(seen=None, nil_votes=False)
        counts.append([case.counts("e", "joint", subsets) for subsets in ([], ["name"])])
    return np.array(counts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gold", nargs="+")
    parser.add_argument("--kb", required=True)
    parser.add_argument("--checkpoint")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--retrained", type=Path, help="the folder from retrain_variants.py")
    options = parser.parse_args()

    gold = list(read_gold(options.gold))
    variants = list(VARIANTS)
    if options.retrained:
        variants = [name + RETRAINED for name in ("both", "neither", "pooling only", "fusion only")]
    counts, bootstrap = {variant: count(options, gold, variant) for variant in variants}, Bootstrap(len(gold))
    rows: list[list[Cell]] = [
        [
            variant,
            *(bootstrap.estimate(found[:, subset], "f1") for subset in (0, 1)),
            *bootstrap.compare(found[:, 0], counts[variants[0]][:, 0]),
        ]
        for variant, found in counts.items()
    ]
    print(to_markdown(Table("Ablation", ["variant", "F1ᵉ", "on names", f"against {variants[0]}", "p"], rows)))


if __name__ == "__main__":
    run(main)
