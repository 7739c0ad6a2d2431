"""Time, peak memory and link F1 for one long document: GUM's texts end to end, and odd texts of as many characters.

F1 is by overlap. Beside it stand the best vote's, the dictionary's, and that of the same texts when each is a document.
"""

import argparse
import re
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from multiprocessing import get_context

import numpy as np

from joint import Document, Linker, Mention
from joint.evaluation import bootstrap
from joint.evaluation.overlap import count_by_overlap
from joint.formats.corpora.sources import read_gold
from joint.kb.importers.sources import read_entities
from joint.text.segmentation import find_words
from joint.votes.voting import VOTES
from scripts.evaluation.strategies import DICTIONARY, JOINT, from_text
from scripts.running import run

PERSON = "Marie Curie"
ODD: dict[str, Callable[[str], str]] = {
    "lower case": str.lower,
    "no punctuation": lambda prose: re.sub(r"[^\w ]", " ", prose),
    "one name repeated": lambda prose: f"{PERSON}, " * (len(prose) // 10),
    "a list of names": lambda prose: ", ".join(e.name for e in islice(read_entities(["wikipedia"]), len(prose) // 5)),
    "Chinese characters": lambda prose: "".join(chr(0x4E00 + ord(character) % 256) for character in prose),
}


def measure(text: str, kb: str) -> str:
    linker = Linker.load(kb=kb)
    linker("This wakes the libraries up in Paris.")
    start = time.perf_counter()
    document = linker(f"{PERSON} opened the meeting.\n\n{text}\n\n{PERSON} closed the meeting.")
    seconds = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    chains = {mention.chain for mention in document.mentions if mention.text == PERSON}
    return f"{seconds:.2f} s, {peak / 1e9:.2f} GB; chains of {PERSON}: {len(chains)}"


def joined(documents: list[Document], words: int) -> tuple[list[Document], Document]:
    """Return the first documents with so many words in all, and the same as one."""
    parts, text, mentions = [], "", list[Mention]()
    for document in documents:
        parts.append(document)
        mentions += [
            Mention(m.start + len(text), m.end + len(text), entity=m.entity) for m in document.mentions if m.entity
        ]
        text += f"{document.text}\n\n"
        if (words := words - len(find_words(document.text))) <= 0:
            break
    return parts, Document(text, mentions=mentions)


def accuracy(parts: list[Document], whole: Document, kb: str) -> str:
    linker = Linker.load(kb=kb)

    def f1(predicted: list[Document], gold: list[Document]) -> float:
        counts = [count_by_overlap(*pair, linker.store.resolve) for pair in zip(predicted, gold, strict=True)]
        return 100 * float(bootstrap.measure(np.sum(counts, 0), "f1"))

    scores = {system: f1(output, [whole]) for system, output in from_text(linker, [whole.text]).items()}
    apart, vote = f1(linker([part.text for part in parts]), parts), max(scores[vote] for vote in VOTES)
    return f"F1 {scores[JOINT]:.1f}; apart {apart:.1f}, best vote {vote:.1f}, dictionary {scores[DICTIONARY]:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kb", required=True)
    parser.add_argument("--words", type=int, nargs="+", default=[1_000, 10_000, 100_000])
    parser.add_argument("--odd", action="store_true", help="measure the odd texts too")
    options = parser.parse_args()

    corpus = list(read_gold(["gum:dev", "gum:train"]))
    for words in options.words:
        parts, whole = joined(corpus, words)
        prose = whole.text
        texts = {"prose": prose} | {name: make(prose)[: len(prose)] for name, make in ODD.items() if options.odd}
        for name, text in texts.items():
            with ProcessPoolExecutor(1, get_context("spawn")) as fresh:  # so that each has a peak of its own
                print(f"{words:,} words, {name}: {fresh.submit(measure, text, options.kb).result()}", flush=True)
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            print(f"{words:,} words, prose: {fresh.submit(accuracy, parts, whole, options.kb).result()}", flush=True)


if __name__ == "__main__":
    run(main)
