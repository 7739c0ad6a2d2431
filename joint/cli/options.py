"""Options that several commands share."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace, _ArgumentGroup, _SubParsersAction
from collections.abc import Sequence
from typing import TYPE_CHECKING

from joint.document import MIN_SCORE
from joint.inference.strategies import STRATEGIES
from joint.model.config import PRECISIONS

if TYPE_CHECKING:
    from joint.inference.linker import Linker

Commands = _SubParsersAction


def add_checkpoint(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--checkpoint",
        help="a trained model's file, accurate or french (default: the released, fast one, and french for French)",
    )


def add_import(parser: ArgumentParser) -> None:
    help = "a module with your own classes that the checkpoint or the KB names; may be repeated"
    parser.add_argument("--import", dest="modules", action="append", default=[], metavar="MODULE", help=help)


def add_model(parser: ArgumentParser) -> None:
    add_checkpoint(parser)
    add_import(parser)
    parser.add_argument("--kb", help="a KB from `joint kb build`, sample, or wikipedia (default: its top 150,000)")
    add_device(parser)
    parser.add_argument("--threshold", type=float, help="the least probability of a link (default: the checkpoint's)")
    add_language(parser)


def add_language(parser: ArgumentParser) -> None:
    help = "that of every document, such as fr (default: told from each)"
    parser.add_argument("--language", type=str.lower, help=help)


def add_device(parser: ArgumentParser) -> None:
    parser.add_argument("--device", default="cpu", help="such as cuda (default: cpu)")
    parser.add_argument("--precision", choices=PRECISIONS, default="auto", help="the encoder's (default: the fastest)")


def add_columns(parser: ArgumentParser, fields: Sequence[str]) -> None:
    def pair(value: str) -> tuple[str, str]:
        field, _, column = value.partition("=")
        if field.strip().lower() not in fields or not column:
            raise ArgumentTypeError(f"expected FIELD=COLUMN, with a FIELD among {', '.join(fields)}")
        return field.strip().lower(), column

    help = f"your column for a field ({', '.join(fields)}); may be repeated"
    parser.add_argument("--column", action="append", default=[], type=pair, metavar="FIELD=COLUMN", help=help)


def add_min_score(parser: ArgumentParser | _ArgumentGroup, default: float | None = MIN_SCORE) -> None:
    help = f"the least score of a link that counts (default: {MIN_SCORE})"
    parser.add_argument("--min-score", type=float, default=default, metavar="P", help=help)


def add_nil_votes(parser: ArgumentParser) -> None:
    parser.add_argument("--nil-votes", action="store_true", help="in a vote, let NIL vote and not abstain")


def add_strategy(parser: ArgumentParser) -> None:
    parser.add_argument("--strategy", choices=STRATEGIES, default="joint", help="(default: joint)")
    add_nil_votes(parser)


def load_linker(options: Namespace, links_matter: bool = True) -> "Linker":
    from joint.inference.linker import Linker

    if not links_matter:
        settings = {"precision": options.precision, "language": getattr(options, "language", None)}
        return Linker.load(options.checkpoint, "sample", options.device, **settings)
    settings = {name: getattr(options, name) for name in ("threshold", "precision", "language")}
    return Linker.load(options.checkpoint, options.kb, options.device, **settings)
