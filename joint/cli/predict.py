from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from joint import formats
from joint.cli.options import Commands, add_model, add_strategy, load_linker, output
from joint.document import Document
from joint.errors import JointError
from joint.files import STDIN
from joint.formats import jsonl


def register(commands: Commands) -> None:
    parser = commands.add_parser("predict", help="link texts")
    parser.add_argument("files", nargs="+", metavar="FILE", help="text, JSON Lines or CoNLL-U; - is standard input")
    add_model(parser)
    add_strategy(parser)
    parser.add_argument("--from", dest="format", choices=formats.READERS, help="(default: by extension, else text)")
    parser.add_argument("--to", choices=("jsonl", "terminal"), help="(default: terminal in one, else jsonl)")
    parser.add_argument(
        "--mentions",
        choices=("given", "find"),
        help="keep the input's mentions, or find them anew (default: given for JSON Lines, else find)",
    )
    parser.add_argument("-o", "--output", help="(default: standard output)")
    parser.set_defaults(run=run)


def run(options: Namespace) -> None:
    from rich.console import Console
    from tqdm import tqdm

    from joint.report.terminal import show_document

    for file in options.files:
        if file != STDIN and not Path(file).exists():
            raise JointError(f"{file}: no such file")
    linked = load_linker(options).pipe(_read(options), strategy=options.strategy, nil_votes=options.nil_votes)
    with output(options.output) as stream:
        shown = options.to == "terminal" or (options.to is None and stream.isatty())
        for document in tqdm(linked, "Linking", unit=" documents", delay=2, disable=stream.isatty() or None):
            if shown:
                show_document(document, Console(file=stream))
            else:
                stream.write(jsonl.dumps(document))
                stream.flush()


def _read(options: Namespace) -> Iterator[Document]:
    for file in options.files:
        format = options.format or formats.format_of(file)
        keep = options.mentions == "given" or (options.mentions is None and format == "jsonl")
        for document in formats.read(file, format):
            yield document if keep else document.unannotated()
