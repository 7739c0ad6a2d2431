"""GAP (Webster et al., 2018): in each text, one pronoun and two names that it may stand for."""

from collections.abc import Iterator
from pathlib import Path

from joint.document import Document, Layer, Mention
from joint.errors import JointError, located
from joint.files import first_lines
from joint.formats.tables.rows import fold, has_columns, read_csv

_COLUMNS = ("id", "text", "pronoun", "pronoun-offset", "a", "a-offset", "a-coref", "b", "b-offset", "b-coref")
_LAYERS = frozenset({Layer.MENTIONS, Layer.PARTIAL, Layer.CHAINS})


def is_header(line: str) -> bool:
    return has_columns(line, _COLUMNS)


def read(path: str | Path) -> Iterator[Document]:
    """The mentions are the pronoun, then A, then B."""
    if not any(map(is_header, first_lines(path, 20))):
        raise JointError(f"{path}: no line has GAP's columns, {', '.join(_COLUMNS)}")
    for place, row in read_csv(path, _COLUMNS):
        with located(place):
            yield _document({fold(column): cell for column, cell in row.items()})


def _document(row: dict[str, str]) -> Document:
    mentions = [_mention(row, "pronoun", "pronoun", chain=0)]
    for chain, name in enumerate("ab", 1):
        answer = row[f"{name}-coref"].strip().lower()
        if answer not in ("true", "false"):
            raise JointError(f"{name.upper()}-coref must be TRUE or FALSE, not {answer!r}")
        mentions.append(_mention(row, name, "name", chain=0 if answer == "true" else chain))
    return Document(row["text"], row["id"], mentions, layers=_LAYERS)


def _mention(row: dict[str, str], column: str, kind: str, chain: int) -> Mention:
    offset = row[f"{column}-offset"].strip()
    if not offset.isdecimal():
        raise JointError(f"{column.title()}-offset must be a whole number, not {offset!r}")
    return Mention(int(offset), int(offset) + len(row[column]), row[column], chain=chain, kind=kind)
