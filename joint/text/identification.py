"""Which language a text is in, by Compact Language Detector 2."""

import pycld2
import regex

_SHORTEST, _ENOUGH = 40, 50_000  # characters
_LEAST_SHARE = 60  # per cent of the text
_UNREADABLE = regex.compile(r"\p{C}")  # CLD2 refuses most of these


def identify_language(text: str) -> str | None:
    """Return its code, or None if the text is short, mixed or doubtful."""
    if len(text) < _SHORTEST:
        return None
    is_reliable, _, [(_, code, share, _), *_] = pycld2.detect(_UNREADABLE.sub(" ", text[:_ENOUGH]), isPlainText=True)
    return code.partition("-")[0] if is_reliable and share >= _LEAST_SHARE and code != "un" else None
