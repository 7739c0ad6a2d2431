from collections.abc import Iterable, Iterator

from joint.document import Document, Layer, Mention
from joint.formats.corpora.conllu.annotating import annotated
from joint.formats.corpora.conllu.entities import FIELDS, Place, entity_values
from joint.formats.corpora.conllu.notation import DECLARATION, LAYERS, NEW_DOCUMENT, comment, escape_spaces
from joint.formats.corpora.grid import Grid, name_of, one_line


def write(documents: Iterable[Document]) -> Iterator[str]:
    used_ids: set[str] = set()
    for number, document in enumerate(documents, 1):
        source = document.source_lines
        if source and (kept := annotated(document, source, number, used_ids)):
            lines: Iterable[str] = _named(kept, name_of(document, number), document.id != source.id, number == 1)
        else:
            lines = _new_lines(Grid(document, number), number)
        yield "\n".join(lines).rstrip("\n") + "\n\n"


def _named(lines: list[str], name: str, is_renamed: bool, is_first: bool) -> list[str]:
    """Only a file's first document can do without a `newdoc`."""
    others = [line for line in lines if comment(line)[0] not in NEW_DOCUMENT]
    return [f"# newdoc id = {name}", *others] if is_renamed or (others == lines and not is_first) else lines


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
