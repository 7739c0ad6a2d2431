"""Make short documents from a model-written grammar, labelled by construction. Prints JSON Lines."""

import argparse
import sys
from random import Random

from joint.formats import jsonl
from joint.formats.corpora.sources import read_gold
from scripts.data.made_text.grammar import Grammar
from scripts.data.made_text.referents import Names
from scripts.data.made_text.writer import write_document
from scripts.running import run


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m scripts.data.made_text", description=__doc__)
    parser.add_argument("people", nargs="+", help="chained documents, such as GAP's, whose people lend their names")
    parser.add_argument("--documents", type=int, default=5000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    grammar, names, random = Grammar.load(), Names.of(read_gold(options.people)), Random(options.seed)
    for number in range(options.documents):
        document = write_document(grammar, names, random)
        document.id, document.extra = f"made-{options.seed}-{number}", {"source": "model-made"}
        sys.stdout.buffer.write(jsonl.dumps(document).encode())


if __name__ == "__main__":
    run(main)
