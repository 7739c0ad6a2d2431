"""AIDA-CoNLL's official TSV: a word a line, then B or I, the mention, and `--NME--` or the entity."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from joint.document import Document, Layer, Mention
from joint.errors import JointError, located
from joint.files import read_lines
from joint.formats.corpora.grid import WordJoiner

DOCSTART = "-DOCSTART-"
_LAYERS = frozenset({Layer.MENTIONS, Layer.NAMES_ONLY, Layer.SINGLETONS, Layer.LINKS})


def read(path: str | Path) -> Iterator[Document]:
    id, is_empty = None, True

    def document_of(line: tuple[str, str]) -> tuple[str, str] | None:
        nonlocal id
        place, text = line
        if text.startswith(DOCSTART):
            id = place, text.removeprefix(DOCSTART).strip().removeprefix("(").removesuffix(")")
        return id

    for start, lines in groupby(read_lines(path), document_of):
        if start:
            is_empty = False
            yield _document(start[1], list(lines)[1:])
        elif stray := [place for place, text in lines if "\t" in text.strip()]:  # other lines are a title
            raise JointError(f"{stray[0]}: expected {DOCSTART} first, with no quotes around it")
    if is_empty:
        raise JointError(f"{path}:1: expected {DOCSTART}")


def _document(id: str, lines: list[tuple[str, str]]) -> Document:
    joiner, mentions, chains = WordJoiner(), list[Mention](), dict[str, int]()
    for place, line in lines:
        columns = [column.strip() for column in line.strip().split("\t")]
        if not columns[0]:
            joiner.end_sentence()
            continue
        start, end = joiner.add(columns[0])
        if len(columns) == 1 and not re.search(r"[;,|][BI][;,|]", line):  # another separator is refused below
            continue
        with located(place):
            tag, entity, url = _link(columns)
            if tag == "B":
                # The corpus marks no coreference. Mentions of one entity share a chain, for the study's C(ref).
                chain = chains.setdefault(entity, len(chains)) if entity else None
                mentions.append(Mention(start, end, chain=chain, entity=entity, url=url))
            elif mentions and mentions[-1].end == start - 1:
                mentions[-1].end = end
            else:
                raise JointError("a word marked I follows no mention")
    joiner.end_sentence()
    split = re.match(r"\d+(test[ab])", id)
    extra = {"split": split[1] if split else "train"}
    return Document(joiner.text, id, mentions, [], _LAYERS, joiner.words, joiner.sentences, extra=extra)


def _link(columns: list[str]) -> tuple[str, str | None, str | None]:
    if len(columns) < 4 or columns[1].upper() not in ("B", "I"):
        raise JointError("expected a word alone, or a word, B or I, the mention and its entity, between tabs")
    if columns[3].upper() == "--NME--":
        return columns[1].upper(), None, None
    title = re.sub(r"\\u([0-9a-fA-F]{4})", lambda match: chr(int(match[1], 16)), columns[3])
    return columns[1].upper(), title, columns[4] if len(columns) > 4 else None
