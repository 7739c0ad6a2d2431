import sys
from argparse import Namespace
from typing import TYPE_CHECKING

from joint.cli.intake import SOME_SKIPPED
from joint.cli.options import Commands, add_checkpoint, add_device, add_import, add_language, add_nil_votes, load_linker
from joint.cli.sources import add_chains, read_chains
from joint.document import Document
from joint.errors import JointError
from joint.formats import jsonl
from joint.formats.corpora import elevant
from joint.formats.corpora.sources import read_predictions
from joint.output import open_output
from joint.votes.refinement import refine
from joint.votes.voting import VOTES

if TYPE_CHECKING:
    from joint.inference.linker import Linker


def register(commands: Commands) -> None:
    parser = commands.add_parser("refine", help="improve another linker's output with chains")
    parser.add_argument("predictions", metavar="PREDICTIONS", help="JSON Lines, ELEVANT's or ours")
    add_checkpoint(parser)
    add_import(parser)
    add_device(parser)
    add_language(parser)
    add_chains(parser, "model, or a file with chains over the same texts", matching="exact")
    parser.add_argument("--strategy", choices=VOTES, default="vote", help="(default: vote)")
    add_nil_votes(parser)
    parser.add_argument("-o", "--output", help="(default: standard output)")
    parser.set_defaults(run=run)


def run(options: Namespace) -> int:
    from tqdm import tqdm

    if options.chains == "gold":
        raise JointError("refine has no gold; give --chains the gold's file")
    documents = read_predictions(options.predictions)
    if not any(document.mentions for document in documents):
        raise JointError(f"{options.predictions}: has no links to refine, in `mentions` or ELEVANT's `entity_mentions`")
    settings = {"strategy": options.strategy, "matching": options.matching, "nil_votes": options.nil_votes}
    failures: list[JointError] = []
    if options.chains == "model":
        linker = load_linker(options, links_matter=False)
        shown = tqdm(documents, "Refining", unit=" documents", disable=None)
        refined = (_refined_if_possible(linker, links, settings, failures) for links in shown)
    else:
        refined = (refine(*pair, **settings) for pair in zip(documents, read_chains(options, documents), strict=True))
    with open_output(options.output) as stream:
        for document in refined:
            stream.write((elevant.dumps if elevant.is_elevant(document) else jsonl.dumps)(document))
    return SOME_SKIPPED if failures else 0


def _refined_if_possible(linker: "Linker", links: Document, settings: dict, failures: list[JointError]) -> Document:
    from joint.inference.failures import LinkingFailure

    try:
        return linker.refine(links, **settings)
    except LinkingFailure as failure:
        print(f"joint: {failure}. Its links are left as they were", file=sys.stderr)
        failures.append(failure)
        return links
