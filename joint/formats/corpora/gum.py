"""GUM 11.1, from `JOINT_DATA` or else from its pinned upstream commit."""

import os
import re
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from tqdm import tqdm

from joint.atomic import replacing
from joint.errors import JointError
from joint.files import read_lines
from joint.paths import cache_folder

COMMIT = "72ce5ac14978a324c2fd18d49484e65292cbe316"
UPSTREAM = f"https://raw.githubusercontent.com/amir-zeldes/gum/{COMMIT}"
SPLITS = ("train", "dev", "test", "train-open", "dev-open")
_NON_COMMERCIAL = ("essay", "fiction", "letter", "podcast", "whow")  # the genres that an open split leaves out


def split_files(split: str) -> list[Path]:
    """The CoNLL-U files of a split, less the Reddit documents, whose words upstream withholds."""
    if split not in SPLITS:
        raise JointError(f"GUM has no split {split!r}; choose from {', '.join(SPLITS)}")
    left_out = ("reddit", *_NON_COMMERCIAL) if split.endswith("-open") else ("reddit",)
    listed = _listed(_fetch("splits.md"), split.removesuffix("-open"))
    names = [f"dep/{name}.conllu" for name in listed if name.split("_")[1] not in left_out]
    return [_fetch(name) for name in tqdm(names, f"Fetching GUM {split}", delay=1, disable=None)]


def _listed(splits: Path, split: str) -> list[str]:
    names, section = [], None
    for _, line in read_lines(splits):
        if line.startswith("#"):
            section = line.strip("# ")
        elif section == split and (item := re.fullmatch(r"\s*\* (\w+)\s*", line)):
            names.append(item[1])
    return names


def _fetch(name: str) -> Path:
    if os.environ.get("JOINT_DATA") and (local := Path(os.environ["JOINT_DATA"], "gum")).is_dir():
        return local / name
    path = cache_folder() / "gum" / COMMIT / name
    if not path.exists():
        try:
            with urlopen(f"{UPSTREAM}/{name}", timeout=60) as response, replacing(path) as scratch:
                scratch.write_bytes(response.read())  # unlike reads in parts, this notices a cut-off body
        except (OSError, HTTPException) as error:
            raise JointError(
                f"cannot download {UPSTREAM}/{name} ({error}); set JOINT_DATA to a folder that holds gum/"
            ) from None
    return path
