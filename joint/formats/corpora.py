"""Annotated corpora, named by a file, a folder or `gum:SPLIT`."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from joint import formats
from joint.document import Document, Layer
from joint.errors import JointError
from joint.files import STDIN
from joint.formats import conllu, elevant, gum


def expand(source: str) -> Path:
    path = os.path.expandvars(source)
    if "$JOINT_DATA" in path:
        raise JointError(f"{source}: JOINT_DATA is not set. Set it, or name other files (such as --data.kb KB)")
    if not (found := Path(path).expanduser()).exists():
        raise JointError(f"{path}: no such file or folder")
    return found


def corpus_files(source: str) -> list[Path]:
    if source.startswith("gum:"):
        return gum.split_files(source.removeprefix("gum:"))
    path = Path(source) if source == STDIN else expand(source)
    if not path.is_dir():
        return [path]
    if files := sorted(file for file in path.rglob("*") if formats.format_of(file) != "text"):
        return files
    raise JointError(f"{source}: holds no .jsonl or .conllu file")


def read_gold(sources: Iterable[str]) -> Iterator[Document]:
    for source in sources:
        for path in corpus_files(source):
            is_conllu, number = formats.format_of(path) == "conllu", 0
            documents = conllu.read(path) if is_conllu else elevant.read_either(path, elevant.LABELS)
            for number, document in enumerate(documents, 1):
                if Layer.MENTIONS not in document.layers:
                    raise JointError(f"{path}: document {document.id or number} has no annotated mentions")
                yield document
            if not number:
                raise JointError(f"{path}: holds no documents")
