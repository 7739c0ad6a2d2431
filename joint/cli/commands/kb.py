import json
import re
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from joint.cli.options import Commands, add_checkpoint, add_columns, add_import
from joint.document import LINKS
from joint.errors import JointError
from joint.formats import jsonl
from joint.kb.bundled import is_bundled
from joint.kb.importers.options import FIELDS, FORMATS
from joint.output import open_output

if TYPE_CHECKING:
    from joint.inference.knowledge_base import KnowledgeBase


def register(commands: Commands) -> None:
    group = commands.add_parser("kb", help="build, change and look into a knowledge base")
    actions = group.add_subparsers(required=True, metavar="ACTION")

    parser = actions.add_parser("build", help="build a KB from tables, JSON Lines or Wikimedia's dumps")
    _add_sources(parser)
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="KB", help="the folder to write")
    parser.add_argument("--documents", metavar="FILE", help="Wikipedia: also write its articles, for training")
    help = "what is worth a link by default (default: names for Wikipedia and Wikidata, all for a table)"
    parser.add_argument("--link", choices=LINKS, help=help)
    add_checkpoint(parser)
    add_import(parser)
    parser.set_defaults(run=run_build)

    def add_action(name: str, run: object, help: str) -> ArgumentParser:
        parser = actions.add_parser(name, help=help)
        parser.add_argument("kb", type=Path, metavar="KB")
        add_import(parser)
        parser.set_defaults(run=run)
        return parser

    _add_sources(add_action("add", run_add, "add entities, or update those with the same ids"))
    add_action("remove", run_remove, "remove entities").add_argument("ids", nargs="+", metavar="ID")
    parser = add_action("merge", run_merge, "make one entity of several, and keep the others' ids as redirects")
    parser.add_argument("kept", metavar="KEPT", help="the id that stays")
    parser.add_argument("others", nargs="+", metavar="OTHER")
    parser = add_action("search", run_search, "find entities by id, name or description")
    parser.add_argument("query", metavar="QUERY")
    parser.add_argument("--limit", type=_positive, default=10, help="(default: 10)")
    parser.add_argument("--json", action="store_true", help="print one JSON object an entity")
    add_action("info", run_info, "show what a KB holds").add_argument("--json", action="store_true")
    add_checkpoint(add_action("reindex", run_reindex, "rebuild a KB from its own entities, for a checkpoint"))


def _add_sources(parser: ArgumentParser) -> None:
    parser.add_argument(
        "sources", nargs="+", metavar="SOURCE", help="a file, wikipedia, hf:DATASET:CONFIG or - (standard input)"
    )
    parser.add_argument("--from", dest="format", choices=FORMATS, help="(default: by extension and layout)")
    add_columns(parser, FIELDS)
    help = "what parts the aliases in a cell, beside line breaks (default: |, or ; in a table with no |)"
    parser.add_argument("--alias-separator", metavar="TEXT", help=help)
    parser.add_argument("--url-prefix", metavar="URL", help="an entity with no URL gets this, followed by its id")
    parser.add_argument("--language", default="en", help="that of the names; it picks Wikidata's labels (default: en)")
    parser.add_argument(
        "--type", action="append", default=[], type=_item, metavar="QID", help="Wikidata: keep only its instances"
    )


def _item(value: str) -> str:
    if not re.fullmatch(r"Q\d+", value.upper()):
        raise ArgumentTypeError(f"expected a Wikidata id such as Q5, not {value!r}")
    return value.upper()


def _positive(value: str) -> int:
    if not value.isdecimal() or not int(value):
        raise ArgumentTypeError(f"expected a whole number above 0, not {value!r}")
    return int(value)


def _source_options(options: Namespace) -> dict[str, Any]:
    chosen = {name: getattr(options, name) for name in ("format", "alias_separator", "url_prefix", "language")}
    return chosen | {"columns": dict(options.column), "types": options.type}


def _open(options: Namespace) -> "KnowledgeBase":
    from joint.inference.knowledge_base import KnowledgeBase

    return KnowledgeBase.open(options.kb)


def _open_to_change(options: Namespace) -> "KnowledgeBase":
    if is_bundled(options.kb):
        raise JointError(f"a bundled KB cannot be changed; make your own with: joint kb build {options.kb} -o my-kb")
    return _open(options)


def run_build(options: Namespace) -> None:
    from joint.inference.knowledge_base import KnowledgeBase

    settings = {
        "checkpoint": options.checkpoint,
        "documents": options.documents,
        "link": options.link,
    } | _source_options(options)
    kb = KnowledgeBase.build(options.sources, options.output, **settings)
    print(f"Built {options.output} with {len(kb):,} entities. Its default is --link {kb.store.link}.", file=sys.stderr)


def run_reindex(options: Namespace) -> None:
    kb = _open_to_change(options)
    kb.reindex(options.checkpoint)
    print(f"Re-indexed the {len(kb):,} entities of {options.kb}.", file=sys.stderr)


def run_add(options: Namespace) -> None:
    kb = _open_to_change(options)
    added, updated = kb.add(options.sources, **_source_options(options))
    print(f"Added {added:,} and updated {updated:,}; {options.kb} has {len(kb):,}.", file=sys.stderr)


def run_remove(options: Namespace) -> None:
    kb = _open_to_change(options)
    removed = kb.remove(options.ids)
    print(f"Removed {removed:,}; {options.kb} has {len(kb):,}.", file=sys.stderr)


def run_merge(options: Namespace) -> None:
    kb = _open_to_change(options)
    entity = kb.merge(options.kept, options.others)
    advice = f"To update a linked file, run: joint predict FILE --kb {options.kb} -o FILE"
    print(f"Merged into {entity.name} ({entity.id}); {options.kb} has {len(kb):,}. {advice}", file=sys.stderr)


def run_search(options: Namespace) -> None:
    from rich.console import Console

    from joint.cli.terminal import show_rows

    found = _open(options).search(options.query, options.limit)
    with open_output(None) as stream:
        if options.json:
            stream.writelines(jsonl.json_line(entity.to_dict()) for entity in found)
        else:
            show_rows(("Id", "Name", "Description"), [(e.id, e.name, e.description) for e in found], Console())


def run_info(options: Namespace) -> None:
    facts = _open(options).info()
    lines = (f"{name.replace('_', ' ')}: {value}" for name, value in facts.items())
    print(json.dumps(facts) if options.json else "\n".join(lines))
