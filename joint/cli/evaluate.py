import json
from argparse import Namespace
from typing import TYPE_CHECKING

from joint.analysis.alignment import with_chains
from joint.analysis.pairing import pair_up
from joint.analysis.protocols import answer_key
from joint.analysis.votes import VOTES, vote
from joint.cli.options import Commands, add_model, add_strategy, load_linker
from joint.cli.sources import add_chains, read_chains, read_predictions, resolver
from joint.document import Document
from joint.errors import JointError
from joint.formats.corpora import read_gold

if TYPE_CHECKING:
    from joint.metrics.scorecard import Scorecard


def register(commands: Commands) -> None:
    parser = commands.add_parser("evaluate", help="score a model, or a file of predictions")
    parser.add_argument("gold", nargs="+", metavar="GOLD", help="files, folders, gum:dev or gum:test")
    add_model(parser)
    add_strategy(parser)
    parser.add_argument("--predictions", metavar="FILE", help="score this file: as it is, or after a vote")
    add_chains(parser, "for a vote over --predictions: model, gold or a file with chains")
    parser.add_argument("--gold-mentions", action="store_true", help="give the model the gold spans")
    parser.add_argument("--raw-text", action="store_true", help="hide the gold words, sentences and speakers")
    parser.add_argument("--json", action="store_true", help="print one JSON object, with scores as fractions")
    parser.set_defaults(run=run)


def run(options: Namespace) -> None:
    gold = [document.unsegmented() if options.raw_text else document for document in read_gold(options.gold)]

    from rich.console import Console

    from joint.metrics.scorecard import Scorecard
    from joint.report.terminal import show_scores

    scorecard = Scorecard()
    (_score_file if options.predictions else _score_model)(scorecard, gold, options)
    protocol = " and ".join(sorted({answer_key(document).protocol for document in gold}))
    if options.json:
        print(json.dumps({"protocol": protocol, "documents": len(gold), **scorecard.compute()}))
    else:
        print(f"{len(gold)} documents, scored by the {protocol} protocol")
        show_scores(scorecard.compute(), Console())


def _score_model(scorecard: "Scorecard", gold: list[Document], options: Namespace) -> None:
    from tqdm import tqdm

    from joint.evaluation import score_document
    from joint.strategies import decoder

    if options.chains != "model":
        raise JointError("--chains goes with --predictions; for our model on gold chains, use `joint analyze`")
    linker, decode = load_linker(options), decoder(options.strategy, options.nil_votes)
    for document in tqdm(gold, "Scoring", unit=" documents", disable=None):
        score_document(scorecard, linker._network, linker._kb, document, decode, options.gold_mentions)


def _score_file(scorecard: "Scorecard", gold: list[Document], options: Namespace) -> None:
    if options.gold_mentions:
        raise JointError("--gold-mentions needs a model to give them to, and --predictions runs none")
    outputs, resolve = (
        pair_up(gold, read_predictions(options.predictions), options.predictions),
        resolver(options),
    )
    if options.strategy in VOTES:
        outputs = [
            vote(with_chains(links, chains, options.matching), options.strategy, options.nil_votes)
            for links, chains in zip(outputs, read_chains(options, gold), strict=True)
        ]
    for document, predicted in zip(gold, outputs, strict=True):
        key = answer_key(document, resolve)
        scorecard.add_structure(predicted, key)
        scorecard.add_links(predicted, key)
