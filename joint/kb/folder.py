"""A built KB on disk.

`kb.json` names the subfolder that holds the data. A build fills a new subfolder and then replaces
`kb.json`, so an interrupted one leaves the old KB whole.
"""

import json
import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from filelock import FileLock

from joint.errors import JointError
from joint.files import replacing

FORMAT_VERSION = 1
MANIFEST = "kb.json"
_LOCK = ".lock"
_DATA = re.compile(r"data-[0-9a-f]{12}")


@dataclass
class Manifest:
    format_version: int
    data: str
    space: str
    """The fingerprint of the TokenSpace that the vectors are in."""


def read_manifest(folder: Path) -> Manifest:
    if not folder.exists():
        raise JointError(f"{folder}: no such knowledge base")
    if not (folder / MANIFEST).is_file():
        raise JointError(f"{folder}: not a built knowledge base; make one with `joint kb build SOURCE -o KB`")
    try:
        record = json.loads((folder / MANIFEST).read_bytes())
        if record["format_version"] <= FORMAT_VERSION and _DATA.fullmatch(record["data"]):
            return Manifest(record["format_version"], record["data"], record["space"])
        is_newer = record["format_version"] > FORMAT_VERSION
    except (ValueError, KeyError, TypeError):
        is_newer = False
    problem = "was built by a newer joint; upgrade to open it" if is_newer else f"has a damaged {MANIFEST}"
    raise JointError(f"{folder}: this knowledge base {problem}")


@contextmanager
def new_data(folder: Path, space: str) -> Iterator[Path]:
    """Give an empty subfolder, which becomes the KB's data if the block succeeds."""
    is_new = not folder.exists()
    if not is_new and not (folder / MANIFEST).is_file() and not _holds_only_leftovers(folder):
        raise JointError(f"{folder}: exists and is not a knowledge base; choose another place")
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / _LOCK):
        data = folder / f"data-{uuid.uuid4().hex[:12]}"
        data.mkdir()
        try:
            yield data
        except BaseException:
            shutil.rmtree(folder if is_new and not (folder / MANIFEST).exists() else data)
            raise
        with replacing(folder / MANIFEST) as scratch:
            scratch.write_text(json.dumps(asdict(Manifest(FORMAT_VERSION, data.name, space)), indent=2) + "\n")
        for old in folder.iterdir():
            if old != data and _DATA.fullmatch(old.name):
                shutil.rmtree(old, ignore_errors=True)


def _holds_only_leftovers(folder: Path) -> bool:
    return folder.is_dir() and all(p.name == _LOCK or _DATA.fullmatch(p.name) for p in folder.iterdir())
