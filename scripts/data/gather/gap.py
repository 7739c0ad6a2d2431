"""GAP (Webster et al., 2018), without its test set."""

import shutil
from pathlib import Path

from scripts.data.gather.upstream import checked_out

REPOSITORY, COMMIT = "google-research-datasets/gap-coreference", "83135f26025cdd705c04f77e940d0c9201116b80"


def write(folder: Path) -> None:
    with checked_out(REPOSITORY, COMMIT) as upstream:
        for name in ("gap-development.tsv", "gap-validation.tsv"):
            shutil.copyfile(upstream / name, folder / name)
