import json
from argparse import Namespace

from joint.cli.annotations import add_comparison, read_both
from joint.cli.options import Commands

_MARKABLES = {"marked_spans": "spans that either side marked", "words": "words", "ngrams": "n-grams"}


def register(commands: Commands) -> None:
    parser = commands.add_parser("agree", help="measure the agreement between two annotations")
    parser.add_argument("first", metavar="A")
    parser.add_argument("second", metavar="B")
    add_comparison(parser)
    parser.set_defaults(run=run)


def run(options: Namespace) -> None:
    from joint.quaero.agreement import agreement

    scores = agreement(*read_both(options.first, options.second, options))
    if options.json:
        print(json.dumps(scores))
        return
    print(f"F: {_shown(scores['f'])}")
    for name, label in _MARKABLES.items():
        print(f"Cohen's kappa over {scores['markables'][name]:,} {label}: {_shown(scores['kappa'][name])}")


def _shown(score: float | None) -> str:
    return "undefined" if score is None else f"{score:.3f}"
