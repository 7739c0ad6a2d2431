"""The work in progress of a bulk prediction, which several processes share and a later run can continue.

Document n belongs to process n modulo their number. Each process appends whole lines to a shard of its own,
so a shard's number of lines is all that there is to know of how far it got. A line is a document's JSON,
with any CoNLL-U of its source after a tab; or, if it could not be linked, the message as a JSON string.
"""

import json
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from itertools import islice, zip_longest
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout

from joint.document import Document, SourceLines
from joint.errors import JointError
from joint.formats import jsonl

Pipe = Callable[[Iterable[Document]], Iterable[Document | JointError]]


class Shards:
    def __init__(self, output: Path, job: str, processes: int) -> None:
        """`job` stands for the input and the settings. The shards of another job are never continued."""
        self.folder = output.with_name(f".{output.name}.partial")
        self.paths = [self.folder / f"{job}-{rank}-of-{processes}.jsonl" for rank in range(processes)]

    def fill(self, rank: int, documents: Iterable[Document], pipe: Pipe) -> int:
        """Link this process's share of all `documents`, less those in its shard already. Return their number."""
        self.folder.mkdir(0o700, parents=True, exist_ok=True)  # the output may be private
        try:
            with FileLock(self.folder / f"{rank}.lock", timeout=0), self.paths[rank].open("a+b") as shard:
                done, step = _keep_whole_lines(shard), len(self.paths)
                for outcome in pipe(islice(documents, rank + done * step, None, step)):
                    shard.write(_as_line(outcome).encode())
                    shard.flush()
        except Timeout:
            raise JointError(f"{self.folder}: another run is writing this output") from None
        return done

    def lines(self) -> Iterator[str]:
        """Every shard's lines, in the order of the input."""
        with ExitStack() as stack:
            for turn in zip_longest(*(stack.enter_context(path.open("rb")) for path in self.paths)):
                yield from (line.decode() for line in turn if line)

    def failures(self) -> list[JointError]:
        return [JointError(json.loads(line)) for line in self.lines() if line.startswith('"')]

    def records(self) -> Iterator[str]:
        """The linked documents, as JSON Lines."""
        return (line.partition("\t")[0].rstrip("\n") + "\n" for line in self.lines() if not line.startswith('"'))

    def documents(self) -> Iterator[Document]:
        for record, _, source in (line.partition("\t") for line in self.lines() if not line.startswith('"')):
            document = jsonl.from_record(json.loads(record))
            document.source_lines = SourceLines(**json.loads(source)) if source else None
            yield document

    def remove(self) -> None:
        shutil.rmtree(self.folder)


def _as_line(outcome: Document | JointError) -> str:
    if isinstance(outcome, JointError):
        return jsonl.json_line(str(outcome))
    line, source = jsonl.dumps(outcome), outcome.source_lines
    return f"{line[:-1]}\t{jsonl.json_line(vars(source))}" if source else line


def _keep_whole_lines(shard: BinaryIO) -> int:
    """Cut off a line that a kill left unfinished, and count the others."""
    shard.seek(0)
    count = size = 0
    for line in shard:
        if line.endswith(b"\n"):
            count, size = count + 1, size + len(line)
    shard.truncate(size)
    return count
