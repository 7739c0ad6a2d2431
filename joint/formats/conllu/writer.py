from collections.abc import Iterable, Iterator

from joint.document import Document, Layer, Mention
from joint.formats.conllu.annotating import annotated
from joint.formats.conllu.entities import FIELDS, Place, entity_values
from joint.formats.conllu.notation import DECLARATION, LAYERS, NEW_DOCUMENT, comment, escape_spaces
from joint.formats.grid import Grid, name_of, one_line


def write(documents: Iterable[Document]) -> Iterator[str]:
    for number, document in enumerate(documents, 1):
        kept = document.source_lines and annotated(document, document.source_lines, number)
        lines = _as_one_of_several(kept, document, number) if kept else _new_lines(Grid(document, number), number)
        yield "\n".join(lines).rstrip("\n") + "\n\n"


def _as_one_of_several(lines: list[str], document: Document, number: int) -> list[str]:
    """A file's only document may have had no `newdoc`."""
    if number == 1 or any(comment(line)[0] in NEW_DOCUMENT for line in lines):
        return lines
    return [f"# newdoc id = {name_of(document, number)}", *lines]


def _new_lines(grid: Grid, number: int) -> Iterator[str]:
    document, text = grid.document, grid.document.text

    def place_of(mention: Mention) -> Place:
        return *grid.word_range(mention), grid.word_at(mention.head[0]) if mention.head else -1

    entities = entity_values(document, number, place_of)
    yield f"# newdoc id = {grid.name}"
    yield f"# {DECLARATION} = {FIELDS}"
    yield f"# {LAYERS} = {' '.join(sorted(document.layers - {Layer.QUOTES}))}".rstrip()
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
                "Entity": entities.get(word),
                "SpaceAfter": "No" if usual and not gap else "",
                "SpacesAfter": escape_spaces(gap) if gap != usual else "",
                "SpacesBefore": "" if word else escape_spaces(text[:start]),
            }
            items = "|".join(f"{key}={value}" for key, value in misc.items() if value)
            yield "\t".join([str(position), text[start:end], *"_______", items or "_"])
        yield ""
