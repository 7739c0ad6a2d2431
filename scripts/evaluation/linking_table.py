"""The tables of link scores: the model beside the best vote and the dictionary, with 95% intervals. Needs JOINT_DATA.

Each row is a function of a Linker with the full KB, and a split: `ROWS["news"](linker, "dev")`.
"""

import argparse
import csv
from collections import Counter
from collections.abc import Callable
from copy import copy
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import numpy as np

from joint import Document, KnowledgeBase, Linker, Mention
from joint.evaluation.dictionary import Dictionary
from joint.evaluation.overlap import count_by_overlap
from joint.evaluation.protocols import answer_key
from joint.evaluation.scorecard import Scorecard
from joint.formats.corpora.sources import expand, read_gold
from scripts.evaluation import people
from scripts.evaluation.strategies import DICTIONARY, HEADER, JOINT, Outputs, Row, by_strategy, from_text, together
from scripts.running import run

MEDIC, COMPANY = "ncbi-disease/medic.jsonl.gz", "company/entities.csv"
_PEOPLE = ("Employee", "Contact")
_SCRATCH = TemporaryDirectory(prefix="joint-", ignore_cleanup_errors=True)


def wikipedia(linker: Linker, split: str = "dev") -> Row:
    return on_given_mentions(f"Wikipedia {split}", linker, _gold(f"wikipedia-links/{split}.jsonl.gz"))


def news(linker: Linker, split: str = "dev") -> Row:
    return on_given_mentions(f"News {split}", linker, _gold(f"wikipedia-links/news-{split}.jsonl.gz"))


def conel(linker: Linker, split: str = "dev") -> Row:
    """It has only a dev split."""
    return on_given_mentions("ConEL-2 dev", linker, _gold("conel/dev.jsonl.gz"))


def ncbi(linker: Linker, split: str = "dev") -> Row:
    """It has only a dev split."""
    return on_given_mentions("NCBI disease dev", _with_kb(linker, MEDIC), _gold("ncbi-disease/dev.jsonl.gz"))


def gum(linker: Linker, split: str = "dev") -> Row:
    return on_given_mentions(f"GUM {split}", linker, list(read_gold([f"gum:{split}"])))


def company_text(linker: Linker, split: str = "dev") -> Row:
    """It has no splits."""
    gold, linker = _gold("company/gold.jsonl"), _with_kb(linker, COMPANY)
    outputs = from_text(linker, [document.text for document in gold], _company_with_short_names(linker._checkpoint))
    counts = _by_overlap(outputs, gold, linker.kb, lambda mention: mention.extra["named"])
    return Row("A company's table", "F1 on names, raw text", counts)


def ncbi_text(linker: Linker, split: str = "dev") -> Row:
    """It has only a dev split."""
    gold, linker = _gold("ncbi-disease/dev.jsonl.gz"), _with_kb(linker, MEDIC)
    outputs = from_text(linker, [document.text for document in gold])
    return Row("NCBI disease dev", "F1 by overlap, raw text", _by_overlap(outputs, gold, linker.kb, lambda _: True))


def news_text(linker: Linker, split: str = "dev") -> Row:
    return _recall_on_news(f"News {split}", linker, linker.kb, split)


def news_text_default_kb(linker: Linker, split: str = "dev") -> Row:
    return _recall_on_news(f"News {split}, default KB", _with_kb(linker, None), linker.kb, split)


def gum_text(linker: Linker, split: str = "dev") -> Row:
    gold = [document.unsegmented() for document in read_gold([f"gum:{split}"])]
    outputs = from_text(linker, [document.text for document in gold])
    return _on_exact_spans(f"GUM {split}", "F1 on names, raw text", outputs, gold, linker, "named_link")


def people_text(name: str, linker: Linker, split: str = "dev") -> Row:
    """They have no splits."""
    answers = people_answers(name, linker)
    counts = {system: people.counts_by_piece(own) for system, own in answers.items()}
    return Row(f"people/{name}", "F1, raw text", counts, calibration_error=people.calibration_error(answers[JOINT]))


def people_answers(name: str, linker: Linker) -> dict[str, list[people.Answer]]:
    gold = people.read_people(name)
    return {system: list(people.answers(output, gold)) for system, output in _people_outputs(name, linker).items()}


@cache
def _people_outputs(name: str, linker: Linker) -> Outputs:
    return from_text(_with_kb(linker, people.table_of(name)), [record["text"] for record in people.read_people(name)])


ROWS: dict[str, Callable[[Linker, str], Row]] = {
    row.__name__: row
    for row in (wikipedia, news, conel, ncbi, gum, company_text, ncbi_text, news_text, news_text_default_kb, gum_text)
} | {name: partial(people_text, name) for name in people.SETS}


def _gold(name: str) -> list[Document]:
    return list(read_gold([f"$JOINT_DATA/{name}"]))


def on_given_mentions(corpus: str, linker: Linker, gold: list[Document]) -> Row:
    link, dictionary = linker.store.link_for(gold[0]), Dictionary(linker.store)
    outputs = by_strategy(linker, [document.unlabelled() for document in gold], link)
    outputs[DICTIONARY] = [dictionary.link_mentions(document, link) for document in gold]
    return _on_exact_spans(corpus, "F1, given mentions", outputs, gold, linker, "link")


def _on_exact_spans(
    corpus: str, score: str, outputs: Outputs, gold: list[Document], linker: Linker, metric: str
) -> Row:
    row, keys = Row(corpus, score, {}), [answer_key(document, linker.store.resolve) for document in gold]
    for system, output in outputs.items():
        scorecard, totals = Scorecard(), []
        for predicted, key in zip(output, keys, strict=True):
            scorecard.add_links(predicted, key)
            totals.append(scorecard.totals(metric))
        right, predictions, _, wanted = np.diff(totals, axis=0, prepend=0).T
        row.counts[system] = np.stack([right, predictions - right, wanted - right], 1)
        if system == JOINT:
            row.calibration_error = scorecard.compute().get("calibration_error")
    return row


def _recall_on_news(corpus: str, linker: Linker, full_kb: KnowledgeBase, split: str) -> Row:
    gold = _gold(f"wikipedia-links/news-{split}.jsonl.gz")
    outputs = from_text(linker, [document.text for document in gold])
    counts = _by_overlap(outputs, gold, full_kb, lambda mention: mention.text[0].isupper())
    return Row(corpus, "Recall of names, raw text", counts, "recall")


def _by_overlap(
    outputs: Outputs, gold: list[Document], kb: KnowledgeBase, is_wanted: Callable[[Mention], bool]
) -> dict[str, np.ndarray]:
    return {
        system: np.array(
            [count_by_overlap(a, b, kb.store.resolve, is_wanted) for a, b in zip(output, gold, strict=True)]
        )
        for system, output in outputs.items()
    }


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
    print(HEADER)
    rows = []
    for name in options.only:
        rows.append(ROWS[name](linker, options.split))
        print(rows[-1], flush=True)
    if len(with_f1 := [row for row in rows if row.measure == "f1"]) > 1:
        print(*together(with_f1), sep="\n")
    if sets := [name for name in options.only if name in people.SETS]:
        print(f"\n{people.HEADER}")
        print(*(people.line(name, _people_outputs(name, linker)) for name in sets), sep="\n")
        answers = [answer for name in sets for answer in people_answers(name, linker)[JOINT]]
        print(f"\nCalibration error over all of them: {people.calibration_error(answers):.3f}")


if __name__ == "__main__":
    run(main)
