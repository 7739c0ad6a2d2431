"""Where bundled files and caches are."""

import os
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock
from platformdirs import user_cache_path

from joint.atomic import writing_to
from joint.files import AnyPath, as_path

_PACKAGE = Path(__file__).parent
# A wheel holds checkpoints/ and configs/ inside the package; a checkout holds them beside it.
_BUNDLE = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent

CONFIGS = _BUNDLE / "configs"
RELEASED_CHECKPOINT = _BUNDLE / "checkpoints" / "gum-minilm.ckpt"
BUNDLED_CHECKPOINTS = {"released": RELEASED_CHECKPOINT} | {
    file.stem: file for file in RELEASED_CHECKPOINT.parent.glob("*.ckpt") if file != RELEASED_CHECKPOINT
}
SAMPLE = _PACKAGE / "sample"
SAMPLE_KB = SAMPLE / "kb.jsonl"
WIKIPEDIA_KB = _PACKAGE / "wikipedia" / "entities.jsonl.xz"
TRANSLATIONS = {file.name.partition(".")[0]: file for file in WIKIPEDIA_KB.parent.glob("??.jsonl.xz")}
"""The names of its entities in other languages, by their codes."""


def checkpoint_path(checkpoint: AnyPath | None) -> Path:
    """That of a file or of a bundled model. A file of the user's own comes first, whatever its name."""
    path = as_path(checkpoint or RELEASED_CHECKPOINT, "the checkpoint")
    return path if path.is_file() else BUNDLED_CHECKPOINTS.get(str(checkpoint).lower(), path)


def portable_name(checkpoint: Path) -> str:
    """A bundled model may lie elsewhere on another machine."""
    return next((name for name, path in BUNDLED_CHECKPOINTS.items() if path == checkpoint), str(checkpoint.absolute()))


def cache_folder() -> Path:
    return Path(os.environ.get("JOINT_CACHE") or user_cache_path("joint"))


def cached(name: str, last_file: str, make: Callable[[Path], object]) -> Path:
    """A folder in the cache, which `make` fills once, `last_file` last. Several processes may ask at a time."""
    folder = cache_folder() / name
    if (folder / last_file).exists():
        return folder
    if not os.access(next(place for place in folder.absolute().parents if place.exists()), os.W_OK):
        folder = Path(_stand_in().name, name)
    with writing_to(folder):
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not (folder / last_file).exists():
                make(folder)
    return folder


@cache
def _stand_in() -> TemporaryDirectory:
    print(f"{cache_folder()} is read-only, so nothing is kept for next time; set JOINT_CACHE.", file=sys.stderr)
    return TemporaryDirectory(prefix="joint-", ignore_cleanup_errors=True)
