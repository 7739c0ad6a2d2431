"""A built KB on disk.

`kb.json` names the subfolders that hold the data. A build or an update fills a new subfolder and then
replaces `kb.json`, so an interrupted one leaves the old KB whole.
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

from joint.atomic import copy_access, replacing, writing_to
from joint.document import LINKS
from joint.errors import JointError

FORMAT_VERSION = 3
MANIFEST = "kb.json"
_IMPLIED_IN_FORMAT_1 = {"encoder": "word-bag", "vector_size": 192}
_LOCK = ".lock"
_DATA = re.compile(r"data-[0-9a-f]{12}")


@dataclass
class Manifest:
    space: str
    """The fingerprint of the entity encoder that made the vectors."""
    encoder: str
    """Its name, as in `model.entity_encoder`."""
    vector_size: int
    data: str
    patch: str | None = None
    """What has been added, updated and removed since the build."""
    link: str | None = None
    """What is worth a link, if its maker said: `names` or `all`."""
    language: str = "en"
    """That of its names and descriptions."""


def read_manifest(folder: Path) -> Manifest:
    if not folder.exists():
        raise JointError(f"{folder}: no such knowledge base")
    if not (folder / MANIFEST).is_file():
        raise JointError(f"{folder}: not a built knowledge base; make one with `joint kb build SOURCE -o KB`")
    try:
        record = json.loads((folder / MANIFEST).read_bytes())
        is_newer = record["format_version"] > FORMAT_VERSION
        if record["format_version"] == 1:
            record |= _IMPLIED_IN_FORMAT_1
        if not is_newer and _DATA.fullmatch(record["data"]) and _DATA.fullmatch(record["patch"] or record["data"]):
            encoder = record["space"], str(record["encoder"]), int(record["vector_size"])
            language = str(record.get("language", Manifest.language))
            if record.get("link") in (None, *LINKS):
                return Manifest(*encoder, record["data"], record["patch"], record.get("link"), language)
    except (ValueError, KeyError, TypeError):
        is_newer = False
    problem = "was built by a newer joint; upgrade to open it" if is_newer else f"has a damaged {MANIFEST}"
    raise JointError(f"{folder}: this knowledge base {problem}")


@contextmanager
def new_data(folder: Path) -> Iterator[Path]:
    """Lock the KB against other writers and give an empty subfolder, which stays if the block publishes it."""
    is_new = not folder.exists()
    if not is_new and not (folder / MANIFEST).is_file() and not _holds_only_leftovers(folder):
        raise JointError(f"{folder}: exists and is not a knowledge base; choose another place")
    with writing_to(folder):
        folder.mkdir(parents=True, exist_ok=True)
    with writing_to(folder), FileLock(folder / _LOCK):
        data = folder / f"data-{uuid.uuid4().hex[:12]}"
        data.mkdir(0o700 if (folder / MANIFEST).exists() else 0o777)  # until it gets the old data's modes
        try:
            yield data
        finally:
            if not (folder / MANIFEST).exists():
                shutil.rmtree(folder if is_new else data)
            elif not _is_published(data):
                shutil.rmtree(data)


def publish(folder: Path, manifest: Manifest) -> None:
    if (folder / MANIFEST).exists():
        _inherit_access(folder, folder / (manifest.patch or manifest.data))
    with replacing(folder / MANIFEST) as scratch:
        scratch.write_text(json.dumps({"format_version": FORMAT_VERSION, **asdict(manifest)}, indent=2) + "\n")
    for old in folder.iterdir():
        if _DATA.fullmatch(old.name) and old.name not in (manifest.data, manifest.patch):
            shutil.rmtree(old, ignore_errors=True)


def _is_published(data: Path) -> bool:
    """The manifest is searched and not parsed, so that a damaged one can be replaced."""
    return data.name.encode() in data.with_name(MANIFEST).read_bytes()


def _inherit_access(folder: Path, data: Path) -> None:
    """Make new data as private as the most private of the old."""
    former = [old for old in folder.iterdir() if _DATA.fullmatch(old.name) and old != data]
    published = [old for old in former if _is_published(old)]
    files = [folder / MANIFEST, *(file for old in published for file in old.iterdir())]
    most_private_file, most_private_folder = (
        min(paths, key=lambda path: path.stat().st_mode & 0o077) for paths in (files, published or [folder])
    )
    for file in data.iterdir():
        copy_access(most_private_file, file)
    copy_access(most_private_folder, data)


def _holds_only_leftovers(folder: Path) -> bool:
    return folder.is_dir() and all(
        p.name == _LOCK or p.name.startswith(f".{MANIFEST}") or _DATA.fullmatch(p.name) for p in folder.iterdir()
    )
