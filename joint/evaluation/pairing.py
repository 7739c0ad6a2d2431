"""Pairing the documents of two files."""

from joint.document import Document
from joint.errors import JointError


def pair_up(gold: list[Document], others: list[Document], name: str) -> list[Document]:
    """`others` in the gold's order: by id where ids tell documents apart, else by position."""
    by_id = {str(document.id): document for document in others if document.id is not None}
    gold_ids = {str(document.id) for document in gold if document.id is not None}
    # CoNLL-U without ids is named after its file, and predictions are in another.
    are_unnamed = gold_ids.isdisjoint(by_id) and all(document.source_lines for document in (*gold, *others))
    if len(by_id) == len(others) and len(gold_ids) == len(gold) and not are_unnamed:
        for document in gold:
            if str(document.id) not in by_id:
                raise JointError(f"{name}: document {document.id} is missing")
        if surplus := by_id.keys() - gold_ids:
            raise JointError(f"{name}: document {min(surplus)} is not in the gold")
        others = [by_id[str(document.id)] for document in gold]
    elif len(gold) != len(others):
        raise JointError(f"{name}: has {len(others)} documents for {len(gold)}, and no distinct ids to pair them by")
    for number, (expected, found) in enumerate(zip(gold, others, strict=True), 1):
        if expected.text != found.text:
            pairs = zip(expected.text + "\0", found.text + "\1", strict=False)
            at = next((index for index, (a, b) in enumerate(pairs) if a != b), 0)
            raise JointError(f"{name}: the text of document {expected.id or number} differs from character {at} on")
    return others
