"""A corpus in Arrow."""

import json
from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa
from datasets import Dataset

from joint.document import Document
from joint.formats import jsonl
from joint.model.labels import Labels

_SCHEMA = pa.schema({"record": pa.large_string()})


class Corpus:
    """A sequence of Documents in a memory-mapped table, and the labels that they use."""

    def __init__(self, documents: Iterable[Document], path: Path) -> None:
        self.labels = Labels()
        with pa.ipc.new_stream(str(path), _SCHEMA) as table:
            for document in documents:
                self.labels |= Labels.of(document)
                table.write_batch(pa.record_batch([[jsonl.dumps(document)]], schema=_SCHEMA))
        self.labels.types.sort()
        self.table = Dataset.from_file(str(path))

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, index: int) -> Document:
        return jsonl.from_record(json.loads(self.table[index]["record"]))
