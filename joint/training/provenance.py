"""What a checkpoint says of its making: for each stage, the recipe, the commit and the data's hashes."""

import hashlib
import os
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from joint.formats.corpora.sources import corpus_files, without_split
from joint.kb.bundled import BUNDLED, is_bundled
from joint.kb.folder import read_manifest
from joint.paths import CONFIGS
from joint.training.recipes import RECIPE_VARIABLE


def describe_stage(corpora: Iterable[str], kb_sources: Iterable[Path]) -> dict[str, Any]:
    """A source is listed by its last name alone, since its path may say more than its owner would share."""
    files = [(source, corpus_files(without_split(source))) for source in dict.fromkeys(corpora)]
    files += [(str(source), list(_kb_files(source))) for source in kb_sources]
    return {
        "recipe": os.environ.get(RECIPE_VARIABLE),
        "version": sys.modules["joint"].__version__,  # no import may point up to the package
        "commit": _commit(),
        "data": [{"name": Path(source).name, "sha256": _sha256(own)} for source, own in files],
    }


def _kb_files(source: Path) -> Iterable[Path]:
    if is_bundled(source):
        return [BUNDLED[str(source)]]
    if not source.is_dir():
        return [source]
    manifest = read_manifest(source)
    return (source / segment / "entities.arrow" for segment in (manifest.data, manifest.patch) if segment)


def _sha256(files: list[Path]) -> str:
    """Return the hash of the files end to end. A pipe has been read already, and adds nothing."""
    digest = hashlib.sha256()
    for file in filter(Path.is_file, files):
        with file.open("rb") as stream:
            hashlib.file_digest(stream, lambda: digest)
    return digest.hexdigest()


def _commit() -> str | None:
    """Return None outside a clone. "-dirty" marks changes that were not committed."""
    command = ["git", "-C", str(CONFIGS.parent), "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
    if not (CONFIGS.parent / ".git").exists():
        return None
    try:
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return None
