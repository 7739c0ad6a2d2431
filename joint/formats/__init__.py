"""One module a file format. Each reads Documents, and some write them."""

from collections.abc import Iterator, Mapping
from importlib import import_module
from pathlib import Path, PurePosixPath
from types import ModuleType

from joint.document import Document
from joint.errors import JointError, OnError, stop
from joint.files import STDIN, extension, first_lines, natural_key, open_text
from joint.formats import jsonl
from joint.formats.corpora import aida, conll2012, gap, hipe
from joint.formats.documents import eml, mbox, text
from joint.formats.documents.attachments import Reader, with_attachments
from joint.formats.documents.unreadable import refuse_by_name

TABLES = ("csv", "xlsx", "parquet")
_MAIL = ("eml", "mbox", "msg")
PLAIN = ("text", "markdown", *_MAIL, "html", "docx", "pptx", "pdf", "subtitles", *TABLES)
"""The formats of texts that nobody has annotated."""
READABLE = (*PLAIN, "jsonl", "jsonlines", "conllu", "conll2012", "aida", "nif", "inline", "hipe", "gap", "ctm", "nlp")
SOURCE_FILE = "source_file"
"""The field of a document that names the file that its text came from."""
_HIDDEN_BY_WINDOWS = ("desktop.ini", "thumbs.db")
_ATTACHED_TEXTS = (".txt", ".text", ".csv", ".tsv")
_START = 50_000  # characters, which hold any mail's headers
_EXTENSIONS = {
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], "jsonl"),
    **dict.fromkeys([".csv", ".tsv"], "csv"),
    **dict.fromkeys([".xlsx", ".xlsm"], "xlsx"),
    **dict.fromkeys([".docx", ".docm", ".dotx"], "docx"),
    **dict.fromkeys([".pptx", ".pptm"], "pptx"),
    **dict.fromkeys([".md", ".markdown"], "markdown"),
    **dict.fromkeys([".mbox", ".mbx"], "mbox"),
    **dict.fromkeys([".srt", ".vtt"], "subtitles"),
    **dict.fromkeys([".ttl", ".nif"], "nif"),
    **dict.fromkeys([".html", ".htm", ".xhtml"], "html"),
    **dict.fromkeys([".ne", ".inline"], "inline"),
    ".jsonlines": "jsonlines",
    ".eml": "eml",
    ".msg": "msg",
    ".pdf": "pdf",
    ".ctm": "ctm",
    ".nlp": "nlp",
    ".conllu": "conllu",
    ".parquet": "parquet",
}


def format_by_name(path: str | Path) -> str:
    suffix = extension(path)
    return "conll2012" if suffix.endswith("conll") else _EXTENSIONS.get(suffix, "text")  # as in `.v4_gold_conll`


def format_of(path: str | Path) -> str:
    """The format of a file to read."""
    is_tsv = extension(path) == ".tsv"
    for line in first_lines(path, 20) if is_tsv or extension(path) == ".csv" else ():
        if is_tsv and line.lstrip('"').startswith(aida.DOCSTART):
            return "aida"
        if is_tsv and hipe.is_header(line):
            return "hipe"
        if gap.is_header(line):
            return "gap"
    format = format_by_name(path)
    if format in ("text", "eml", "conll2012") and Path(path).is_file():
        return _format_by_start(path, format)
    return format


def _format_by_start(path: str | Path, by_name: str) -> str:
    """Mail is saved under any name, and `.conll` is the name of two formats."""
    with open_text(path, "replace") as stream:
        lines = stream.read(_START).lstrip().splitlines() or [""]
    if by_name == "conll2012":
        return "conllu" if conll2012.is_plain_conllu(lines) else by_name
    if mbox.is_separator(lines[0].rstrip()):
        return "mbox" if by_name == "text" or mbox.holds_several(path) else by_name
    return "eml" if eml.is_saved_mail(lines) else by_name


def files_in(folder: Path) -> list[Path]:
    """The files at any depth, with 2 before 10, less hidden ones and Office's lock files."""
    return list(_files_in(folder, seen=set()))


def _files_in(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """Links are followed, to each folder once. A broken link or a closed folder is listed, for its reader to report."""
    seen.add(folder.resolve())
    try:
        paths = sorted(folder.iterdir(), key=lambda path: (natural_key(path.name), path.name))
    except OSError:
        paths = []
        yield folder
    for path in paths:
        if path.name.startswith((".", "~$")) or path.name.lower() in _HIDDEN_BY_WINDOWS:
            continue
        if path.is_file() or not path.exists():
            yield path
        elif path.is_dir() and path.resolve() not in seen:
            yield from _files_in(path, seen)


def read(
    path: str | Path,
    format: str | None = None,
    columns: Mapping[str, str] | None = None,
    on_error: OnError = stop,
    needs_mentions: bool = True,
) -> Iterator[Document]:
    """Stream the documents of a file. Its extension gives the format, unless `format` does.

    `on_error` gets the bad lines of JSON Lines, rows of tables and messages of mailboxes. Other faults end the file.
    Without `needs_mentions`, a JSON record's annotation may be anything.
    """
    if format is None:
        refuse_by_name(path)
        format = format_of(path)
    if format in ("jsonl", "jsonlines"):  # each record shows which it is
        return jsonl.read(path, on_error, columns, needs_mentions)
    documents = _read(path, format, columns or {}, on_error)
    return _with_source(documents, str(path)) if format in PLAIN and str(path) != STDIN else documents


def _read(path: str | Path, format: str, columns: Mapping[str, str], on_error: OnError) -> Iterator[Document]:
    if format in TABLES:
        return text.read_table(path, format, columns, on_error)
    if columns:
        raise JointError(f"{path}: only tables and JSON Lines have columns to choose from")
    module = module_of(format)
    if format not in _MAIL:
        return module.read(path)
    mails = module.read_mail(path, on_error) if format == "mbox" else module.read_mail(path)
    return (document for mail in mails for document in with_attachments(mail, _reader_of_attachment))


def _reader_of_attachment(name: str) -> Reader | None:
    """An attachment is one text. It is never taken for a table of documents, or for annotation."""
    suffix = PurePosixPath(name.lower()).suffix
    format = "text" if suffix in _ATTACHED_TEXTS else _EXTENSIONS.get(suffix)
    if format == "xlsx":
        return text.read_workbook
    if format not in PLAIN or format in ("mbox", "parquet"):
        return None
    return module_of(format).read_mail if format in _MAIL else module_of(format).read


def module_of(format: str) -> ModuleType:
    """Import it only now, since some formats need slow imports."""
    folder = "documents" if format in PLAIN else "corpora"
    return jsonl if format == "jsonl" else import_module(f"joint.formats.{folder}.{format}")


def _with_source(documents: Iterator[Document], file: str) -> Iterator[Document]:
    for document in documents:
        document.extra.setdefault(SOURCE_FILE, file)
        yield document
