"""The file under review. It is the only state that matters: each change is written to it before it is answered."""

import json
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from xxhash import xxh3_64_hexdigest

from joint.atomic import replacing
from joint.document import Document, Layer
from joint.errors import JointError, located
from joint.files import extension, opener_of, read_json_lines
from joint.formats import jsonl
from joint.kb.entities import Entity
from joint.output import lock_of_review
from joint.review.reconciling import reconciled

MAX_CHARACTERS = 100_000_000
"""The page holds all of the file, and each change writes all of it."""


class Conflict(JointError):
    """The page has not seen the latest state of what it wants to change."""


@dataclass
class Change:
    id: str
    other_lines: dict[int, str]  # by document: what undoing it writes or, once it is undone, redoing it
    versions: dict[int, str]  # what it left
    created: Entity | None = None  # what it added to the KB
    is_undone: bool = False


class LinkedFile:
    def __init__(self, path: Path) -> None:
        if extension(path) not in (".jsonl", ".ndjson"):
            raise JointError(f"{path}: a review needs JSON Lines; make them with `joint predict` or `joint convert`")
        self.path, self.changes = path, dict[str, Change]()
        self.lines: list[str] = []
        self._load()
        self._lock = lock_of_review(path)

    def __len__(self) -> int:
        return len(self.lines)

    def document(self, number: int) -> Document:
        return reconciled(jsonl.from_record(json.loads(self.lines[number])))

    def version(self, number: int) -> str:
        return xxh3_64_hexdigest(self.lines[number].encode())

    @contextmanager
    def latest(self) -> Iterator[None]:
        """Keep other reviews of the file out, and take in what they or an editor have written."""
        with self._lock:
            if self._stamp() != self._seen:
                self._load()
            yield

    def check(self, versions: Mapping[int, str]) -> None:
        if not self._has(versions):
            raise Conflict("the document has been changed in another tab or program, so your change was not made")

    def save(self, documents: Mapping[int, Document], created: Entity | None = None) -> Change:
        lines = {number: jsonl.dumps(document) for number, document in documents.items()}
        change = Change(uuid.uuid4().hex, lines, {}, created)
        self._swap(change)
        self.changes[change.id] = change
        return change

    def change_to_reverse(self, id: str, is_undone: bool) -> Change:
        """Return a change that can be undone or, if it `is_undone`, redone."""
        change = self.changes.get(id)
        if not change:
            raise Conflict("that change was made before the review was restarted")
        if change.is_undone != is_undone:
            raise Conflict("another tab has done that already")
        if not self._has(change.versions):
            raise Conflict("its document has been changed since, in another tab or program")
        return change

    def reverse(self, change: Change) -> None:
        self._swap(change)
        change.is_undone = not change.is_undone

    def _has(self, versions: Mapping[int, str]) -> bool:
        return all(0 <= number < len(self) and self.version(number) == seen for number, seen in versions.items())

    def _swap(self, change: Change) -> None:
        """Write the change's lines, and give it those that they replace."""
        lines = [change.other_lines.get(number, line) for number, line in enumerate(self.lines)]
        with replacing(self.path) as scratch, opener_of(self.path)(scratch, "wt", encoding="utf-8", newline="") as file:
            file.writelines(lines)
        change.other_lines = {number: self.lines[number] for number in change.other_lines}
        self.lines, self._seen = lines, self._stamp()
        change.versions = {number: self.version(number) for number in change.other_lines}

    def _load(self) -> None:
        """Every document is marked as reviewed, or the model's guesses in an untouched one would pass for gold."""
        stamp, lines, size = self._stamp(), [], 0
        for place, record in read_json_lines(self.path):
            with located(place):
                layers = jsonl.from_record(record).layers
                if Layer.MENTIONS not in layers:
                    raise JointError("the document has no mentions; link it with `joint predict` first")
            lines.append(jsonl.json_line(record | {"layers": sorted(layers | {Layer.REVIEWED})}))
            if (size := size + len(lines[-1])) > MAX_CHARACTERS:
                raise JointError(f"{self.path}: a review takes {MAX_CHARACTERS:,} characters; split the file by lines")
        if not lines:
            raise JointError(f"{self.path}: holds no documents")
        self.lines, self._seen = lines, stamp

    def _stamp(self) -> tuple[int, int, int]:
        try:
            status = self.path.stat()
        except OSError as error:
            raise JointError(f"{self.path}: {error.strerror}") from None
        return status.st_ino, status.st_mtime_ns, status.st_size
