"""Where every command and `joint.write` put their results. A review is hours of work, so none replaces one."""

import json
import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import TextIO

from filelock import FileLock
from xxhash import xxh3_64_intdigest

from joint.atomic import replacing, writing_to
from joint.document import Document
from joint.errors import JointError
from joint.files import STDIN, AnyPath, extension, opener_of, real_path
from joint.formats import jsonl
from joint.review.checked import Corrections

_MARK = re.compile(r'"(?:confirmed|placed)"\s*:\s*true|"rejected_spans"\s*:\s*\[\s*\[')


def text_hash(document: Document) -> int:
    return xxh3_64_intdigest(document.text.encode(errors="replace"))


@dataclass
class Review:
    """All that people have corrected in some files."""

    by_text: defaultdict[int, list[Corrections]] = field(default_factory=lambda: defaultdict(list))
    damaged: set[str] = field(default_factory=set)  # records that have marks, and cannot be read

    @classmethod
    def of(cls, *paths: AnyPath, named_like: AnyPath | None = None) -> "Review":
        """A scratch file is compressed as the name of its target says, which is `named_like`."""
        review = cls()
        for record in (record for path in paths for record in _marked_records(Path(path), Path(named_like or path))):
            try:
                document = jsonl.from_record(json.loads(record))
            except (ValueError, RecursionError):
                review.damaged |= {record} if '"mentions"' in record else set()
            else:
                if corrections := Corrections.of(document):
                    review.by_text[text_hash(document)].append(corrections)
        return review

    def __bool__(self) -> bool:
        return bool(self.by_text or self.damaged)

    def is_kept_in(self, other: "Review") -> bool:
        return self.damaged <= other.damaged and all(
            any(map(corrections.are_kept_in, other.by_text.get(text, ())))
            for text, own in self.by_text.items()
            for corrections in own
        )


def _marked_records(path: Path, name: Path) -> Iterator[str]:
    """Parsing only these keeps it quick to write over a large file."""
    if not path.is_file():
        return
    try:
        with opener_of(name)(path, "rt", encoding="utf-8-sig", errors="replace") as stream:
            start = stream.read(1000).lstrip()[:1]
            stream.seek(0)
            if start in ("{", "["):
                yield from filter(_MARK.search, _records(stream, may_be_one_value=extension(name) == ".json"))
    except Exception:  # each compression has errors of its own, and what cannot be unpacked is no review
        return


def _records(stream: TextIO, may_be_one_value: bool) -> Iterable[str]:
    if not may_be_one_value:
        return stream
    text = stream.read()
    try:
        whole = json.loads(text)
    except ValueError:
        return text.split("\n")
    return map(json.dumps, whole if isinstance(whole, list) else [whole])


def lock_of_review(path: AnyPath) -> FileLock:
    """`joint review` holds it while it saves a change."""
    target = real_path(path)
    return FileLock(target.with_name(f".{target.name}.lock"), thread_local=False)


def refusal_to_replace(path: AnyPath) -> JointError:
    return JointError(
        f"{path}: holds corrections that would be lost; write to another file, or delete it. "
        f"To add files to it, run: joint predict {path} FILES -o {path}"
    )


@contextmanager
def open_output(path: AnyPath | None, before: Review | None = None, is_guarded: bool = True) -> Iterator[TextIO]:
    """Open standard output, or a file that appears only once it is whole.

    `before` is what the file held when the work began, if that was earlier than now.
    """
    if path is None or path == STDIN:
        sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
        with writing_to("standard output"):
            yield sys.stdout
            sys.stdout.flush()
        return
    name, at_first = os.fspath(path), Review.of(path) if before is None else before

    @contextmanager
    def guard(scratch: Path) -> Iterator[None]:
        lock = lock_of_review(name)
        with lock if Path(lock.lock_file).exists() else nullcontext():  # a review makes that file before it saves
            if is_guarded:
                _check(name, at_first, scratch)
            yield

    with replacing(name, guard) as scratch, opener_of(name)(scratch, "wt", encoding="utf-8", newline="") as stream:
        yield stream


def _check(path: str, at_first: Review, scratch: Path) -> None:
    now = Review.of(path)
    if Path(path).exists() and now != at_first:
        raise JointError(f"{path}: was corrected while this ran, and is left as it is; run it again")
    if now and not now.is_kept_in(Review.of(scratch, named_like=path)):
        raise refusal_to_replace(path)
