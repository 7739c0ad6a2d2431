"""Annotated corpora, named by a file, a folder or `gum:SPLIT`, and held in Arrow."""

import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

import pyarrow as pa
from datasets import Dataset

from joint import formats
from joint.document import Document, Layer
from joint.errors import JointError
from joint.formats import jsonl
from joint.training import gum

_SCHEMA = pa.schema({"record": pa.large_string(), "types": pa.list_(pa.string())})


def expand(source: str) -> Path:
    path = os.path.expandvars(source)
    if "$JOINT_DATA" in path:
        raise JointError(
            f"{source}: JOINT_DATA is not set. Set it, or name other files (such as --data.kb KB)"
        )
    if not (found := Path(path).expanduser()).exists():
        raise JointError(f"{path}: no such file or folder")
    return found


def corpus_files(source: str) -> list[Path]:
    if source.startswith("gum:"):
        return gum.split_files(source.removeprefix("gum:"))
    path = Path(source) if source == "-" else expand(source)
    if not path.is_dir():
        return [path]
    if files := sorted(file for file in path.rglob("*") if formats.format_of(file) != "text"):
        return files
    raise JointError(f"{source}: holds no .jsonl or .conllu file")


def read_gold(sources: Iterable[str]) -> Iterator[Document]:
    for source in sources:
        for path in corpus_files(source):
            for number, document in enumerate(formats.read(path, formats.format_of(path, "jsonl")), 1):
                if Layer.MENTIONS not in document.layers:
                    raise JointError(f"{path}: document {document.id or number} has no annotated mentions")
                yield document


class Corpus:
    """A sequence of Documents in a memory-mapped table."""

    def __init__(self, sources: list[str], path: Path) -> None:
        with pa.ipc.new_stream(str(path), _SCHEMA) as table:
            for document in read_gold(sources):
                types = list({mention.type for mention in document.mentions if mention.type})
                table.write_batch(pa.record_batch([[jsonl.dumps(document)], [types]], schema=_SCHEMA))
        self.table = Dataset.from_file(str(path))
        if not len(self):
            raise JointError(f"{', '.join(sources)}: no documents")

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, index: int) -> Document:
        return jsonl.from_record(json.loads(self.table[index]["record"]))

    def types(self) -> list[str]:
        return sorted({type for types in self.table["types"] for type in types})
