"""`--to resolved` and `--to chunks`: the text with names in place of its pronouns, whole or in passages."""

import warnings
from argparse import ArgumentParser, Namespace
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import Any, TextIO

from joint import formats
from joint.cli.options import add_min_score
from joint.document import CHUNK_WORDS, CONFIDENCE, THIRD_PERSON, Document, Layer
from joint.errors import JointError, check_probability
from joint.formats.documents.pdf import page_starts
from joint.formats.jsonl import json_line
from joint.formats.tables.mention_rows import name_of
from joint.formats.tables.rows import aside
from joint.rewrite.resolving import CHOICES

RESOLVED, CHUNKS = REWRITINGS = "resolved", "chunks"
_OF_CHUNKS = ("max_words", "min_score")
_LONGEST_FIELD = 2000  # characters


def add_resolving(parser: ArgumentParser) -> None:
    group = parser.add_argument_group(
        "with --to resolved (plain text, or with offsets in a .jsonl file) or --to chunks"
    )
    help = f"how sure a chain must be for its pronouns to be replaced (default: {CONFIDENCE})"
    group.add_argument("--confidence", type=float, metavar="P", help=help)
    help = f"which to replace, among {','.join(CHOICES)} (default: {','.join(THIRD_PERSON)})"
    group.add_argument("--pronouns", type=_words, action="extend", metavar="LIST", help=help)
    group.add_argument("--linked-only", action="store_true", default=None, help="only where the chain has an entity")
    group.add_argument("--max-words", type=int, metavar="N", help=f"in a chunk (default: {CHUNK_WORDS})")
    add_min_score(group, default=None)


def _words(listed: str) -> list[str]:
    return listed.replace(",", " ").split()


def resolving_settings(options: Namespace, is_for_table: bool = False) -> dict[str, Any]:
    """Checked, so that a slip is refused before the slow work. A table takes only `--min-score`."""
    given = {name: getattr(options, name) for name in ("confidence", "pronouns", "linked_only", *_OF_CHUNKS)}
    settings = {name: value for name, value in given.items() if value is not None}
    if is_for_table:
        check_probability(settings.pop("min_score", 0), "the least score")
    if (misplaced := settings.keys() & _OF_CHUNKS) and options.to != CHUNKS:
        raise JointError(f"--{min(misplaced).replace('_', '-')} goes with --to {CHUNKS}")
    if settings and options.to not in REWRITINGS:
        raise JointError(f"--{min(settings).replace('_', '-')} goes with --to {RESOLVED} or --to {CHUNKS}")
    if settings:
        Document("").chunks(**settings)
    return settings


def write_rewritten(documents: Iterable[Document], stream: TextIO, options: Namespace) -> None:
    settings, has_offsets = resolving_settings(options), formats.format_by_name(options.output or "") == "jsonl"
    for number, document in enumerate(documents, 1):
        if Layer.MENTIONS not in document.layers:
            raise JointError(f"document {document.id or number} has no chains to resolve; use `joint predict`")
        if options.to == CHUNKS:
            stream.writelines(map(json_line, _chunk_records(document, name_of(document, number), settings)))
        elif has_offsets:
            stream.write(json_line(_resolved_record(document, settings)))
        else:
            text = document.resolved(**settings).text.encode(errors="replace").decode()  # for half a surrogate pair
            stream.write("\n" * (number > 1) + text + "\n" * (not text.endswith("\n")))
        stream.flush()


def _resolved_record(document: Document, settings: dict[str, Any]) -> dict[str, Any]:
    revision = document.resolved(**settings)
    changes = [{"old": old, "new": new} for old, new in zip(revision.old_spans, revision.new_spans, strict=True)]
    return _beside({"id": document.id, "text": revision.text, "changes": changes}, document.extra)


def _chunk_records(document: Document, name: str, settings: dict[str, Any]) -> Iterator[dict[str, Any]]:
    own = {key: value for key, value in document.extra.items() if _is_short(value)}
    left_out = [key for key, value in document.extra.items() if isinstance(value, str) and key not in own]
    if left_out:
        cause = f"are over {_LONGEST_FIELD:,} characters long, so chunks do not repeat them"
        warnings.warn(f"some values of {', '.join(map(repr, left_out))} {cause}", stacklevel=1)
    pages = page_starts(document)
    for chunk in document.chunks(**settings):
        page = {"page": bisect_right(pages, chunk.start)} if pages else {}
        yield _beside({"document": name, **vars(chunk), **page}, own)


def _is_short(value: Any) -> bool:
    """A PDF's list of pages, or a mail's HTML, grows with the document, and would come again with each chunk."""
    return len(value) <= _LONGEST_FIELD if isinstance(value, str) else not isinstance(value, list | dict)


def _beside(ours: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    """A field of the user's own that is named like one of ours is renamed."""
    return ours | {aside(key, own) if key in ours else key: value for key, value in own.items()}
