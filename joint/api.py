"""The functions of the package itself, such as `joint.read`. The commands share their parts."""

import os
import warnings
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from joint import formats
from joint.apps import viewer
from joint.document import LINKS, MIN_SCORE, Document, Layer
from joint.errors import JointError, check_choice, check_type
from joint.evaluation.pairing import pair_up
from joint.files import AnyPath, as_path, extension
from joint.formats import writing
from joint.formats.corpora.sources import files_named, read_gold, read_predictions
from joint.formats.tables import mention_rows
from joint.formats.tables.sheets import SHEETS, as_frame, write_rows
from joint.formats.validation import warn_of_faults
from joint.output import open_output

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd

    from joint.corpus.collection import Collection
    from joint.inference.knowledge_base import KnowledgeBase
    from joint.inference.linker import Linker

WRITABLE = (*writing.WRITABLE, "html", *SHEETS)

_IN_MEMORY = Document, list, tuple  # any other documents wait in a temporary file while they are identified


def read(source: AnyPath, *, format: str | None = None, columns: Mapping[str, str] | None = None) -> Iterator[Document]:
    """Stream the documents of a file, a folder or `gum:dev`.

    The extension gives the format, unless `format` does. `columns` gives a table's column for `text` or `id`.
    """
    if format is not None:
        check_choice(format, formats.READABLE, "format")
    check_type(columns or {}, Mapping, "`columns`", "a dictionary from field to column")
    for field in columns or ():
        check_choice(field, ("text", "id"), "field")
    files = files_named(str(as_path(source, "what to read")))
    return (document for file in files for document in warn_of_faults(formats.read(file, format, columns), file))


def write(
    documents: Document | Iterable[Document],
    path: AnyPath,
    *,
    format: str | None = None,
    drop_corrections: bool = False,
) -> None:
    """Write a file, whole or not at all. Its extension gives the format, unless `format` does; else it is JSON Lines.

    A warning names what the format cannot hold. A review is replaced only if the documents have all its corrections,
    or with `drop_corrections`.
    """
    checked, format = _each_document(documents, "what to write"), output_format(as_path(path, "the file"), format)
    check_choice(format, WRITABLE, "format")
    with open_output(path, is_guarded=not drop_corrections) as stream:
        left_out = write_to(stream, _with_identities(documents) if format in SHEETS else checked, format)
    if left_out:
        warnings.warn(left_out, stacklevel=2)


def output_format(path: str | Path, asked: str | None) -> str:
    if asked:
        return asked
    format = "tsv" if extension(path) == ".tsv" else formats.format_by_name(path)
    if extension(path) in (".xls", ".ods"):
        format = "xlsx"
    if format not in (*WRITABLE, "text"):
        raise JointError(f"{path}: cannot write {format}; choose a format from {', '.join(WRITABLE)}")
    return "jsonl" if format == "text" else format


def write_to(stream: TextIO, documents: Iterable[Document], format: str) -> str | None:
    """Return a message about what was left out, if anything was. For a table, the documents have their identities."""
    if format == "html":
        stream.write(viewer.page(documents))
    elif format in SHEETS:
        write_rows(mention_rows.mention_rows(documents), mention_rows.COLUMNS, format, stream)
    elif lost := writing.write(documents, format, stream):
        return f"Left out, since {format} cannot hold them: {', '.join(lost)}."
    return None


def identify(documents: Document | Iterable[Document], *, min_score: float = MIN_SCORE) -> Iterator[Document]:
    """Return copies of linked documents, in which everyone and everything that is named has one `identity` across all.

    A link counts if its score is at least `min_score`. All the documents are read before the first comes back.
    """
    _, each = _collected(documents, min_score)
    return each


def to_frame(documents: Document | Iterable[Document]) -> "pd.DataFrame":
    """A row for each mention, with its link, its identity and its sentence."""
    return as_frame(mention_rows.mention_rows(_with_identities(documents)), mention_rows.COLUMNS)


def entities(
    documents: Document | Iterable[Document], *, unknown: bool = False, min_score: float = MIN_SCORE
) -> "pd.DataFrame":
    """A row for each identity, with its counts. With `unknown`, one for each that the KB lacks, which it can take."""
    from joint.corpus import entity_table

    if unknown:
        return as_frame(entity_table.unknown_rows(*_collected(documents, min_score)), entity_table.UNKNOWN_COLUMNS)
    return as_frame(entity_table.entity_rows(*_collected(documents, min_score)), entity_table.COLUMNS)


