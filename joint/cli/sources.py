"""Reading the gold, another linker's output and the chains to go with it."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace

from joint.cli.options import load_linker
from joint.document import Document, Layer
from joint.errors import JointError
from joint.evaluation.pairing import pair_up
from joint.evaluation.protocols import Resolver
from joint.formats.corpora.sources import read_predictions
from joint.votes.alignment import MATCHINGS


def add_chains(parser: ArgumentParser, choices: str, matching: str = "head") -> None:
    parser.add_argument("--chains", default="model", help=f"{choices} (default: model)")
    help = f"of a linker's spans to the chains' (default: {matching})"
    parser.add_argument("--matching", choices=MATCHINGS, default=matching, help=help)


def read_chains(options: Namespace, documents: list[Document]) -> list[Document]:
    """The chains that `--chains` asks for. With `gold`, they are the documents' own."""
    from tqdm import tqdm

    if options.chains == "gold":
        return documents
    if options.chains == "model":
        linker = load_linker(options, links_matter=False)
        shown = tqdm(documents, "Finding chains", unit=" documents", disable=None)
        return [linker(replace(document.unannotated(), extra={})) for document in shown]
    chains = pair_up(documents, read_predictions(options.chains), options.chains)
    if not any(Layer.CHAINS in document.layers for document in chains):
        raise JointError(f"{options.chains}: holds no chains")
    return chains


def resolver(options: Namespace) -> Resolver:
    """With a KB, links are scored InKB and through its redirects; without one, ids are compared as they are."""
    if options.kb is None:
        return str
    from joint.inference.knowledge_base import as_knowledge_base

    return as_knowledge_base(options.kb).store.resolve
