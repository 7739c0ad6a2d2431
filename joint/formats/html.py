"""One self-contained page that shows documents."""

from collections.abc import Iterable, Iterator

from joint import viewer
from joint.document import Document
from joint.formats.jsonl import to_record


def write(documents: Iterable[Document]) -> Iterator[str]:
    yield viewer.page([to_record(document) for document in documents])
