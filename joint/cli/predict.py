from argparse import Namespace
from collections.abc import Iterator

from joint import formats
from joint.cli.documents import add_documents, input_files, output_format, read_file, write_documents
from joint.cli.options import Commands, add_model, add_strategy, load_linker, output
from joint.document import Document
from joint.formats.writing import WRITABLE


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
    parser.set_defaults(run=run)


def run(options: Namespace) -> None:
    from rich.console import Console
    from tqdm import tqdm

    from joint.report.terminal import show_document

    files, format = input_files(options), output_format(options)
    linked = load_linker(options).pipe(_read(files, options), strategy=options.strategy, nil_votes=options.nil_votes)
    with output(options.output) as stream:
        counted = tqdm(linked, "Linking", unit=" documents", delay=2, disable=stream.isatty() or None)
        if format == "terminal" or (options.to is None and stream.isatty()):
            for document in counted:
                show_document(document, Console(file=stream))
        else:
            write_documents(counted, format, stream)


def _read(files: list[str], options: Namespace) -> Iterator[Document]:
    for file in files:
        is_json = (options.format or formats.format_of(file)) == "jsonl"
        keep = options.mentions == "given" or (options.mentions is None and is_json)
        for document in read_file(file, options):
            yield document if keep else document.unannotated()
