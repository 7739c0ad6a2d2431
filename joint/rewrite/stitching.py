"""Putting a document back together from the chunks that another library has cut it into."""

from joint.document import Span

_LONGEST_OVERLAP = 5000  # characters


def stitched(chunks: list[str]) -> tuple[str, list[Span]]:
    """Return the text, and each chunk's place in it. What a chunk repeats of the one before is there only once."""
    pieces, spans, length, previous = list[str](), list[Span](), 0, ""
    for chunk in chunks:
        overlap = _overlap(previous, chunk)
        # A splitter drops the white space where it cuts.
        joint = "" if overlap or not (length and chunk) else " " if chunk[0].islower() else "\n"
        pieces += joint, chunk[overlap:]
        length += len(joint) + len(chunk) - overlap
        spans.append((length - len(chunk), length))
        previous = chunk or previous
    return "".join(pieces), spans


def _overlap(before: str, after: str) -> int:
    """Return the length of the longest end of `before` that `after` starts with. A short one is of whole words."""
    start = before.find(after[:1], max(len(before) - _LONGEST_OVERLAP, 0)) if after else -1
    while start >= 0:
        shared = before[start:]
        cuts_word = before[start - 1 : start].isalnum() or after[len(shared) : len(shared) + 1].isalnum()
        if after.startswith(shared) and (" " in shared.strip() or not cuts_word):
            return len(shared)
        start = before.find(after[0], start + 1)
    return 0
