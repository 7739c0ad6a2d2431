import sys
from argparse import Namespace

from joint import formats
from joint.cli.annotations import annotated_format
from joint.cli.options import Commands
from joint.document import Layer
from joint.errors import JointError
from joint.files import real_path
from joint.formats import jsonl
from joint.output import open_output


def register(commands: Commands) -> None:
    parser = commands.add_parser("project", help="carry a reference onto the output of a speech recogniser")
    parser.add_argument("reference", metavar="REF", help="the annotated manual transcript")
    parser.add_argument("recognised", metavar="ASR", help="a .ctm or .nlp file, or any other transcript")
    help = "seconds by which a boundary may be off (default: the median length of the recognised words)"
    parser.add_argument("--tolerance", type=float, help=help)
    parser.add_argument("-o", "--output", help="the fuzzy reference, as JSON Lines (default: standard output)")
    parser.set_defaults(run=run)


def run(options: Namespace) -> None:
    from joint.quaero.projection import project, word_errors
    from joint.quaero.slots import LOST

    if options.tolerance is not None and not options.tolerance >= 0:
        raise JointError("--tolerance cannot be below 0")
    references = list(formats.read(options.reference, annotated_format(options.reference)))
    is_one_file = real_path(options.reference) == real_path(options.recognised)
    recognised = references if is_one_file else list(formats.read(options.recognised))
    if len(references) != len(recognised):
        raise JointError(f"{options.reference} has {len(references)} documents, {options.recognised} {len(recognised)}")
    if len(references) > 1:
        by_id = {str(document.id): document for document in references}
        if len(by_id) < len(references) or by_id.keys() != {str(document.id) for document in recognised}:
            raise JointError(f"{options.reference} and {options.recognised} need the same distinct ids, to be paired")
        references = [by_id[str(document.id)] for document in recognised]
    with open_output(options.output) as stream:
        for reference, heard in zip(references, recognised, strict=True):
            if Layer.MENTIONS not in reference.layers:
                raise JointError(f"{options.reference}: document {reference.id} has no annotated mentions")
            projected, (errors, words) = project(reference, heard, options.tolerance), word_errors(reference, heard)
            stream.write(jsonl.dumps(projected))
            lost = len(projected.extra[LOST])
            print(f"{heard.id}: WER {errors / max(words, 1):.1%}; slots with no words left: {lost}", file=sys.stderr)
