"""Comments, and escapes for the MISC column."""

import re
from urllib.parse import quote

DECLARATION, LAYERS, NEW_DOCUMENT = "global.Entity", "joint.layers", ("newdoc", "newdoc id")
OWN_TYPE = "orig_etype"  # Udapi's name for a mention's type that is not its chain's
_SPACES = {" ": "s", "\t": "t", "\r": "r", "\n": "n", "|": "p", "\\": "\\"}
_MEANINGS = {letter: character for character, letter in _SPACES.items()}


def comment(line: str) -> tuple[str, str]:
    """Return a comment's key, in lower case, and its value. Both are empty for any other line."""
    key, _, value = line.strip()[1:].partition("=") if line.lstrip().startswith("#") else ("", "", "")
    return key.strip().lower(), value.strip()


def escape_spaces(gap: str) -> str:
    """Escape white space for `SpacesAfter`."""
    return "".join(f"\\{_SPACES[c]}" if c in _SPACES else f"\\u{ord(c):04X}" if c.isspace() else c for c in gap)


def unescape_spaces(value: str) -> str:
    return re.sub(r"\\(?:u([0-9A-Fa-f]{4})|(.))", _unescaped, value)


def _unescaped(match: re.Match[str]) -> str:
    return chr(int(match[1], 16)) if match[1] else _MEANINGS.get(match[2], match[0])


def escape_field(value: str | None) -> str:
    """Escape a field of `Entity=`, where hyphens and brackets have a meaning."""
    return re.sub(r"[-()%|=,\s]", lambda match: "%2D" if match[0] == "-" else quote(match[0]), value or "")
