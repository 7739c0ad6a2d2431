"""Time and peak memory for one long document: GUM's texts end to end, and then odd texts of as many characters."""

import argparse
import re
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from multiprocessing import get_context

from joint import JointError, Linker
from joint.formats.corpora import read_gold
from joint.kb.sources import read_entities
from joint.text.segmentation import find_words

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kb", required=True)
    parser.add_argument("--words", type=int, nargs="+", default=[1_000, 10_000, 100_000])
    parser.add_argument("--odd", action="store_true", help="measure the odd texts too")
    options = parser.parse_args()

    corpus = "\n\n".join(document.text for document in read_gold(["gum:train"]))
    for words in options.words:
        prose = corpus[: corpus.index(". ", find_words(corpus)[words][0]) + 1]
        texts = {"prose": prose} | {name: make(prose)[: len(prose)] for name, make in ODD.items() if options.odd}
        for name, text in texts.items():
            with ProcessPoolExecutor(1, get_context("spawn")) as fresh:  # so that each has a peak of its own
                print(f"{words:,} words, {name}: {fresh.submit(measure, text, options.kb).result()}", flush=True)


if __name__ == "__main__":
    try:
        main()
    except JointError as error:
        sys.exit(str(error))
