"""Time and peak memory for one document of 1,000, 10,000 and 100,000 words: GUM's texts end to end."""

import argparse
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from joint import JointError, Linker
from joint.formats.corpora import read_gold
from joint.text.segmentation import find_words

PERSON = "Marie Curie"


def measure(words: int, kb: str) -> str:
    corpus = "\n\n".join(document.text for document in read_gold(["gum:train"]))
    middle = corpus[: corpus.index(". ", find_words(corpus)[words][0]) + 1]
    linker = Linker.load(kb=kb)
    linker("This wakes the libraries up in Paris.")
    start = time.perf_counter()
    document = linker(f"{PERSON} opened the meeting.\n\n{middle}\n\n{PERSON} closed the meeting.")
    seconds = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    chains = [mention.chain for mention in document.mentions if mention.text == PERSON]
    return f"{words:,} words: {seconds:.2f} s, {peak / 1e9:.2f} GB; the chains of {PERSON}: {chains}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kb", required=True)
    kb = parser.parse_args().kb
    for words in (1_000, 10_000, 100_000):
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:  # so that each has a peak of its own
            print(fresh.submit(measure, words, kb).result())


if __name__ == "__main__":
    try:
        main()
    except JointError as error:
        sys.exit(str(error))
