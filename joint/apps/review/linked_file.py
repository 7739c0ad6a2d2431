"""The file under review. It is the only state that matters: each change is written to it before it is answered."""

import json
import shutil
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock
from xxhash import xxh3_64_hexdigest

from joint.chains.reconciling import reconciled
from joint.document import Document, Layer
from joint.errors import JointError, located
from joint.files import extension, opener_of, read_json_lines, real_path, replacing
from joint.formats import jsonl

MAX_CHARACTERS = 100_000_000
"""The page holds all of the file, and each change writes all of it."""


class Conflict(JointError):
    """The page has not seen the latest state of what it wants to change."""


@dataclass
class Change:
    id: str
    label: str
    before: dict[int, str]  # lines, by document
    after: dict[int, str]  # versions
    created: str | None = None  # an entity that it added to the KB


class LinkedFile:
    def __init__(self, path: Path) -> None:
        if extension(path) not in (".jsonl", ".ndjson"):
            raise JointError(f"{path}: a review needs JSON Lines; make them with `joint predict` or `joint convert`")
        self.path, self.changes = path, list[Change]()
        self.lines: list[str] = []
        self._load()
        target = real_path(path)
        self._lock = FileLock(target.with_name(f".{target.name}.lock"), thread_local=False)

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
        if not all(0 <= number < len(self) and self.version(number) == seen for number, seen in versions.items()):
            raise Conflict("the document has been changed in another tab or program, so your change was not made")

    def save(self, documents: Mapping[int, Document], label: str, created: str | None = None) -> None:
        before = {number: self.lines[number] for number in documents}
        self._write({number: jsonl.dumps(document) for number, document in documents.items()})
        after = {number: self.version(number) for number in documents}
        self.changes.append(Change(uuid.uuid4().hex, label, before, after, created))

    def undo(self, id: str) -> Change:
        if not (change := next((change for change in self.changes if change.id == id), None)):
            raise Conflict("that change has been undone already, or was made before the review was restarted")
        self.check(change.after)
        self._write(change.before)
        self.changes.remove(change)
        return change

    def _write(self, changed: Mapping[int, str]) -> None:
        lines = [changed.get(number, line) for number, line in enumerate(self.lines)]
        with replacing(self.path) as scratch:
            with opener_of(self.path)(scratch, "wt", encoding="utf-8", newline="") as stream:
                stream.writelines(lines)
            shutil.copymode(self.path, scratch)
        self.lines, self._seen = lines, self._stamp()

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
