"""Annotated corpora, named by a file, a folder or `gum:SPLIT`. `PATH#SPLIT` takes one split of AIDA or DWIE."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from joint import formats
from joint.document import Document, Layer
from joint.errors import JointError
from joint.files import STDIN
from joint.formats.corpora import elevant, gum
from joint.formats.validation import warn_of_faults


def expand(source: str) -> Path:
    path = os.path.expandvars(source)
    if not (found := Path(path).expanduser()).exists():
        if unset := re.search(r"\$\{?([A-Z_]+)", path):
            raise JointError(f"{source}: {unset[1]} is not set. Set it, or name other files")
        raise JointError(f"{path}: no such file or folder")
    return found


def corpus_files(source: str) -> list[Path]:
    if source.startswith("gum:"):
        return gum.split_files(source.removeprefix("gum:"))
    path = Path(source) if source == STDIN else expand(source)
    if not path.is_dir():
        return [path]
    if files := [file for file in formats.files_in(path) if formats.format_of(file) not in formats.PLAIN]:
        return files
    raise JointError(f"{source}: holds no annotated file, such as .jsonl or .conllu")


def files_named(name: str) -> list[str]:
    """Return the files that a path, a folder or `gum:SPLIT` names, annotated or not."""
    if name.startswith("gum:"):
        return list(map(str, corpus_files(name)))
    if Path(name).is_dir():
        if not (inside := list(map(str, formats.files_in(Path(name))))):
            raise JointError(f"{name}: holds no files")
        return inside
    if name != STDIN and not Path(name).exists():
        raise JointError(f"{name}: no such file")
    return [name]


def read_annotated(path: str | Path, elevant_layer: str) -> Iterator[Document]:
    """Reading a corpus with structure warns of what its taxonomy forbids, and goes on."""
    is_json = formats.format_of(path) in ("jsonl", "text")
    return warn_of_faults(elevant.read_either(path, elevant_layer) if is_json else formats.read(path), str(path))


def read_predictions(path: str) -> list[Document]:
    return list(read_annotated(path, elevant.PREDICTIONS))


def without_split(source: str) -> str:
    place, mark, _ = source.rpartition("#")
    return place if mark and not Path(source).exists() else source


def read_gold(sources: Iterable[str]) -> Iterator[Document]:
    for source in sources:
        place = without_split(source)
        split = source[len(place) + 1 :]
        if place == source:
            yield from _read_all(source)
            continue
        is_found = False
        for document in _read_all(place):
            if split in (document.extra.get("split"), *(document.extra.get("tags") or ())):
                is_found = True
                yield document
        if not is_found:
            raise JointError(f"{place}: no document is in a split called {split!r}")


def _read_all(source: str) -> Iterator[Document]:
    for path in corpus_files(source):
        number = 0
        for number, document in enumerate(read_annotated(path, elevant.LABELS), 1):
            if Layer.MENTIONS not in document.layers:
                raise JointError(f"{path}: document {document.id or number} has no annotated mentions")
            yield document
        if not number:
            raise JointError(f"{path}: holds no documents")
