"""How spans lie in one another. Of two equal spans, the one listed first is the outer."""

from collections.abc import Iterator, Sequence

from joint.document import Span


def walk(spans: Sequence[Span]) -> Iterator[tuple[int, list[int], list[int]]]:
    """In text order: each span's index, those around it from the outermost in, and the earlier ones it crosses."""
    open: list[int] = []
    for index in sorted(range(len(spans)), key=lambda index: (spans[index][0], -spans[index][1])):
        start, end = spans[index]
        open = [other for other in open if spans[other][1] > start]
        yield index, [o for o in open if spans[o][1] >= end], [o for o in open if spans[o][1] < end]
        open.append(index)


def depths(spans: Sequence[Span]) -> list[int]:
    depth = {index: len(around) for index, around, _ in walk(spans)}
    return [depth[index] for index in range(len(spans))]
