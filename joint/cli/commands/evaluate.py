import json
from argparse import Namespace
from typing import Any

from joint.cli.options import Commands, add_model, add_strategy, load_linker
from joint.cli.sources import add_chains, read_chains
from joint.document import LINKS, Document
from joint.errors import JointError
from joint.evaluation.pairing import pair_up
from joint.formats.corpora.sources import read_gold, read_predictions
from joint.votes.alignment import with_chains
from joint.votes.voting import VOTES, vote


def register(commands: Commands) -> None:
    parser = commands.add_parser("evaluate", help="score a model, or a file of predictions")
    parser.add_argument("gold", nargs="+", metavar="GOLD", help="files, folders, gum:dev or gum:test")
    add_model(parser)
    add_strategy(parser)
    parser.add_argument("--predictions", metavar="FILE", help="score this file: as it is, or after a vote")
    add_chains(parser, "for a vote over --predictions: model, gold or a file with chains")
    parser.add_argument("--gold-mentions", action="store_true", help="give the model the gold spans")
    parser.add_argument("--raw-text", action="store_true", help="hide the gold words, sentences and speakers")
    help = "what to link (default: all on a partly annotated corpus, else the KB's default)"
    parser.add_argument("--link", choices=LINKS, help=help)
    parser.add_argument("--json", action="store_true", help="print one JSON object, with scores as fractions")
    parser.set_defaults(run=run)


def run(options: Namespace) -> None:
    gold = [document.unsegmented() if options.raw_text else document for document in read_gold(options.gold)]

    from rich.console import Console

    from joint.cli.terminal import show_scores

    scores = (_score_file if options.predictions else _score_model)(gold, options)
    if options.json:
        print(json.dumps(scores))
    else:
        documents = "1 document" if scores["documents"] == 1 else f"{scores['documents']} documents"
        print(f"{documents}, scored by the {scores['protocol']} protocol")
        if outside := scores.get("gold_links_outside_kb"):
            print(f"{outside:,} of {scores['gold_links']:,} gold links count as NIL, as the KB lacks their ids")
        show_scores(scores, Console())


def _score_model(gold: list[Document], options: Namespace) -> dict[str, Any]:
    from joint.evaluation.scoring import score_linker

    if options.chains != "model":
        raise JointError("--chains goes with --predictions; for our model on gold chains, use `joint analyze`")
    linker = load_linker(options)
    return score_linker(linker, gold, options.strategy, options.nil_votes, options.gold_mentions, options.link)


def _score_file(gold: list[Document], options: Namespace) -> dict[str, Any]:
    from joint.evaluation.report import score_predictions
    from joint.inference.knowledge_base import as_knowledge_base

    if options.gold_mentions:
        raise JointError("--gold-mentions needs a model to give them to, and --predictions runs none")
    if options.link and options.kb is None:
        raise JointError("with --predictions, --link is for the dictionary, which needs --kb")
    outputs = pair_up(gold, read_predictions(options.predictions), options.predictions)
    kb = None if options.kb is None else as_knowledge_base(options.kb).store
    if options.strategy in VOTES:
        outputs = [
            vote(with_chains(links, chains, options.matching), options.strategy, options.nil_votes)
            for links, chains in zip(outputs, read_chains(options, gold), strict=True)
        ]
    return score_predictions(outputs, gold, kb, options.link)
