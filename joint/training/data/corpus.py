"""A corpus in Arrow."""

import json
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import pyarrow as pa
from datasets import Dataset

from joint.document import Document, Layer
from joint.formats import jsonl
from joint.model.labels import Labels

_SCHEMA = pa.schema({"record": pa.large_string()})
_CHUNK = 64


def needs_table(document: Document) -> bool:
    """Whether its entities are in no KB, and are only ever linked to a table that is cut for it."""
    return document.extra.get("kb") == "table"


class Corpus:
    """A sequence of Documents in a memory-mapped table, and the labels that they use."""

    def __init__(self, documents: Iterable[Document], path: Path) -> None:
        self.labels, self.layers = Labels(), set[Layer]()
        self.groups: list[int] = []  # for each document; those of a step have one language and one sort of KB
        self._group_numbers: dict[tuple[str | None, bool], int] = {(None, False): 0}
        records = map(self._record, documents)
        with pa.ipc.new_stream(str(path), _SCHEMA) as table:
            while chunk := list(islice(records, _CHUNK)):
                table.write_batch(pa.record_batch([chunk], schema=_SCHEMA))
        self.labels.types.sort()
        self.table = Dataset.from_file(str(path))

    def _record(self, document: Document) -> str:
        self.labels |= Labels.of(document)
        self.layers |= document.layers
        group = document.language, needs_table(document)
        self.groups.append(self._group_numbers.setdefault(group, len(self._group_numbers)))
        return jsonl.dumps(document)

    def __len__(self) -> int:
        return len(self.table)

    def __iter__(self) -> Iterator[Document]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, index: int) -> Document:
        return jsonl.from_record(json.loads(self.table[index]["record"]))

    def texts(self) -> Iterator[list[str]]:
        """Yield the texts, some at a time."""
        for chunk in self.table.iter(_CHUNK):
            yield [json.loads(record)["text"] for record in chunk["record"]]
