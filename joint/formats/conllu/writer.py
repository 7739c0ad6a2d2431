from collections.abc import Iterable, Iterator

from joint.document import Document, Layer, Mention
from joint.formats.conllu.notation import escape_field, escape_spaces
from joint.formats.grid import Grid, one_line


def write(documents: Iterable[Document]) -> Iterator[str]:
    for number, document in enumerate(documents, 1):
        yield "".join(line + "\n" for line in _lines(Grid(document, number), number))


def _lines(grid: Grid, number: int) -> Iterator[str]:
    document, text = grid.document, grid.document.text

    def fields(mention: Mention, chain: int, first: int, last: int) -> str:
        head = grid.word_at(mention.head[0]) if mention.head else -1
        position = str(head - first + 1) if first <= head <= last else ""
        values = f"d{number}.e{chain + 1}", escape_field(mention.type), position, "", escape_field(mention.entity)
        return "-".join(values).rstrip("-")

    brackets = grid.brackets(fields, lambda chain: f"d{number}.e{chain + 1}")
    yield f"# newdoc id = {grid.name}"
    yield "# global.Entity = eid-etype-head-other-identity"
    yield f"# joint.layers = {' '.join(sorted(document.layers - {Layer.QUOTES}))}".rstrip()
    next_starts = [*(start for start, _ in grid.words[1:]), len(text)]
    for count, (words, speaker) in enumerate(grid.sentences, 1):
        yield f"# sent_id = d{number}-s{count}"
        if speaker:
            yield f"# speaker = {one_line(speaker)}"
        yield f"# text = {one_line(text[grid.words[words[0]][0] : grid.words[words[-1]][1]])}"
        for position, word in enumerate(words, 1):
            start, end = grid.words[word]
            gap, usual = text[end : next_starts[word]], " " * (word + 1 < len(grid.words))
            misc = {
                "Entity": "".join(brackets[word]),
                "SpaceAfter": "No" if usual and not gap else "",
                "SpacesAfter": escape_spaces(gap) if gap != usual else "",
                "SpacesBefore": "" if word else escape_spaces(text[:start]),
            }
            items = "|".join(f"{key}={value}" for key, value in misc.items() if value)
            yield "\t".join([str(position), text[start:end], *"_______", items or "_"])
        yield ""
