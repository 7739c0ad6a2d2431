"""Putting a document back together from the chunks that another library has cut it into."""

from joint.document import Span

_LONGEST_OVERLAP = 5000  # characters
_WORDS_OF_A_HEADING = 7


def stitched(chunks: list[str]) -> tuple[str, list[Span]]:
    """Return the text, and each chunk's place in it. What a chunk repeats of the one before is there only once."""
    pieces, spans, length, previous = list[str](), list[Span](), 0, ""
    for chunk in chunks:
        overlap = _overlap(previous, chunk)
        gap = "" if overlap or not (length and chunk) else _lost_space(previous, chunk)
        pieces += gap, chunk[overlap:]
        length += len(gap) + len(chunk) - overlap
        spans.append((length - len(chunk), length))
        previous = chunk or previous
    return "".join(pieces), spans


def _lost_space(before: str, after: str) -> str:
    """A splitter drops the white space where it cuts. Within a sentence that was a space, and else a line end."""
    last_line = before.rpartition("\n")[2]
    is_unfinished = len(last_line.split()) > _WORDS_OF_A_HEADING and last_line[-1] not in ".?!:"
    return " " if is_unfinished or (after[0].islower() and ":" not in last_line) else "\n"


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
