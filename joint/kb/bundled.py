"""The KBs that ship with the package. Their names stand wherever a KB or a source does."""

from pathlib import Path

from joint.kb.folder import MANIFEST
from joint.paths import SAMPLE_KB, TRANSLATIONS, WIKIPEDIA_KB

DEFAULT = "wikipedia"
BUNDLED = {DEFAULT: WIKIPEDIA_KB, "sample": SAMPLE_KB} | {
    f"{DEFAULT}-{code}": file for code, file in TRANSLATIONS.items()
}


def language_of_source(source: Path) -> str:
    return next((code for code, file in TRANSLATIONS.items() if file == source), "en")


def is_bundled(place: str | Path) -> bool:
    """A user's own KB or file of that name comes first."""
    return str(place) in BUNDLED and not (Path(place).is_file() or Path(place, MANIFEST).exists())
