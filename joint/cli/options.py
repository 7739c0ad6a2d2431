"""Options that several commands share."""

import sys
from argparse import ArgumentParser, Namespace, _SubParsersAction
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TextIO

from joint.files import STDIN, replacing
from joint.strategies import STRATEGIES

if TYPE_CHECKING:
    from joint.linker import Linker

Commands = _SubParsersAction


def add_checkpoint(parser: ArgumentParser) -> None:
    parser.add_argument("--checkpoint", help="a trained model (default: the released one)")


def add_model(parser: ArgumentParser) -> None:
    add_checkpoint(parser)
    parser.add_argument("--kb", help="a KB from `joint kb build` (default: the 300-entity sample)")
    add_device(parser)


def add_device(parser: ArgumentParser) -> None:
    parser.add_argument("--device", default="cpu", help="such as cuda (default: cpu)")


def add_nil_votes(parser: ArgumentParser) -> None:
    parser.add_argument("--nil-votes", action="store_true", help="in a vote, let NIL vote and not abstain")


def add_strategy(parser: ArgumentParser) -> None:
    parser.add_argument("--strategy", choices=STRATEGIES, default="joint", help="(default: joint)")
    add_nil_votes(parser)


def load_linker(options: Namespace, links_matter: bool = True) -> "Linker":
    from joint.linker import Linker

    linker = Linker.load(options.checkpoint, options.kb, options.device)
    if options.kb is None and links_matter:
        print("Linking to the small sample KB; choose another with --kb.", file=sys.stderr)
    return linker


@contextmanager
def output(path: str | None) -> Iterator[TextIO]:
    """Standard output, or a file that appears only once it is whole."""
    if path in (None, STDIN):
        sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
        yield sys.stdout
    else:
        with replacing(str(path)) as scratch, scratch.open("w", encoding="utf-8", newline="") as stream:
            yield stream
