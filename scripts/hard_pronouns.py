"""Cut labelled text into short passages, and print those in which "he" or "she" could be either of two named people.

In a whole article nearly every pronoun is its subject, which teaches a small model little.
"""

import argparse
import re
import sys

from joint import Document, JointError, Mention, formats
from joint.formats import jsonl
from joint.text.pronouns import PRONOUNS, Pronoun
from joint.training.passages import passages

PASSAGE_WORDS = 90  # as long as GAP's texts
# What follows "singer" in "singer-songwriter Ida Berg, who …".
_NAME_AFTER_ROLE = re.compile(r"(?:(?:[-/]| and )[a-z]+)* (?:Dr\.? )?([A-Z]\w*)\.?(?:[ -][A-Z]\w*\.?)*(?:,| \(|$)")


def is_hard(passage: Document) -> bool:
    """A pronoun's person is named before it, and so is someone else."""
    named = set()
    for mention in sorted(passage.mentions, key=lambda mention: mention.start):
        if mention.kind == "name" and mention.type == "person":
            named.add(mention.chain)
        is_personal = PRONOUNS.get(mention.text.lower()) in (Pronoun.HE, Pronoun.SHE)
        if is_personal and mention.chain in named and len(named) > 1:
            return True
    return False


def head_in_name(mention: Mention) -> None:
    """The teacher follows GUM, which mostly heads "singer Ida Berg" in "singer". But it names her."""
    if mention.type != "person" or mention.kind != "nominal" or not mention.head:
        return
    if name := _NAME_AFTER_ROLE.match(mention.text, mention.head[1] - mention.start):
        mention.head = mention.start + name.start(1), mention.start + name.end(1)
        mention.kind = "name"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("documents", help="as teach.py prints them")
    for document in formats.read(parser.parse_args().documents):
        for mention in document.mentions:
            head_in_name(mention)
        for passage in filter(is_hard, passages(document, PASSAGE_WORDS)):
            sys.stdout.buffer.write(jsonl.dumps(passage).encode())


if __name__ == "__main__":
    try:
        main()
    except JointError as error:
        sys.exit(str(error))
