"""Label Wikipedia's text with a stronger model, for a smaller one to learn from. Prints JSON Lines.

Only mentions, types and chains are kept: a teacher trained on GUM links no better than its student.
"""

import argparse
import sys
from collections.abc import Iterator
from itertools import islice

from joint import Document, JointError, Linker, Mention, formats
from joint.document import Layer
from joint.formats import jsonl
from joint.training.passages import passages

PASSAGE_WORDS = 1000  # as long as GUM's documents
PASSAGES = 8  # of an article, so that no subject takes over
SHORTEST = 1500  # characters; less is mostly the remains of lists


def excerpts(path: str) -> Iterator[Document]:
    for document in formats.read(path):
        for passage in islice(passages(document.unannotated(), PASSAGE_WORDS), PASSAGES):
            if len(passage.text) >= SHORTEST:
                yield passage


def without_links(document: Document) -> Document:
    mentions = [Mention(*m.span, type=m.type, chain=m.chain, kind=m.kind, head=m.head) for m in document.mentions]
    return Document(document.text, document.id, mentions, layers=document.layers - {Layer.LINKS})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("documents", help="texts, such as those from `joint kb build DUMP --documents FILE`")
    parser.add_argument("--checkpoint", required=True, help="the teacher")
    parser.add_argument("--kb", help="the teacher's chains draw on its links")
    options = parser.parse_args()
    for document in Linker.load(options.checkpoint, options.kb).pipe(excerpts(options.documents)):
        sys.stdout.buffer.write(jsonl.dumps(without_links(document)).encode())


if __name__ == "__main__":
    try:
        main()
    except JointError as error:
        sys.exit(str(error))
