from argparse import Namespace

from joint.api import WRITABLE
from joint.cli.documents import add_documents, chosen_format, input_files, read_file, write_documents
from joint.cli.options import Commands
from joint.output import open_output


def register(commands: Commands) -> None:
    parser = commands.add_parser("convert", help="write documents in another format")
    add_documents(parser, WRITABLE, default="jsonl")
    parser.set_defaults(run=run)


def run(options: Namespace) -> None:
    files, format = input_files(options), chosen_format(options)
    with open_output(options.output) as stream:
        write_documents((document for file in files for document in read_file(file, options)), format, stream, options)
