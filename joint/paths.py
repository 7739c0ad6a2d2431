"""Where bundled files and caches are."""

import os
from pathlib import Path

from platformdirs import user_cache_path

_PACKAGE = Path(__file__).parent
# A wheel holds checkpoints/ and configs/ inside the package; a checkout holds them beside it.
_BUNDLE = _PACKAGE if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent

CONFIGS = _BUNDLE / "configs"
RELEASED_CHECKPOINT = _BUNDLE / "checkpoints" / "gum-minilm.ckpt"
SAMPLE = _PACKAGE / "sample"
SAMPLE_KB = SAMPLE / "kb.jsonl"


def cache_folder() -> Path:
    return Path(os.environ.get("JOINT_CACHE") or user_cache_path("joint"))
