import json
import re
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from joint.cli.options import Commands, add_checkpoint, add_columns, output
from joint.formats import jsonl
from joint.paths import RELEASED_CHECKPOINT

if TYPE_CHECKING:
    from joint.kb.entities import Entity
    from joint.kb.space import TokenSpace

_FIELDS = ("id", "name", "description", "aliases", "popularity", "redirects", "wikidata", "url")
_FORMATS = ("csv", "jsonl", "parquet", "wikipedia", "wikidata", "articles")


def register(commands: Commands) -> None:
    group = commands.add_parser("kb", help="build, change and look into a knowledge base")
    actions = group.add_subparsers(required=True, metavar="ACTION")

    parser = actions.add_parser("build", help="build a KB from tables, JSON Lines or Wikimedia's dumps")
    _add_sources(parser)
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="KB", help="the folder to write")
    parser.add_argument("--documents", metavar="FILE", help="Wikipedia: also write its articles, for training")
    add_checkpoint(parser)
    parser.set_defaults(run=run_build)

    def add_action(name: str, run: object, help: str) -> ArgumentParser:
        parser = actions.add_parser(name, help=help)
        parser.add_argument("kb", type=Path, metavar="KB")
        parser.set_defaults(run=run)
        return parser

    _add_sources(add_action("add", run_add, "add entities, or update those with the same ids"))
    add_action("remove", run_remove, "remove entities").add_argument("ids", nargs="+", metavar="ID")
    parser = add_action("search", run_search, "find entities by id, name or description")
    parser.add_argument("query", metavar="QUERY")
    parser.add_argument("--limit", type=_positive, default=10, help="(default: 10)")
    parser.add_argument("--json", action="store_true", help="print one JSON object an entity")
    add_action("info", run_info, "show what a KB holds").add_argument("--json", action="store_true")
    add_checkpoint(add_action("reindex", run_reindex, "rebuild a KB from its own entities, for a checkpoint"))


def _add_sources(parser: ArgumentParser) -> None:
    parser.add_argument("sources", nargs="+", metavar="SOURCE", help="a file, hf:DATASET:CONFIG or - (standard input)")
    parser.add_argument("--from", dest="format", choices=_FORMATS, help="(default: by extension and layout)")
    add_columns(parser, _FIELDS)
    parser.add_argument("--url-prefix", metavar="URL", help="an entity with no URL gets this, followed by its id")
    parser.add_argument("--language", default="en", help="Wikidata: the language of the labels (default: en)")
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


def _entities(options: Namespace, stack: ExitStack | None = None) -> Iterator["Entity"]:
    from joint.kb.sources import SourceOptions, read_entities

    chosen = SourceOptions(
        options.format, dict(options.column), options.url_prefix, options.language.lower(), frozenset(options.type)
    )
    if stack and options.documents:
        stream = stack.enter_context(output(options.documents))
        chosen.on_article = lambda document: stream.write(jsonl.dumps(document))
    return read_entities(options.sources, chosen)


def _space(options: Namespace) -> "TokenSpace":
    from joint.model.checkpoint import load_network

    return load_network(options.checkpoint or RELEASED_CHECKPOINT).space


def run_build(options: Namespace) -> None:
    from joint.kb.build import build

    with ExitStack() as stack:
        count = build(_entities(options, stack), _space(options), options.output, progress=True)
    print(f"Built {options.output} with {count:,} entities.", file=sys.stderr)


def run_reindex(options: Namespace) -> None:
    from joint.kb.build import reindex

    count = reindex(options.kb, _space(options), progress=True)
    print(f"Re-indexed the {count:,} entities of {options.kb}.", file=sys.stderr)


def run_add(options: Namespace) -> None:
    from joint.kb.update import update

    entities = list(_entities(options))
    before, after = update(options.kb, added=entities)
    added = after - before
    print(f"Added {added:,} and updated {len(entities) - added:,}; {options.kb} has {after:,}.", file=sys.stderr)


def run_remove(options: Namespace) -> None:
    from joint.kb.update import update

    before, after = update(options.kb, removed=options.ids)
    print(f"Removed {before - after:,}; {options.kb} has {after:,}.", file=sys.stderr)


def run_search(options: Namespace) -> None:
    from rich.console import Console

    from joint.kb.search import search
    from joint.kb.store import KnowledgeBase
    from joint.report.terminal import show_rows

    found = search(KnowledgeBase(options.kb), options.query, options.limit)
    with output(None) as stream:
        if not options.json:
            show_rows(("Id", "Name", "Description"), [(e.id, e.name, e.description) for e in found], Console())
            return
        for record in map(asdict, found):  # in the source's layout, so that it can be edited and added back
            if counts := record.pop("alias_counts"):
                record["aliases"] = dict(zip(record["aliases"], counts, strict=True))
            stream.write(jsonl.json_line(record))


def run_info(options: Namespace) -> None:
    from joint.kb.search import summarize
    from joint.kb.store import KnowledgeBase

    facts = summarize(KnowledgeBase(options.kb))
    lines = (f"{name.replace('_', ' ')}: {value}" for name, value in facts.items())
    print(json.dumps(facts) if options.json else "\n".join(lines))
