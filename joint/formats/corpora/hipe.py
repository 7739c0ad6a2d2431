"""HIPE's TSV: a word a line, and a column of IOB tags for each level."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from joint.document import Document, Layer, Mention, Span
from joint.errors import JointError
from joint.files import read_lines
from joint.formats.corpora.grid import Grid, WordJoiner
from joint.formats.corpora.inline import LAYERS
from joint.formats.taxonomy import family_of
from joint.formats.validation import TAXONOMY
from joint.text.nesting import depths

LEVELS = ("NE-COARSE-LIT", "NE-COARSE-METO", "NE-FINE-LIT", "NE-FINE-METO", "NE-FINE-COMP", "NE-NESTED")
_HEADER = ("TOKEN", *LEVELS, "NEL-LIT", "NEL-METO", "MISC")
_DOCUMENT = re.compile(r"#\s*(?:\w+:)?document_id\s*=\s*(.*)")
_TAG = re.compile(r"([bi])-(\S+)|[o_-]?")

Row = tuple[str, dict[str, str]]


def is_header(line: str) -> bool:
    return bool(re.match(r"TOKEN\W+NE-", line, re.IGNORECASE))


def read_rows(path: str | Path) -> Iterator[tuple[str, list[Row]]]:
    """Yield each document's id, with the place and the cells of each of its words."""
    header, id, rows = None, str(path), list[Row]()
    for place, line in read_lines(path):
        cells = [cell.strip() for cell in line.rstrip().split("\t")]
        if is_header(line) and len(cells) > 1:
            header = [cell.upper() for cell in cells]
        elif found := _DOCUMENT.match(line):
            if rows:
                yield id, rows
            id, rows = found[1].strip(), []
        elif header and any(cells) and (len(cells) > 1 or not line.startswith("#")):  # "#" can be a word
            cells += ["_"] * (line.count("\t") + 1 - len(cells)) * (len(cells) < len(header))
            if len(cells) != len(header) or not cells[0]:
                raise JointError(f"{place}: expected a word and {len(header) - 1} more columns, between tabs")
            rows.append((place, dict(zip(header, cells, strict=True))))
    if not header:
        raise JointError(f"{path}:1: expected HIPE's header: TOKEN, NE-COARSE-LIT and so on, between tabs")
    if rows:
        yield id, rows


def read(path: str | Path, level: str | None = None) -> Iterator[Document]:
    """With `level`, the mentions are that one column's spans, just as it has them."""
    for id, rows in read_rows(path):
        joiner, flags = WordJoiner(), ""
        for _, cells in rows:
            joiner.add(cells["TOKEN"], is_spaced="NoSpaceAfter" not in flags)
            if "EndOfSentence" in (flags := cells.get("MISC", "")):
                joiner.end_sentence()
        has_breaks = bool(joiner.sentences)
        joiner.end_sentence()
        plain = {
            "text": joiner.text,
            "id": id,
            "words": joiner.words,
            "sentences": joiner.sentences if has_breaks else None,
        }
        if level:
            if level not in rows[0][1]:
                raise JointError(f"{path}: has no column {level}")
            yield Document(**plain, mentions=_spans(rows, joiner.words, level), layers=LAYERS - {Layer.STRUCTURE})  # type: ignore[arg-type]
        else:
            yield Document(**plain, **_structure(rows, joiner.words), extra={TAXONOMY: "hipe"})  # type: ignore[arg-type]


def _structure(rows: list[Row], words: list[Span]) -> dict[str, object]:
    def finest(reading: str) -> list[Mention]:
        fine, coarse = (_spans(rows, words, f"NE-{grain}-{reading}") for grain in ("FINE", "COARSE"))
        covered = {offset for mention in fine for offset in range(*mention.span)}
        return fine + [mention for mention in coarse if covered.isdisjoint(range(*mention.span))]

    outer, nested = finest("LIT"), _spans(rows, words, "NE-NESTED")
    links = {start: cells.get("NEL-LIT", "_") for (start, _), (_, cells) in zip(words, rows, strict=True)}
    for mention in outer:
        mention.entity = None if links[mention.start] in ("NIL", "_", "-", "") else links[mention.start]
    literal = {mention.span: mention for mention in (*nested, *outer)}
    for meant in finest("METO"):
        if meant.span not in literal:
            outer.append(literal.setdefault(meant.span, Mention(*meant.span)))
        literal[meant.span].intended = meant.type
    has_links = bool(set(links.values()) - {"_", "-", ""})
    return {
        "mentions": sorted([*outer, *nested], key=lambda mention: (mention.start, -mention.end)),
        "components": _spans(rows, words, "NE-FINE-COMP"),
        "layers": LAYERS | {Layer.LINKS} if has_links else LAYERS,
    }


def _spans(rows: list[Row], words: list[Span], column: str) -> list[Mention]:
    """An `I-` that continues nothing starts a span, as in the official scorer."""
    spans, previous = list[Mention](), None
    for (place, cells), (start, end) in zip(rows, words, strict=True):
        if not (tag := _TAG.fullmatch(cells.get(column, "_").lower())):
            raise JointError(f"{place}: {column} has {cells[column]!r}; expected O, B-TYPE or I-TYPE")
        if tag[1] == "i" and tag[2] == previous:
            spans[-1].end = end
        elif tag[2]:
            spans.append(Mention(start, end, type=tag[2]))
        previous = tag[2]
    return spans


def write(documents: Iterable[Document]) -> Iterator[str]:
    yield "\t".join(_HEADER) + "\n"
    for number, document in enumerate(documents, 1):
        yield "".join(line + "\n" for line in _lines(Grid(document, number)))


def _lines(grid: Grid) -> Iterator[str]:
    document = grid.document
    rows = [dict.fromkeys(_HEADER, "_") | dict.fromkeys(LEVELS, "O") for _ in grid.words]

    def fill(item: Mention, column: str, type: str | None, link: str = "") -> None:
        first, last = grid.word_range(item)
        if type and any(row[column] != "O" for row in rows[first : last + 1]):
            raise JointError(f"document {grid.name}: {column} cannot hold {item.text!r} and a span that overlaps it")
        for at in range(first, last + 1) if type else ():
            rows[at][column] = f"{'B' if at == first else 'I'}-{'_'.join(str(type).split())}"
            rows[at] |= {"NEL-LIT": "_".join(link.split())} if link else {}

    typed = [mention for mention in document.mentions if mention.type or not mention.intended]
    for mention, depth in zip(typed, depths([mention.span for mention in typed]), strict=True):
        type = mention.type or "mention"
        if depth == 0:
            fill(mention, "NE-COARSE-LIT", family_of(type))
            fill(mention, "NE-FINE-LIT", type, (mention.entity or "NIL") * (Layer.LINKS in document.layers))
        elif depth == 1:
            fill(mention, "NE-NESTED", type)
    for column, items in (("METO", [m for m in document.mentions if m.intended]), ("COMP", document.components)):
        for item, depth in zip(items, depths([item.span for item in items]), strict=True):
            if not depth:
                fill(item, f"NE-FINE-{column}", item.intended or item.type)
                fill(item, "NE-COARSE-METO", item.intended and family_of(item.intended))

    last_words = {words[-1] for words, _ in grid.sentences} if document.sentences else set()
    starts = {start for start, _ in grid.words}
    yield f"# document_id = {grid.name}"
    for word, row in enumerate(rows):
        flags = ["NoSpaceAfter"] * (grid.words[word][1] in starts) + ["EndOfSentence"] * (word in last_words)
        yield "\t".join((row | {"TOKEN": grid.form(word), "MISC": "|".join(flags) or "_"}).values())
    yield ""
