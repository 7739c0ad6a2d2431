"""The table of chain scores in docs/evaluation.md, all from raw text, with 95% intervals. Needs JOINT_DATA."""

import argparse
from collections.abc import Iterator
from functools import cache
from tempfile import TemporaryDirectory

import numpy as np

from joint import Document, KnowledgeBase, Linker
from joint.document import CONFIDENCE, THIRD_PERSON
from joint.evaluation.bootstrap import Bootstrap, Measure
from joint.evaluation.calibration import Calibration
from joint.evaluation.chains import count_gap, count_replacements, count_speakers, placements
from joint.evaluation.overlap import count_by_overlap
from joint.formats.corpora.sources import expand, read_gold
from joint.lang import ENGLISH
from joint.lang.pronouns import Pronoun
from joint.rewrite.resolving import replacements
from joint.training.augment.layouts import with_closed_spaces
from scripts.running import run

Rows = Iterator[tuple[str, str]]
Counts = list[tuple[int, int, int]]
GUM_DEV, LITBANK_DEV = "gum:dev", "$JOINT_DATA/litbank/dev.jsonl.gz"


def gap(linker: Linker) -> Rows:
    pairs = _linked(linker, "$JOINT_DATA/gap/gap-validation.tsv")
    genders = {"": Pronoun.HE | Pronoun.SHE, ", masculine": Pronoun.HE, ", feminine": Pronoun.SHE}
    for name, gender in genders.items():
        counts = [
            count_gap(found, gold) for found, gold in pairs if ENGLISH.pronouns[gold.mentions[0].text.lower()] & gender
        ]
        yield f"GAP validation, F1{name}", _estimate(counts, "f1")


def company(linker: Linker) -> Rows:
    with TemporaryDirectory(prefix="joint-", ignore_cleanup_errors=True) as folder:
        kb = KnowledgeBase.build(expand("$JOINT_DATA/company/entities.csv"), folder)
        pairs = _linked(Linker(linker.network, kb, linker._checkpoint), "$JOINT_DATA/company/gold.jsonl")
    counts = [count_by_overlap(found, gold, str, lambda mention: not mention.extra["named"]) for found, gold in pairs]
    yield "Company, link F1 on pronouns and descriptions", _estimate(counts, "f1")


def resolved_text(linker: Linker) -> Rows:
    for name, source in (("GUM dev", GUM_DEV), ("LitBank dev", LITBANK_DEV)):
        made = [
            (list(replacements(found, CONFIDENCE, THIRD_PERSON, False)), gold)
            for found, gold in _linked(linker, source)
        ]
        counts = [count_replacements(*pair) for pair in made]
        yield f"Resolved text, precision on {name}", _estimate(counts, "precision")
        replaced = [(right + wrong, 0, left) for right, wrong, left in counts]
        yield "… share of third-person pronouns replaced", _estimate(replaced, "recall")


def quotes(linker: Linker) -> Rows:
    yield (
        "LitBank dev, F1 of quotes' speakers",
        _estimate([count_speakers(*p) for p in _linked(linker, LITBANK_DEV)], "f1"),
    )


def calibration(linker: Linker) -> Rows:
    metric = Calibration()
    for pair in _linked(linker, "gum:test"):
        metric.update([(mention.chain_score or 0, is_right) for mention, is_right in placements(*pair)])
    yield "GUM test, calibration error of `chain_score`", f"{metric.compute()['error']:.3f}"


ROWS = {rows.__name__: rows for rows in (gap, company, resolved_text, quotes, calibration)}


@cache
def _linked(linker: Linker, source: str) -> list[tuple[Document, Document]]:
    gold = list(read_gold([source]))
    if source == LITBANK_DEV:
        gold = list(map(with_closed_spaces, gold))
    return list(zip(linker([document.text for document in gold]), gold, strict=True))


def _estimate(counts: Counts, measure: Measure) -> str:
    estimate = Bootstrap(len(counts)).estimate(np.array(counts), measure)
    return f"{100 * estimate.value:.1f} [{100 * estimate.low:.1f}, {100 * estimate.high:.1f}]"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kb", required=True, help="the full KB")
    parser.add_argument("--checkpoint")
    parser.add_argument("--only", nargs="+", choices=ROWS, default=list(ROWS), help="these rows")
    options = parser.parse_args()
    linker = Linker.load(options.checkpoint, options.kb)
    for name in options.only:
        for score, value in ROWS[name](linker):
            print(f"| {score} | {value} |", flush=True)


if __name__ == "__main__":
    run(main)
