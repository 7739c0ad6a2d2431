"""The page that shows nested mentions, chains and links: in a file, in a notebook, in `serve` and in `review`."""

import base64
import hashlib
import html
import json
from collections.abc import Iterable
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

from joint.document import Document
from joint.formats import SOURCE_FILE
from joint.formats.documents.pdf import PAGES
from joint.formats.jsonl import json_line, to_record
from joint.review.reconciling import reconciled

_SCRIPTS = ("dom", "chains", "text", "people", "panel", "lists", "search", "viewer")
_OWN_SCRIPTS = {
    "file": ("file",),
    "serve": ("serve",),
    "review": ("saving", "queue", "link_controls", "chain_controls", "kb_controls", "review"),
}


def page(documents: Iterable[Document], mode: str = "file", **settings: Any) -> str:
    """A page with no outside assets. Its scripts share one scope, and read the `settings`."""
    folder = files(__name__)
    template, style = (folder.joinpath(name).read_text("utf-8") for name in ("page.html", "style.css"))
    parts = (folder.joinpath("scripts", f"{name}.js").read_text("utf-8") for name in (*_SCRIPTS, *_OWN_SCRIPTS[mode]))
    script = "\n".join(['"use strict";', *parts])
    records = with_lines(list(map(reconciled, documents)))
    data = json.dumps({"documents": records, **settings}, default=str).replace("<", "\\u003c")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return Template(template).substitute(style=style, script=script, digest=digest, data=data)


def shown(document: Document) -> dict[str, Any]:
    """Return its record for a review. JavaScript would round an id of 19 digits, so that is a string here."""
    return _without_own_fields(document) | {"id": _title(document)}


def with_lines(documents: list[Document]) -> list[dict[str, Any]]:
    """Return their records for a read-only page. Download gives each line back, with no number rounded."""
    from joint.apps.viewer.people import People

    return [
        {"id": _title(document), "line": json_line(_without_own_fields(document))} | people
        for document, people in zip(documents, People().in_all(documents), strict=True)
    ]


def _title(document: Document) -> str | None:
    return None if document.id is None else str(document.id)


def _without_own_fields(document: Document) -> dict[str, Any]:
    """A page that is passed around should not give the user's own fields away."""
    extra = {name: document.extra[name] for name in (SOURCE_FILE, PAGES) if name in document.extra}
    mentions = [replace(mention, extra={}) if mention.extra else mention for mention in document.mentions]
    return to_record(replace(document, extra=extra, mentions=mentions))


def describe(kb: str | Path, entities: int) -> str:
    return f"{Path(kb).resolve().name} ({entities:,} entities)"


def frame(document: Document) -> str:
    """Return the page for a notebook, in a frame that can reach nothing around it."""
    style = "width: 100%; height: 30rem; border: 0; resize: vertical"
    sandbox, content = "allow-scripts allow-popups allow-downloads", html.escape(page([document]))
    return f'<iframe title="Linked document" sandbox="{sandbox}" style="{style}" srcdoc="{content}"></iframe>'
