"""Sending each document to the network that knows its language."""

import sys
import warnings
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from threading import Lock

from joint.document import Document
from joint.lang import LANGUAGES
from joint.model.network import Network
from joint.paths import BUNDLED_CHECKPOINTS
from joint.text.identification import identify_language


def bundled_by_language() -> dict[str, Path]:
    """A language's model is named after it, as `french.ckpt` is."""
    names = {language.code: language.name.lower() for language in LANGUAGES}
    return {code: BUNDLED_CHECKPOINTS[name] for code, name in names.items() if name in BUNDLED_CHECKPOINTS}


class Networks:
    """A Linker's own network, and those of other languages, each of which loads with its first document."""

    def __init__(self, own: Network, others: dict[str, Path], load: Callable[[Path], Network]) -> None:
        self.own, self._others, self._load = own, others, load
        self._loaded: dict[str, Network] = {}
        self._loading = Lock()  # a server has several threads

    @property
    def languages(self) -> list[str]:
        return [*self.own.languages, *self._others]

    def with_language(self, document: Document, asked: str | None) -> Document:
        """State its language. A short or doubtful text is taken to be in the own network's."""
        code = asked or document.language or identify_language(document.text) or self.own.config.language
        if code not in self.languages:
            which = "a document" if document.id is None else f"document {document.id}"
            known = ", ".join(self.languages)
            warnings.warn(f"{which} is in the language {code!r}, and the model knows only {known}", stacklevel=1)
        return document if code == document.language else replace(document, language=code)

    def for_language(self, code: str | None) -> Network:
        if code is None or code not in self._others:
            return self.own
        with self._loading:
            if code not in self._loaded:
                name = self._others[code].stem
                print(f"Loading the model {name!r}, whose encoder is downloaded on first use.", file=sys.stderr)
                self._loaded[code] = self._load(self._others[code])
        return self._loaded[code]
