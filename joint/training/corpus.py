"""A corpus in Arrow."""

import json
from pathlib import Path

import pyarrow as pa
from datasets import Dataset

from joint.document import Document
from joint.formats import jsonl
from joint.formats.corpora import read_gold

_SCHEMA = pa.schema({"record": pa.large_string(), "types": pa.list_(pa.string())})


class Corpus:
    """A sequence of Documents in a memory-mapped table."""

    def __init__(self, sources: list[str], path: Path) -> None:
        with pa.ipc.new_stream(str(path), _SCHEMA) as table:
            for document in read_gold(sources):
                types = list({mention.type for mention in document.mentions if mention.type})
                table.write_batch(pa.record_batch([[jsonl.dumps(document)], [types]], schema=_SCHEMA))
        self.table = Dataset.from_file(str(path))

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, index: int) -> Document:
        return jsonl.from_record(json.loads(self.table[index]["record"]))

    def types(self) -> list[str]:
        return sorted({type for types in self.table["types"] for type in types})
