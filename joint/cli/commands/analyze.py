import sys
from argparse import Namespace
from pathlib import Path

from joint.cli.options import Commands, add_model, add_nil_votes, load_linker
from joint.cli.sources import add_chains, read_chains, resolver
from joint.document import Document, Layer
from joint.errors import JointError
from joint.evaluation.pairing import pair_up
from joint.evaluation.protocols import Resolver, answer_key
from joint.formats.corpora.sources import read_gold, read_predictions
from joint.review.checked import as_gold
from joint.study.cases import Case, Run


def register(commands: Commands) -> None:
    parser = commands.add_parser("analyze", help="measure what chains add to a linker")
    parser.add_argument("gold", nargs="+", metavar="GOLD", help="files, folders, gum:dev or gum:test")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="FOLDER")
    add_model(parser)
    parser.add_argument("--predictions", metavar="FILE", help="study this output instead of our model's")
    add_chains(parser, "model, gold or, with --predictions, a file with chains")
    add_nil_votes(parser)
    parser.add_argument("--train", nargs="+", metavar="CORPUS", help="the training data, to tell seen entities")
    parser.add_argument("--wandb", action="store_true", help="log the tables and plots to wandb too")
    parser.set_defaults(run=run)


def run(options: Namespace) -> None:
    from joint.study.report import write_study
    from joint.study.study import Study

    gold = [document for document in as_gold(read_gold(options.gold)) if Layer.LINKS in document.layers]
    if not gold:
        raise JointError(f"{', '.join(options.gold)}: no document has annotated links")
    training = None if options.train is None else list(read_gold(options.train))
    cases, resolve = _file_cases(options, gold) if options.predictions else _model_cases(options, gold)
    seen = None
    if training is not None:
        seen = {resolve(m.entity) or m.entity for document in training for m in document.mentions if m.entity}
    settings = {
        "gold": " ".join(options.gold),
        "linker": options.predictions or options.checkpoint or "the released model",
        "chains": options.chains,
        "matching": options.matching if options.predictions else "exact",
        "NIL": "votes" if options.nil_votes else "abstains",
    }
    write_study(Study(cases, seen, options.nil_votes), settings, options.output, options.wandb)
    print(f"Wrote {options.output / 'report.md'}", file=sys.stderr)


def _file_cases(options: Namespace, gold: list[Document]) -> tuple[list[Case], Resolver]:
    outputs, resolve = (
        pair_up(gold, read_predictions(options.predictions), options.predictions),
        resolver(options),
    )
    cases = []
    for document, links, chains in zip(gold, outputs, read_chains(options, gold), strict=True):
        run = Run.of_links(links, chains, options.matching, options.nil_votes)
        cases.append(Case(answer_key(document, resolve), on_gold=run, end_to_end=run))
    return cases, resolve


def _model_cases(options: Namespace, gold: list[Document]) -> tuple[list[Case], Resolver]:
    from tqdm import tqdm

    from joint.study.running import study_case

    if options.chains not in ("model", "gold"):
        raise JointError("chains from a file go with --predictions")
    linker = load_linker(options)
    cases = [
        study_case(linker, document, options.chains == "gold", options.nil_votes)
        for document in tqdm(gold, "Linking", unit=" documents", disable=None)
    ]
    return cases, linker.store.resolve
