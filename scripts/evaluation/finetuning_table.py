"""Fine-tune on so many of NCBI's training documents, and print a row of docs/training.md. Needs JOINT_DATA."""

import argparse
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np

import joint
from joint import Document, KnowledgeBase, Linker
from joint.evaluation.bootstrap import Bootstrap, Estimate, measure
from joint.evaluation.overlap import count_by_overlap
from joint.evaluation.protocols import answer_key
from joint.formats.corpora.sources import expand, read_gold
from joint.training.cli import train
from joint.training.run_folder import EXPORTED
from scripts.evaluation.linking_table import MEDIC, company_text
from scripts.running import run


def tuned(documents: list[Document], kb: KnowledgeBase, folder: Path, seed: int) -> Path:
    joint.write(documents, folder / "train.jsonl")
    data = [f"--data.train={folder / 'train.jsonl'}", f"--data.kb={kb.folder}", f"--run_dir={folder / 'run'}"]
    train(["--config=configs/finetune.yaml", *data, f"--seed_everything={seed}", "--trainer.logger=false"])
    return folder / "run" / EXPORTED


def link_counts(linker: Linker, gold: list[Document]) -> list[np.ndarray]:
    """[documents, 3] on given mentions, and by overlap from raw text."""
    resolve, given, raw = linker.store.resolve, [], []
    for document in gold:
        verdict = answer_key(document, resolve).judge(linker(document.unlabelled()))
        given.append([len(verdict.found), len(verdict.false), len(verdict.missed)])
        raw.append(count_by_overlap(linker(document.text), document, resolve))
    return [np.array(given), np.array(raw)]


def with_gain(counts: np.ndarray, gain: Estimate) -> str:
    f1 = measure(counts.sum(0), "f1")
    return f"{100 * f1:.1f} ({100 * gain.value:+.1f} [{100 * gain.low:.1f}, {100 * gain.high:.1f}])"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("documents", type=int, help="how many; 0 scores the released model")
    parser.add_argument("--kb", required=True, help="the full KB, for GUM")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    documents, dev = (list(read_gold([f"$JOINT_DATA/ncbi-disease/{split}.jsonl.gz"])) for split in ("train", "dev"))
    Random(options.seed).shuffle(documents)
    documents = documents[: options.documents]
    with TemporaryDirectory(prefix="joint-") as scratch:
        medic = KnowledgeBase.build(expand(f"$JOINT_DATA/{MEDIC}"), Path(scratch, "medic"))
        checkpoint = tuned(documents, medic, Path(scratch), options.seed) if documents else None
        before, after = (link_counts(Linker.load(each, medic), dev) for each in (None, checkpoint))
        bootstrap, general = Bootstrap(len(dev)), Linker.load(checkpoint, options.kb)
        cells = [with_gain(new, bootstrap.compare(new, old)[0]) for new, old in zip(after, before, strict=True)]
        gum = joint.evaluate("gum:dev", general)
        kept = gum["mention_f1"], gum["conll_f1"], gum["link_f1"], company_text(general).model.value
    print(f"| {len(documents)} | {' | '.join([*cells, *(f'{100 * score:.1f}' for score in kept)])} |")


if __name__ == "__main__":
    run(main)
