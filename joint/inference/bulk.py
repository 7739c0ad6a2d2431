"""The work in progress of a bulk prediction, which several processes share and a later run can continue.

Document n belongs to process n modulo their number. Each process appends whole lines to a shard of its own,
so a shard's number of lines is all that there is to know of how far it got.
"""

import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from itertools import islice, zip_longest
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout

from joint.document import Document
from joint.errors import JointError
from joint.formats import jsonl

Pipe = Callable[[Iterable[Document]], Iterable[Document]]


class Shards:
    def __init__(self, output: Path, job: str, processes: int) -> None:
        """`job` stands for the input and the settings. The shards of another job are never continued."""
        self.folder = output.with_name(f".{output.name}.partial")
        self.paths = [self.folder / f"{job}-{rank}-of-{processes}.jsonl" for rank in range(processes)]

    def fill(self, rank: int, documents: Iterable[Document], pipe: Pipe) -> int:
        """Link this process's share of all `documents`, less those in its shard already. Return their number."""
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(self.folder / f"{rank}.lock", timeout=0), self.paths[rank].open("a+b") as shard:
                done, step = _keep_whole_lines(shard), len(self.paths)
                for document in pipe(islice(documents, rank + done * step, None, step)):
                    shard.write(jsonl.dumps(document).encode())
                    shard.flush()
        except Timeout:
            raise JointError(f"{self.folder}: another run is writing this output") from None
        return done

    def lines(self) -> Iterator[str]:
        """Every shard's lines, in the order of the input."""
        with ExitStack() as stack:
            for turn in zip_longest(*(stack.enter_context(path.open("rb")) for path in self.paths)):
                yield from (line.decode() for line in turn if line)

    def remove(self) -> None:
        shutil.rmtree(self.folder)


def _keep_whole_lines(shard: BinaryIO) -> int:
    """Cut off a line that a kill left unfinished, and count the others."""
    shard.seek(0)
    count = size = 0
    for line in shard:
        if line.endswith(b"\n"):
            count, size = count + 1, size + len(line)
    shard.truncate(size)
    return count
