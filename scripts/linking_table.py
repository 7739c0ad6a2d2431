"""The README's table of link scores: the model beside the dictionary, with 95% intervals. Needs JOINT_DATA.

Each row is a function of a Linker with the full KB, and a split: `ROWS["news"](linker, "dev")`.
"""

import argparse
import csv
import sys
from collections import Counter
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any

import numpy as np

import joint
from joint import Document, JointError, KnowledgeBase, Linker, Mention
from joint.evaluation.bootstrap import Bootstrap, Estimate, Measure
from joint.evaluation.dictionary import Dictionary
from joint.evaluation.overlap import count_by_overlap
from joint.evaluation.report import DICTIONARY, score_predictions
from joint.formats.corpora import expand, read_gold

MEDIC, COMPANY = "ncbi-disease/medic.jsonl.gz", "company/entities.csv"
_PEOPLE = ("Employee", "Contact")
_SCRATCH = TemporaryDirectory(prefix="joint-", ignore_cleanup_errors=True)


@dataclass
class Row:
    corpus: str
    score: str
    model: Estimate
    dictionary: Estimate
    calibration_error: float | None = None

    def __str__(self) -> str:
        estimates = (
            f"{100 * e.value:.1f} [{100 * e.low:.1f}, {100 * e.high:.1f}]" for e in (self.model, self.dictionary)
        )
        error = "" if self.calibration_error is None else f"{self.calibration_error:.3f}"
        return f"| {' | '.join([self.corpus, self.score, *estimates, error])} |"


def wikipedia(linker: Linker, split: str = "dev") -> Row:
    return _on_given_mentions(f"Wikipedia {split}", linker, _gold(f"wikipedia-links/{split}.jsonl.gz"))


def news(linker: Linker, split: str = "dev") -> Row:
    return _on_given_mentions(f"News {split}", linker, _gold(f"wikipedia-links/news-{split}.jsonl.gz"))


def conel(linker: Linker, split: str = "dev") -> Row:
    """It has only a dev split."""
    return _on_given_mentions("ConEL-2 dev", linker, _gold("conel/dev.jsonl.gz"))


def ncbi(linker: Linker, split: str = "dev") -> Row:
    """It has only a dev split."""
    return _on_given_mentions("NCBI disease dev", _with_kb(linker, MEDIC), _gold("ncbi-disease/dev.jsonl.gz"))


def gum(linker: Linker, split: str = "dev") -> Row:
    """Through `evaluate`, since GUM links only names, and a Linker would link every given mention."""
    scores = joint.evaluate(f"gum:{split}", linker, gold_mentions=True)
    return Row(f"GUM {split}", "F1, given mentions", *_estimates(scores, "link_f1"), scores.get("calibration_error"))


def company_text(linker: Linker, split: str = "dev") -> Row:
    """It has no splits."""
    gold, linker = _gold("company/gold.jsonl"), _with_kb(linker, COMPANY)
    dictionary = Dictionary(_company_with_short_names(linker._checkpoint).store)
    outputs = _from_text(linker, gold), [dictionary.link_text(document, "all") for document in gold]
    estimates = _by_overlap(outputs, gold, linker.kb, "f1", lambda mention: mention.extra["named"])
    return Row("A company's table", "F1 on names, raw text", *estimates)


def ncbi_text(linker: Linker, split: str = "dev") -> Row:
    """It has only a dev split."""
    gold, linker = _gold("ncbi-disease/dev.jsonl.gz"), _with_kb(linker, MEDIC)
    estimates = _by_overlap(_both_from_text(linker, gold, "all"), gold, linker.kb, "f1", lambda _: True)
    return Row("NCBI disease dev", "F1 by overlap, raw text", *estimates)


def news_text(linker: Linker, split: str = "dev") -> Row:
    return Row(f"News {split}", "Recall of names, raw text", *_recall_on_news(linker, linker.kb, split))


def news_text_default_kb(linker: Linker, split: str = "dev") -> Row:
    estimates = _recall_on_news(_with_kb(linker, None), linker.kb, split)
    return Row(f"News {split}, default KB", "Recall of names, raw text", *estimates)


def gum_text(linker: Linker, split: str = "dev") -> Row:
    gold = [document.unsegmented() for document in read_gold([f"gum:{split}"])]
    scores = score_predictions(_from_text(linker, gold), gold, linker.store)
    return Row(f"GUM {split}", "F1 on names, raw text", *_estimates(scores, "named_link_f1"))


