from argparse import Namespace

from joint.cli.documents import add_documents, input_files, output_format, read_file, write_documents
from joint.cli.options import Commands, output
from joint.formats.writing import WRITABLE


def register(commands: Commands) -> None:
    parser = commands.add_parser("convert", help="write documents in another format")
    add_documents(parser, WRITABLE, default="jsonl")
    parser.set_defaults(run=run)


def run(options: Namespace) -> None:
    files, format = input_files(options), output_format(options)
    with output(options.output) as stream:
        write_documents((document for file in files for document in read_file(file, options)), format, stream)
