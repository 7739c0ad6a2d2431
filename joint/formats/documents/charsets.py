"""Charset labels, as browsers and mail programs take them: "iso-8859-1" means Windows' superset of it."""

import codecs
import re
import warnings

import webencodings

_DECLARED = re.compile(rb"""(?i)<(?:meta|\?xml)\s[^<>]{0,200}?(?:charset|encoding)\s*=\s*["']?\s*(?!utf-16)([\w:-]+)""")


def decode_page(markup: bytes) -> str:
    """Decode it by its byte-order mark, or else by its declaration. One that reads as ASCII cannot be in UTF-16."""
    declared = _DECLARED.search(markup)
    encoding = webencodings.lookup(declared[1].decode()) if declared else None
    return webencodings.decode(markup, encoding or "utf-8")[0]


def codec_of(label: str | None) -> str:
    """Return Python's name for the codec. A label that says nothing, such as "unknown-8bit", gives UTF-8."""
    encoding = webencodings.lookup(label or "")
    if encoding and encoding.name not in ("replacement", "x-user-defined"):
        return encoding.codec_info.name
    try:
        b"a".decode(label or "", "replace")  # mail has a few that the web has banned, such as UTF-7
    except (LookupError, ValueError):
        return "utf-8"
    return codecs.lookup(label or "").name


def warn_of_bad_bytes(text: str, place: str) -> None:
    if "\ufffd" in text:
        cause = "some characters are not in its stated charset, or in UTF-8 if it states none, and read as \ufffd"
        warnings.warn(f"{place}: {cause}", stacklevel=1)
