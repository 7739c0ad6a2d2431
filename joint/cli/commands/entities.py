from argparse import Namespace
from functools import partial
from itertools import chain, islice

from joint.cli.options import Commands, add_min_score
from joint.cli.tables import add_linked, linked_documents, table_format, write_table
from joint.errors import JointError
from joint.formats.tables import mention_rows

# The columns that a terminal has room for.
_COUNTS = ("identity", "name", "mentions", "discussed", "documents", "document_ids")
_UNKNOWN = ("id", "name", "type", "aliases", "mentions", "documents")
_IN_CONTEXT = ("document", "text", "identity", "sentence")


def register(commands: Commands) -> None:
    parser = commands.add_parser("entities", help="list everyone that linked documents name, or show one's mentions")
    add_linked(parser)
    parser.add_argument("entity", nargs="?", metavar="ENTITY", help="an id or a name: show its mentions in context")
    parser.add_argument("--unknown", action="store_true", help="list the names that the KB lacks, for `joint kb add`")
    add_min_score(parser)
    parser.set_defaults(run=run)


def run(options: Namespace) -> None:
    from joint.corpus import entity_table
    from joint.inference.identities import collected

    if options.unknown and options.entity:
        raise JointError("--unknown lists all; for one name's mentions, leave it out")
    write = partial(write_table, format=table_format(options), options=options)
    collection, documents = collected(linked_documents(options), options.min_score)
    if options.unknown:
        write(entity_table.unknown_rows(collection, documents), entity_table.UNKNOWN_COLUMNS, shown=_UNKNOWN)
    elif options.entity is None:
        write(entity_table.entity_rows(collection, documents), entity_table.COLUMNS, shown=_COUNTS)
    else:
        rows = mention_rows.mention_rows(documents, partial(entity_table.mentions_of, options.entity))
        if not (first := list(islice(rows, 1))):
            raise JointError(f"nothing has the id or the name {options.entity!r}; leave it out to list the entities")
        write(chain(first, rows), mention_rows.COLUMNS, shown=_IN_CONTEXT)
