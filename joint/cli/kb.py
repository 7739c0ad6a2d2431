import sys
from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from joint.cli.options import Commands, add_checkpoint
from joint.paths import RELEASED_CHECKPOINT

if TYPE_CHECKING:
    from joint.kb.space import TokenSpace


def register(commands: Commands) -> None:
    actions = commands.add_parser("kb", help="build a knowledge base").add_subparsers(required=True, metavar="ACTION")
    parser = actions.add_parser("build", help="build a KB from JSON Lines of entities")
    parser.add_argument("sources", nargs="+", metavar="SOURCE", help=".jsonl or .jsonl.gz; - is standard input")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="KB", help="the folder to write")
    add_checkpoint(parser)
    parser.set_defaults(run=run_build)

    parser = actions.add_parser("reindex", help="fit a built KB to a checkpoint with another encoder")
    parser.add_argument("kb", type=Path, metavar="KB")
    add_checkpoint(parser)
    parser.set_defaults(run=run_reindex)


def run_build(options: Namespace) -> None:
    from joint.kb.build import build
    from joint.kb.entities import read_entities

    count = build(read_entities(options.sources), _space(options), options.output, progress=True)
    print(f"Built {options.output} with {count:,} entities.", file=sys.stderr)


def run_reindex(options: Namespace) -> None:
    from joint.kb.build import reindex

    count = reindex(options.kb, _space(options), progress=True)
    print(f"Re-indexed the {count:,} entities of {options.kb}.", file=sys.stderr)


def _space(options: Namespace) -> "TokenSpace":
    from joint.model.checkpoint import load_network

    return load_network(options.checkpoint or RELEASED_CHECKPOINT).space
