import sys
from argparse import Namespace
from collections.abc import Iterable
from dataclasses import replace
from itertools import tee
from pathlib import Path
from typing import TYPE_CHECKING

from joint.api import WRITABLE
from joint.atomic import writing_to
from joint.cli.documents import add_documents, chosen_format, input_files, write_documents
from joint.cli.intake import Intake, Outcome
from joint.cli.jobs import device_of, has_several_processes, job_name, launch
from joint.cli.linked_inputs import file_to_update
from joint.cli.options import Commands, add_model, add_strategy, load_linker
from joint.document import LINKS, Document, Layer
from joint.errors import JointError
from joint.files import STDIN, real_path
from joint.output import Review, open_output

if TYPE_CHECKING:
    from joint.inference.linker import Linker


def register(commands: Commands) -> None:
    parser = commands.add_parser("predict", help="link texts")
    add_documents(parser, (*WRITABLE, "terminal"), default="terminal in one, else jsonl")
    add_model(parser)
    add_strategy(parser)
    parser.add_argument(
        "--mentions",
        choices=("given", "find"),
        help="keep the input's mentions, or find them anew (default: given for JSON, else find)",
    )
    help = "link named things and their chains, or concepts too (default: the KB's, and all for given mentions)"
    parser.add_argument("--link", choices=LINKS, help=help)
    help = "keep only chains of this type: from the KB's type column, or else the model's; may be repeated"
    parser.add_argument("--type", dest="types", action="append", metavar="TYPE", help=help)
    parser.add_argument("--batch-characters", type=int, metavar="N", help="text to read ahead; 0 answers line by line")
    parser.add_argument("--devices", type=int, default=1, metavar="N", help="GPUs on each node, or CPU processes")
    help = "processes that share each GPU, since one seldom keeps it busy"
    parser.add_argument("--processes-per-device", type=int, default=1, metavar="N", help=help)
    parser.add_argument("--num-nodes", type=int, default=1, metavar="N", help="nodes, which share the output's folder")
    parser.set_defaults(run=run)


def run(options: Namespace) -> int:
    format = chosen_format(options)
    in_place = file_to_update(options.files, options.output) if format == "jsonl" else None
    files = input_files(options, in_place)
    target = None if options.output in (None, STDIN) else real_path(options.output)
    if target and format != "terminal" and (target.is_file() or not (target.exists() or options.output.endswith("/"))):
        return _link_in_bulk(files, format, target, options, is_in_place=in_place is not None)
    if has_several_processes(options):
        raise JointError("several processes need a file to write to; give one with -o")
    return _link_in_a_stream(files, format, options)


def _linked(linker: "Linker", documents: Iterable[Document], options: Namespace, is_quiet: bool) -> Iterable[Outcome]:
    from tqdm import tqdm

    settings = {name: getattr(options, name) for name in ("strategy", "nil_votes", "batch_characters", "link", "types")}
    settings["return_errors"] = True
    if chosen_format(options) == "nif":
        sources, documents = tee(documents)
        linked: Iterable[Outcome] = map(_for_nif, linker.pipe(documents, **settings), sources)
    else:
        linked = linker.pipe(documents, **settings)
    return tqdm(linked, "Linking", unit=" documents", delay=2, disable=is_quiet or None)


def _for_nif(linked: Outcome, source: Document) -> Outcome:
    """Given mentions keep their spans."""
    from joint.formats.corpora.nif import names_proper

    if isinstance(linked, JointError) or Layer.MENTIONS in source.layers:
        return linked
    return replace(linked, mentions=names_proper(linked.mentions, linked.text))


def _link_in_a_stream(files: list[str], format: str, options: Namespace) -> int:
    from rich.console import Console

    from joint.cli.terminal import show_document

    documents = Intake(files, options)
    with open_output(options.output) as stream:
        linked = documents.without_failures(_linked(load_linker(options), documents, options, stream.isatty()))
        if format == "terminal" or (options.to is None and stream.isatty()):
            for document in linked:
                show_document(document, Console(file=stream))
        else:
            write_documents(documents.writable(linked, format), format, stream, options)
    return documents.conclude()


def _link_in_bulk(files: list[str], format: str, target: Path, options: Namespace, is_in_place: bool) -> int:
    from joint.inference.bulk import Shards

    before = Review.of(target)
    fabric = launch(files, options) if has_several_processes(options) else None
    rank, processes = (fabric.global_rank, fabric.world_size) if fabric else (0, 1)
    options.device = device_of(fabric.local_rank, options) if fabric else options.device
    linker, documents = load_linker(options), Intake(files, options, is_quiet=rank > 0)
    job = job_name(files, options)
    shards = Shards(target, fabric.broadcast(job) if fabric else job, processes)
    with writing_to(options.output):
        kept = shards.fill(rank, documents, lambda share: _linked(linker, share, options, rank > 0))
    if fabric:
        fabric.barrier()
    if rank > 0:
        return 0
    if kept:
        print("Continued the interrupted run.", file=sys.stderr)
    for failure in (failures := shards.failures()):
        documents.lose(failure)
    if failures and is_in_place:
        shards.remove()
        raise JointError(f"{options.output}: is left as it was, so as to lose no document; write to another file")
    if documents.read or not documents.skipped:  # else an earlier output is worth more
        with open_output(options.output, before) as stream:
            if format == "jsonl":
                stream.writelines(shards.records())
            else:
                write_documents(documents.writable(shards.documents(), format), format, stream, options)
    shards.remove()
    return documents.conclude()
