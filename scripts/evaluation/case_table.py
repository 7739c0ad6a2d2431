"""The share of short cases that pass, for `joint` and for the best vote. Needs JOINT_DATA.

With `--later-clues`, it also scores made documents by the three ways in which a chain can help (Labat and Aufrant).
"""

import argparse
import json
import runpy
import sys
from collections import defaultdict
from collections.abc import Iterator
from tempfile import TemporaryDirectory

import numpy as np

import joint
from joint import Document, KnowledgeBase, Linker, Mention
from joint.formats.corpora.sources import expand
from joint.votes.alignment import head_of
from scripts.evaluation.strategies import HEADER, JOINT, Row, from_text
from scripts.running import run

CASES = ("plain-cases/cases", "report-cases/later-clues", "report-cases/table-cases", "report-cases/more-cases")


def share_row(corpus: str, score: str, results: dict[str, list[bool]]) -> Row:
    counts = {system: np.array([(result, 0, not result) for result in own], int) for system, own in results.items()}
    return Row(corpus, score, counts, "recall")


def cases(linker: Linker, name: str) -> Row:
    passes = runpy.run_path(str(expand("$JOINT_DATA/plain-cases/check.py")))["passes"]
    results = defaultdict[str, list[bool]](list)
    for case in map(json.loads, expand(f"$JOINT_DATA/{name}.jsonl").read_text("utf-8").splitlines()):
        with TemporaryDirectory(prefix="joint-", ignore_cleanup_errors=True) as folder:
            kb = (
                KnowledgeBase.build(case["table"], folder, checkpoint=linker._checkpoint)
                if "table" in case
                else linker.kb
            )
            outputs = from_text(Linker(linker.network, kb, linker._checkpoint), [case["text"]])
        for system, [document] in outputs.items():
            results[system].append(passes(case, document.to_dict()))
    return share_row(name, "Share that pass", results)


def later_clues(linker: Linker, path: str) -> Iterator[Row]:
    """A document passes if its name has the entity that the description tells."""
    made = list(joint.read(path))
    settled = [document for document in made if any(mention.entity for mention in document.mentions)]
    outputs = from_text(linker, [document.text for document in settled])
    by_configuration = defaultdict[str, dict[str, list[bool]]](lambda: defaultdict(list))
    for number, gold in enumerate(settled):
        name, description = (mention for mention in gold.mentions if mention.entity)
        alone = [_headed_in(mention, outputs[JOINT][number]).alone for mention in (name, description)]
        first, later = (link is not None and link.entity == name.entity for link in alone)
        configuration = "the name is clear" if first else "the description is" if later else "only their sum is"
        for system, output in outputs.items():
            for key in ("all", configuration):
                by_configuration[key][system].append(_headed_in(name, output[number]).entity == name.entity)
    for configuration, results in sorted(by_configuration.items()):
        yield share_row(f"{path}: {configuration} ({len(results[JOINT]):,})", "Names right", results)

    for score, documents in (
        ("chained, as they should be", settled),
        ("chained wrongly", [d for d in made if d not in settled]),
    ):
        pairs = zip(documents, linker([document.text for document in documents]), strict=True)
        chained = [_are_chained(gold.mentions[0], gold.mentions[-1], predicted) for gold, predicted in pairs]
        print(f"{path}: {np.mean(chained):.1%} of {len(chained):,} descriptions are {score}", file=sys.stderr)


def _headed_in(gold: Mention, predicted: Document) -> Mention:
    start, end = gold.head or gold.span
    headed = [mention for mention in predicted.mentions if start <= head_of(mention)[0] < end]
    return min(headed, key=lambda mention: mention.end - mention.start, default=Mention(start, end))


def _are_chained(one: Mention, other: Mention, predicted: Document) -> bool:
    chain = _headed_in(one, predicted).chain
    return chain is not None and chain == _headed_in(other, predicted).chain


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kb", required=True, help="the full KB")
    parser.add_argument("--checkpoint")
    parser.add_argument("--only", nargs="*", choices=CASES, default=CASES, help="these cases")
    parser.add_argument("--later-clues", nargs="+", default=[], help="files from `python -m scripts.data.made_links`")
    options = parser.parse_args()
    linker = Linker.load(options.checkpoint, options.kb)
    print(HEADER)
    for name in options.only:
        print(cases(linker, name), flush=True)
    for path in options.later_clues:
        print(*later_clues(linker, path), sep="\n", flush=True)


if __name__ == "__main__":
    run(main)
