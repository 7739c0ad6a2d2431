"""The table of French scores, all on dev. Needs JOINT_DATA."""

import argparse
import runpy
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import regex

import joint
from joint import Document, Linker
from joint.evaluation.bootstrap import Bootstrap
from joint.evaluation.dictionary import Dictionary
from joint.formats.corpora.sources import expand
from joint.lang import FRENCH
from joint.votes.alignment import head_of
from scripts.evaluation.case_table import share_row
from scripts.evaluation.linking_table import on_given_mentions
from scripts.evaluation.strategies import DICTIONARY, HEADER, by_strategy
from scripts.running import run

CASES = Path(__file__).with_name("french_cases")
_MARK = regex.compile(r"\[([^|\]]+)\|(\w)(?:=([^\]]*))?\]")
_TYPES = {"person": "person", "location": "place", "organization": "organization"}


def read_cases(path: Path) -> Iterator[dict[str, Any]]:
    """Yield them in the layout of `plain-cases`."""
    for line in path.read_text("utf-8").splitlines():
        if line.startswith("#"):
            continue
        kind, marked = line.replace("\\n", "\n").split("\t")
        case: dict[str, Any] = {"kind": kind, "text": _MARK.sub(r"\1", marked), "same": [], "apart": [], "links": []}
        marks = []
        for mark in _MARK.finditer(marked):
            start = len(_MARK.sub(r"\1", marked[: mark.start()]))
            marks.append((span := (start, start + len(mark[1])), mark[2]))
            case["links"] += [] if mark[3] is None else [(span, mark[3] or None)]
        for (one, its_chain), (other, chain) in combinations(marks, 2):
            case["same" if chain == its_chain else "apart"].append((one, other))
        yield case


def cases(linker: Linker) -> str:
    with_default_kb = Linker.load(linker._checkpoint, f"wikipedia-{FRENCH.code}")
    return "\n".join(_cases_row(with_default_kb, path) for path in sorted(CASES.glob("*.txt")))


def _cases_row(linker: Linker, path: Path) -> str:
    passes = runpy.run_path(str(expand("$JOINT_DATA/plain-cases/check.py")))["passes"]
    results = defaultdict[str, list[bool]](list)
    for case in read_cases(path):
        text = Document(case["text"], language=FRENCH.code)
        outputs = by_strategy(linker, [text]) | {DICTIONARY: [Dictionary(linker.store).link_text(text, "names")]}
        for system, [document] in outputs.items():
            results[system].append(passes(case, document.to_dict()))
    return str(share_row(f"Cases: {path.stem}", "Share that pass", results))


def democrat(linker: Linker) -> str:
    scores = joint.evaluate([document.unsegmented() for document in _dev("democrat")], linker)
    value, low, high = (100 * scores[f"conll_f1{part}"] for part in ("", "_low", "_high"))
    return f"| Democrat dev | CoNLL F1 with singletons, raw text | {value:.1f} [{low:.1f}, {high:.1f}] |"


def wikipedia(linker: Linker) -> str:
    return str(on_given_mentions("French Wikipedia dev", linker, _dev("wikipedia-links")))


def winer(linker: Linker) -> str:
    gold = _dev("winer")
    counts = list(map(count_names, linker([document.unannotated() for document in gold]), gold))
    f1 = Bootstrap(len(counts)).estimate(np.array(counts), "f1")
    estimate = f"{100 * f1.value:.1f} [{100 * f1.low:.1f}, {100 * f1.high:.1f}]"
    return f"| WiNER dev | F1 of people, places and organisations | {estimate} |"


def count_names(predicted: Document, gold: Document) -> tuple[int, int, int]:
    """Count those found, false and missed. One is found by a mention of its type that holds it and is headed in it."""
    wanted = {(*mention.span, _TYPES[mention.type]) for mention in gold.mentions if mention.type in _TYPES}
    found, false = set[tuple[int, int, str]](), 0
    for mention in (own for own in predicted.mentions if own.type in _TYPES.values()):
        head, _ = head_of(mention)
        held = (
            (start, end, type) for start, end, type in wanted - found if mention.start <= start and end <= mention.end
        )
        if names := [(start, end, type) for start, end, type in held if start <= head < end and type == mention.type]:
            found.add(max(names, key=lambda name: name[1] - name[0]))
        else:
            false += mention.kind == "name"
    return len(found), false, len(wanted - found)


def _dev(corpus: str) -> list[Document]:
    documents = joint.read(expand(f"$JOINT_DATA/french/{corpus}/dev.jsonl.gz"))
    return [replace(document, language=FRENCH.code) for document in documents]


ROWS = {row.__name__: row for row in (democrat, wikipedia, winer, cases)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kb", required=True, help="the French KB")
    parser.add_argument("--checkpoint", default="french")
    parser.add_argument("--only", nargs="+", choices=ROWS, default=list(ROWS), help="these rows")
    options = parser.parse_args()
    linker = Linker.load(options.checkpoint, options.kb)
    print(HEADER)
    for name in options.only:
        print(ROWS[name](linker), flush=True)


if __name__ == "__main__":
    run(main)
