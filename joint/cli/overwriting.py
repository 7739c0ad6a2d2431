"""A review is hours of a person's work, and running the command that made its file again would replace it."""

from collections.abc import Iterator
from pathlib import Path

from joint import formats
from joint.chains.checked import is_checked
from joint.document import Layer
from joint.errors import JointError


def refuse_to_lose_a_review(output: str, inputs: list[str]) -> None:
    checks = set(_checks_in(output))
    for file in inputs if checks else ():
        checks.difference_update(_checks_in(file))
    if checks:
        raise JointError(
            f"{output}: holds corrections that would be lost; write to another file, or delete it. "
            f"To keep them, give {output} as an input"
        )


def _checks_in(file: str) -> Iterator[tuple]:
    if not Path(file).is_file() or formats.format_by_name(file) != "jsonl":
        return
    try:
        for document in formats.read(file, on_error=lambda error: None):
            if Layer.REVIEWED not in document.layers:
                return  # a review marks every document, so a large file need not be read on
            text = hash(document.text)
            yield from ((text, m.span, m.confirmed and m.entity) for m in document.mentions if is_checked(m))
            yield from ((text, span) for span in document.rejected_spans)
    except JointError:
        return  # what cannot be read is no review
