from argparse import ArgumentTypeError, Namespace

from joint.cli.annotations import add_comparison, read_both
from joint.cli.options import Commands
from joint.errors import JointError
from joint.formats.jsonl import json_line
from joint.output import open_output

_ERRORS = {"D": "deletion", "I": "insertion", "T": "type", "F": "boundary", "TF": "type_and_boundary"}


def register(commands: Commands) -> None:
    parser = commands.add_parser("ser", help="score extended named entities by slot error rate")
    parser.add_argument("reference", metavar="REF")
    parser.add_argument("hypothesis", metavar="HYP")
    add_comparison(parser)
    help = "may be repeated (default: D=1, I=1, TF=1, T=0.5, F=0.5)"
    parser.add_argument("--cost", action="append", default=[], type=_cost, metavar="ERROR=COST", help=help)
    parser.add_argument("--beta", type=float, default=1.0, help="the weight of recall in F (default: 1)")
    parser.add_argument("--errors", action="store_true", help="list the errors too; --json always does")
    parser.set_defaults(run=run)


def _cost(value: str) -> tuple[str, float]:
    error, _, cost = value.partition("=")
    try:
        return _ERRORS[error.strip().upper()], float(cost)
    except (KeyError, ValueError):
        raise ArgumentTypeError(f"expected a cost such as T=0.5, for one of {', '.join(_ERRORS)}") from None


def run(options: Namespace) -> None:
    from rich.console import Console

    from joint.cli.slot_report import show_slot_scores
    from joint.quaero.pairing import Costs
    from joint.quaero.scoring import score_slots

    if not 0 < options.beta <= 1000:
        raise JointError("--beta must be above 0, and at most 1000")
    costs = Costs(**dict(options.cost))
    reference, hypothesis = read_both(options.reference, options.hypothesis, options)
    found = [slot for slot in hypothesis.slots if slot.start < slot.end]  # `lost` may have passed through `predict`
    scores = score_slots(reference.slots, found, costs, options.beta)
    with open_output(None) as stream:
        if options.json:
            stream.write(json_line(scores))
        else:
            show_slot_scores(scores, options.errors, Console())
