"""The page that shows nested mentions, chains and links."""

import base64
import hashlib
import html
import json
from collections.abc import Iterable
from importlib.resources import files
from string import Template

from joint.document import Document
from joint.formats.jsonl import to_record

_SHOWN = ("id", "text", "mentions", "chains", "components")


def page(documents: Iterable[Document], has_form: bool = False) -> str:
    """A page with no outside assets. `has_form` adds a box whose text goes to the server's /link."""
    template, style, script = (
        files(__name__).joinpath(name).read_text("utf-8") for name in ("page.html", "style.css", "view.js")
    )
    shown = [{key: record.get(key, []) for key in _SHOWN} for record in map(to_record, documents)]
    data = json.dumps({"documents": shown, "hasForm": has_form}, default=str).replace("<", "\\u003c")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return Template(template).substitute(style=style, script=script, digest=digest, data=data)


def frame(document: Document) -> str:
    """For a notebook: the page in a frame that can reach nothing around it."""
    style = "width: 100%; height: 26rem; border: 0; resize: vertical"
    content = html.escape(page([document]))
    return f'<iframe sandbox="allow-scripts allow-popups" style="{style}" srcdoc="{content}"></iframe>'
