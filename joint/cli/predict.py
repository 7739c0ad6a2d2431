import hashlib
import json
import sys
import uuid
from argparse import Namespace
from collections.abc import Iterable, Iterator
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from joint import formats
from joint.cli.documents import add_documents, input_files, output_format, read_file, write_documents
from joint.cli.options import Commands, add_model, add_strategy, load_linker, output
from joint.document import Document
from joint.errors import JointError
from joint.files import STDIN
from joint.formats import jsonl
from joint.formats.writing import WRITABLE
from joint.paths import RELEASED_CHECKPOINT

if TYPE_CHECKING:
    from lightning_fabric import Fabric

    from joint.linker import Linker

SOME_SKIPPED = 3  # an exit status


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
    parser.add_argument("--batch-characters", type=int, metavar="N", help="text to read ahead; 0 answers line by line")
    parser.add_argument("--devices", type=int, default=1, metavar="N", help="processes on each node, one a GPU")
    parser.add_argument("--num-nodes", type=int, default=1, metavar="N", help="nodes, which share the output's folder")
    parser.set_defaults(run=run)


def run(options: Namespace) -> int:
    files, format = input_files(options), output_format(options)
    target = None if options.output in (None, STDIN) else Path(options.output).resolve()
    if target in (Path(file).resolve() for file in files):
        raise JointError(f"{options.output}: is also an input; write to another file")
    if target and format != "terminal" and (target.is_file() or not target.exists()):
        return _link_in_bulk(files, format, target, options)
    if (options.devices, options.num_nodes) != (1, 1):
        raise JointError("--devices and --num-nodes need a file to write to; give one with -o")
    return _link_in_a_stream(files, format, options)


class _Input:
    """The documents of all files. It reports what it cannot read, and goes on."""

    def __init__(self, files: list[str], options: Namespace, is_quiet: bool = False) -> None:
        self.files, self.options, self.is_quiet = files, options, is_quiet
        self.read = self.skipped = 0

    def __iter__(self) -> Iterator[Document]:
        for file in self.files:
            before = self.read
            try:
                is_json = (self.options.format or formats.format_of(file)) == "jsonl"
                keep = self.options.mentions == "given" or (self.options.mentions is None and is_json)
                for document in read_file(file, self.options, self._skip):
                    self.read += 1
                    yield document if keep else document.unannotated()
            except JointError as error:
                self._skip(error if self.read == before else JointError(f"{error}. The rest of the file is skipped"))

    def _skip(self, error: JointError) -> None:
        self.skipped += 1
        if not self.is_quiet:
            print(f"joint: {error}", file=sys.stderr)

    def conclude(self) -> int:
        """The exit status."""
        if self.skipped and self.read:
            print(f"Documents linked: {self.read:,}. Skipped, as said above: {self.skipped:,}.", file=sys.stderr)
            return SOME_SKIPPED
        return int(self.skipped > 0)


def _linked(linker: "Linker", documents: Iterable[Document], options: Namespace, is_quiet: bool) -> Iterable[Document]:
    from tqdm import tqdm

    settings = {name: getattr(options, name) for name in ("strategy", "nil_votes", "batch_characters")}
    return tqdm(linker.pipe(documents, **settings), "Linking", unit=" documents", delay=2, disable=is_quiet or None)


def _link_in_a_stream(files: list[str], format: str, options: Namespace) -> int:
    from rich.console import Console

    from joint.report.terminal import show_document

    documents = _Input(files, options)
    with output(options.output) as stream:
        linked = _linked(load_linker(options), documents, options, stream.isatty())
        if format == "terminal" or (options.to is None and stream.isatty()):
            for document in linked:
                show_document(document, Console(file=stream))
        else:
            write_documents(linked, format, stream)
    return documents.conclude()


def _link_in_bulk(files: list[str], format: str, target: Path, options: Namespace) -> int:
    from joint.bulk import Shards

    fabric = _launch(files, options) if (options.devices, options.num_nodes) != (1, 1) else None
    rank, processes = (fabric.global_rank, fabric.world_size) if fabric else (0, 1)
    options.device = str(fabric.device) if fabric else options.device
    linker, documents = load_linker(options), _Input(files, options, is_quiet=rank > 0)
    job = _job(files, options)
    shards = Shards(target, fabric.broadcast(job) if fabric else job, processes)
    kept = shards.fill(rank, documents, lambda share: _linked(linker, share, options, rank > 0))
    if fabric:
        fabric.barrier()
    if rank > 0:
        return 0
    if kept:
        print("Continued the interrupted run.", file=sys.stderr)
    if documents.read or not documents.skipped:  # else an earlier output is worth more
        with output(options.output) as stream:
            if format == "jsonl":
                stream.writelines(shards.lines())
            else:
                write_documents((jsonl.from_record(json.loads(line)) for line in shards.lines()), format, stream)
    shards.remove()
    return documents.conclude()


def _launch(files: list[str], options: Namespace) -> "Fabric":
    """Start the other processes, unless SLURM or torchrun has. Each runs this same command."""
    from lightning_fabric import Fabric
    from lightning_fabric.strategies import DDPStrategy
    from lightning_fabric.utilities.exceptions import MisconfigurationException

    if not all(Path(file).is_file() for file in files):
        raise JointError("several processes cannot share a pipe; save the input to a file")
    try:
        strategy = DDPStrategy(timeout=timedelta(days=7))  # they meet only at the end
        fabric = Fabric(
            accelerator=options.device, strategy=strategy, devices=options.devices, num_nodes=options.num_nodes
        )
    except (ValueError, TypeError, RuntimeError, MisconfigurationException) as error:
        raise JointError(f"cannot run on {options.devices} × {options.device}: {str(error).splitlines()[0]}") from None
    fabric.launch()
    return fabric


def _job(files: list[str], options: Namespace) -> str:
    """A name that changes with anything that would change the output."""
    from joint.kb.folder import MANIFEST

    paths = [*map(Path, files), Path(options.checkpoint or RELEASED_CHECKPOINT)]
    paths += [Path(options.kb, MANIFEST)] if options.kb else []
    if not all(path.is_file() for path in paths):  # a pipe never gives the same twice
        return uuid.uuid4().hex[:16]
    stamps = [(str(path.resolve()), path.stat().st_size, path.stat().st_mtime_ns) for path in paths]
    settings = {name: value for name, value in vars(options).items() if name not in ("run", "batch_characters", "to")}
    return hashlib.sha256(repr([stamps, sorted(settings.items())]).encode()).hexdigest()[:16]
