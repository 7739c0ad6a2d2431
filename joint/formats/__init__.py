"""One module a file format. Each reads Documents, and some write them."""

from collections.abc import Callable, Iterator
from pathlib import Path

from joint.document import Document
from joint.formats import conllu, jsonl, text

READERS: dict[str, Callable[[str | Path], Iterator[Document]]] = {
    "text": text.read,
    "jsonl": jsonl.read,
    "conllu": conllu.read,
}
_SUFFIXES = {".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl", ".conllu": "conllu"}


def format_of(path: str | Path, default: str = "text") -> str:
    return _SUFFIXES.get(Path(str(path).lower().removesuffix(".gz")).suffix, default)


def read(path: str | Path, format: str | None = None) -> Iterator[Document]:
    """Stream the documents of a file. Its extension gives the format, unless `format` does."""
    return READERS[format or format_of(path)](path)