def graph(documents: Document | Iterable[Document], *, min_score: float = MIN_SCORE) -> "pd.DataFrame":
    """A row for each edge between two identities: `writes_to`, `mentions` or `appears_with`."""
    from joint.corpus.graph import COLUMNS, edge_rows

    return as_frame(edge_rows(*_collected(documents, min_score)), COLUMNS)


def to_networkx(documents: Document | Iterable[Document], *, min_score: float = MIN_SCORE) -> "nx.MultiDiGraph":
    """The same edges, with a node for each identity."""
    from joint.corpus.graph import as_networkx

    return as_networkx(*_collected(documents, min_score))


def _with_identities(documents: Document | Iterable[Document]) -> Iterator[Document]:
    """Those that come from `identify` keep theirs. The first document that names anyone tells whether they do."""
    rest, leading = iter(_each_document(documents, "the documents")), []
    for document in rest:
        leading.append(document)
        if any(mention.identity for mention in document.mentions):
            return chain(leading, rest)
        if any(mention.entity or mention.kind == "name" for mention in document.mentions):
            break
    return identify(documents if isinstance(documents, _IN_MEMORY) else chain(leading, rest))


def _collected(documents: Document | Iterable[Document], min_score: float) -> tuple["Collection", Iterator[Document]]:
    from joint.inference.identities import collected

    checked = _each_document(documents, "the documents")
    return collected(list(checked) if isinstance(documents, _IN_MEMORY) else checked, min_score)


def evaluate(
    gold: AnyPath | Document | Iterable[Document],
    predicted: "AnyPath | Document | Iterable[Document] | Linker",
    *,
    kb: "AnyPath | KnowledgeBase | None" = None,
    strategy: str = "joint",
    nil_votes: bool = False,
    gold_mentions: bool = False,
    link: str | None = None,
) -> dict[str, Any]:
    """The scores of `joint evaluate --json`, for predictions or for a Linker, which is then run on the gold.

    With a `kb`, predictions are scored InKB and through its redirects, as a Linker always is against its own.
    `link` says what the Linker and the dictionary should link, `names` or `all`; by default it follows the corpus.
    The other options are for a Linker.
    """
    from joint.evaluation.report import score_predictions
    from joint.evaluation.scoring import score_linker
    from joint.inference.knowledge_base import as_knowledge_base
    from joint.inference.linker import Linker

    if link is not None:
        check_choice(link, LINKS, "link policy")
    expected = list(read_gold([str(gold)]) if _is_path(gold) else _each_document(gold, "the gold"))
    if not expected:
        raise JointError("the gold holds no documents")
    for number, document in enumerate(expected, 1):
        if Layer.MENTIONS not in document.layers:
            raise JointError(f"gold document {document.id or number} has no annotated mentions")
    if isinstance(predicted, Linker):
        if kb is not None and as_knowledge_base(kb).folder.resolve() != predicted.kb.folder.resolve():
            raise JointError("a Linker is scored against its own KB; load it with `kb`")
        return score_linker(predicted, expected, strategy, nil_votes, gold_mentions, link)
    if (strategy, nil_votes, gold_mentions) != ("joint", False, False):
        raise JointError("`strategy`, `nil_votes` and `gold_mentions` need a Linker to run, not its predictions")
    if link is not None and kb is None:
        raise JointError("`link` needs a Linker to run, or a `kb` for the dictionary")
    found = read_predictions(str(predicted)) if _is_path(predicted) else list(_each_document(predicted, "predictions"))
    store = None if kb is None else as_knowledge_base(kb).store
    return score_predictions(pair_up(expected, found, "the predictions"), expected, store, link)


def _is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def _each_document(documents: Any, name: str) -> Iterator[Document]:
    many = [documents] if isinstance(documents, Document) else documents
    if isinstance(many, str | Mapping) or not isinstance(many, Iterable):
        raise JointError(f"{name} must be Documents, not {type(many).__name__}")
    for document in many:
        check_type(document, Document, f"each of {name}", "a Document")
        yield document
