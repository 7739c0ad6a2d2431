"""`--to resolved`: the text with names in place of its pronouns."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from typing import Any, TextIO

from joint import formats
from joint.chains.resolving import CHOICES, CONFIDENCE, THIRD_PERSON, resolved
from joint.document import Document, Layer
from joint.errors import JointError
from joint.formats.jsonl import json_line

RESOLVED = "resolved"


def add_resolving(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("with --to resolved (plain text, or with offsets if the output is a .jsonl file)")
    help = f"how sure a chain must be for its pronouns to be replaced (default: {CONFIDENCE})"
    group.add_argument("--confidence", type=float, metavar="P", help=help)
    help = f"which to replace, among {','.join(CHOICES)} (default: {','.join(THIRD_PERSON)})"
    group.add_argument("--pronouns", type=_words, action="extend", metavar="LIST", help=help)
    group.add_argument("--linked-only", action="store_true", default=None, help="only where the chain has an entity")


def _words(listed: str) -> list[str]:
    return listed.replace(",", " ").split()


def resolving_settings(options: Namespace) -> dict[str, Any]:
    """Checked, so that a slip is refused before the slow work."""
    given = {name: getattr(options, name) for name in ("confidence", "pronouns", "linked_only")}
    settings = {name: value for name, value in given.items() if value is not None}
    if settings and options.to != RESOLVED:
        raise JointError(f"--{min(settings).replace('_', '-')} goes with --to {RESOLVED}")
    resolved(Document(""), **settings)
    return settings


def write_resolved(documents: Iterable[Document], stream: TextIO, options: Namespace) -> None:
    settings, has_offsets = resolving_settings(options), formats.format_by_name(options.output or "") == "jsonl"
    for number, document in enumerate(documents):
        if Layer.MENTIONS not in document.layers:
            raise JointError(f"document {document.id or number + 1} has no chains to resolve; use `joint predict`")
        revision = resolved(document, **settings)
        if has_offsets:
            changes = [
                {"old": old, "new": new} for old, new in zip(revision.old_spans, revision.new_spans, strict=True)
            ]
            own = {"input_changes" if key == "changes" else key: value for key, value in document.extra.items()}
            stream.write(json_line(own | {"id": document.id, "text": revision.text, "changes": changes}))
        else:
            text = revision.text.encode("utf-8", "replace").decode()  # half of a surrogate pair cannot be written
            stream.write("\n" * bool(number) + text + "\n" * (not text.endswith("\n")))
        stream.flush()
