"""Cut labelled text into short passages, and print those in which "he" or "she" could be either of two named people.

In a whole article nearly every pronoun is its subject, which teaches a small model little.
"""

import argparse
import sys
from itertools import chain

from joint import Document, formats
from joint.formats import jsonl
from joint.lang import en
from joint.training.data.passages import passages
from scripts.running import run

PASSAGE_WORDS = 90  # as long as GAP's texts


def is_hard(passage: Document) -> bool:
    """A pronoun's person is named before it, and so is someone else."""
    named = set()
    for mention in sorted(passage.mentions, key=lambda mention: mention.start):
        if mention.kind == "name" and mention.type == "person":
            named.add(mention.chain)
        if mention.text.lower() in en.GENDERED_PRONOUNS and mention.chain in named and len(named) > 1:
            return True
    return False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("documents", nargs="+", help="as teach.py prints them")
    for document in chain.from_iterable(map(formats.read, parser.parse_args().documents)):
        for passage in filter(is_hard, passages(document, PASSAGE_WORDS)):
            sys.stdout.buffer.write(jsonl.dumps(passage).encode())


if __name__ == "__main__":
    run(main)