ROWS: dict[str, Callable[[Linker, str], Row]] = {
    row.__name__: row
    for row in (wikipedia, news, conel, ncbi, gum, company_text, ncbi_text, news_text, news_text_default_kb, gum_text)
}


def _gold(name: str) -> list[Document]:
    return list(read_gold([f"$JOINT_DATA/{name}"]))


def _on_given_mentions(corpus: str, linker: Linker, gold: list[Document]) -> Row:
    scores = score_predictions(linker([document.unlabelled() for document in gold]), gold, linker.store)
    return Row(corpus, "F1, given mentions", *_estimates(scores, "link_f1"), scores.get("calibration_error"))


def _estimates(scores: dict[str, Any], key: str) -> tuple[Estimate, Estimate]:
    model, dictionary = ([scores[system + key + end] for end in ("", "_low", "_high")] for system in ("", DICTIONARY))
    return Estimate(*model), Estimate(*dictionary)


def _from_text(linker: Linker, gold: list[Document]) -> list[Document]:
    return linker([document.text for document in gold])


def _both_from_text(linker: Linker, gold: list[Document], link: str) -> tuple[list[Document], list[Document]]:
    dictionary = Dictionary(linker.store)
    return _from_text(linker, gold), [dictionary.link_text(document, link) for document in gold]


def _recall_on_news(linker: Linker, full_kb: KnowledgeBase, split: str) -> tuple[Estimate, Estimate]:
    gold = _gold(f"wikipedia-links/news-{split}.jsonl.gz")
    outputs = _both_from_text(linker, gold, "names")
    return _by_overlap(outputs, gold, full_kb, "recall", lambda mention: mention.text[0].isupper())


def _by_overlap(
    outputs: tuple[list[Document], list[Document]],
    gold: list[Document],
    kb: KnowledgeBase,
    measure: Measure,
    is_wanted: Callable[[Mention], bool],
) -> tuple[Estimate, Estimate]:
    model, dictionary = (
        np.array([count_by_overlap(a, b, kb.store.resolve, is_wanted) for a, b in zip(output, gold, strict=True)])
        for output in outputs
    )
    bootstrap = Bootstrap(len(gold))
    return bootstrap.estimate(model, measure), bootstrap.estimate(dictionary, measure)


def _with_kb(linker: Linker, source: str | None) -> Linker:
    """The same network, with a KB built from the reference data, or else with the default one."""
    other = copy(linker)
    other.kb = _kb(source, linker._checkpoint)
    return other


@cache
def _kb(source: str | None, checkpoint: Path) -> KnowledgeBase:
    if source is None:
        return Linker.load(checkpoint).kb
    return KnowledgeBase.build(expand(f"$JOINT_DATA/{source}"), mkdtemp(dir=_SCRATCH.name), checkpoint=checkpoint)


@cache
def _company_with_short_names(checkpoint: Path) -> KnowledgeBase:
    """Whoever wrote a dictionary for this table would add each first name and surname that only one person has."""
    with expand(f"$JOINT_DATA/{COMPANY}").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    words = {row["id"]: row["name"].split() for row in rows if row["type"] in _PEOPLE}
    short_names = {id: {own[0], own[-1]} for id, own in words.items()}
    bearers = Counter(name for names in short_names.values() for name in names)
    bearers.update(alias for row in rows for alias in row["aliases"].split("|"))
    records = []
    for row in rows:
        unique = sorted(name for name in short_names.get(row["id"], ()) if bearers[name] == 1)
        records.append({"id": row["id"], "name": row["name"], "aliases": "|".join([row["aliases"], *unique])})
    return KnowledgeBase.build(records, mkdtemp(dir=_SCRATCH.name), checkpoint=checkpoint)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kb", required=True, help="the full KB")
    parser.add_argument("--checkpoint")
    parser.add_argument("--split", choices=("dev", "test"), default="dev")
    parser.add_argument("--only", nargs="+", choices=ROWS, default=list(ROWS), help="these rows")
    options = parser.parse_args()

    linker = Linker.load(options.checkpoint, options.kb)
    print("| Corpus | Score | Model | Dictionary | Calibration error |\n|---|---|---|---|---|")
    for name in options.only:
        print(ROWS[name](linker, options.split), flush=True)


if __name__ == "__main__":
    try:
        main()
    except JointError as error:
        sys.exit(str(error))
