from argparse import Namespace

from joint.cli.options import Commands, add_min_score
from joint.cli.tables import OUTPUTS, add_linked, linked_documents, table_format, write_table
from joint.files import extension
from joint.output import open_output

_GRAPHML = "graphml"
_IN_A_TERMINAL = ("source_name", "relation", "target_name", "count", "document_ids")


def register(commands: Commands) -> None:
    parser = commands.add_parser("graph", help="list who writes to, mentions and appears with whom")
    add_linked(parser, (*OUTPUTS, _GRAPHML))
    add_min_score(parser)
    parser.set_defaults(run=run)


def run(options: Namespace) -> None:
    from joint.corpus import graph
    from joint.inference.identities import collected

    is_graphml = options.to == _GRAPHML or (not options.to and extension(options.output or "") == f".{_GRAPHML}")
    format = _GRAPHML if is_graphml else table_format(options)
    collection, documents = collected(linked_documents(options), options.min_score)
    if format != _GRAPHML:
        write_table(graph.edge_rows(collection, documents), graph.COLUMNS, format, options, _IN_A_TERMINAL)
        return
    with open_output(options.output) as stream:
        graph.write_graphml(graph.as_networkx(collection, documents), stream.buffer)
