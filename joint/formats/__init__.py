"""One module a file format. Each reads Documents, and some write them."""

from collections.abc import Iterator, Mapping
from importlib import import_module
from pathlib import Path

from joint.document import Document
from joint.errors import JointError, OnError, stop
from joint.files import extension, first_lines
from joint.formats import aida, gap, hipe, jsonl, text

READABLE = (
    "text",
    "jsonl",
    "conllu",
    "conll2012",
    "aida",
    "nif",
    "inline",
    "hipe",
    "gap",
    "ctm",
    "nlp",
    "csv",
    "parquet",
)
_HIDDEN_BY_WINDOWS = ("desktop.ini", "thumbs.db")
_EXTENSIONS = {
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], "jsonl"),
    **dict.fromkeys([".csv", ".tsv", ".xlsx", ".xls", ".ods"], "csv"),
    **dict.fromkeys([".ttl", ".nif"], "nif"),
    **dict.fromkeys([".html", ".htm"], "html"),
    **dict.fromkeys([".ne", ".inline"], "inline"),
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
    if format == "html":
        raise JointError(f"{path}: HTML is not read; extract its text, or pass --from text to link the markup too")
    return format


def files_in(folder: Path) -> list[Path]:
    """The files at any depth, less hidden ones."""
    files = (path for path in folder.rglob("*") if path.is_file() and path.name.lower() not in _HIDDEN_BY_WINDOWS)
    return sorted(path for path in files if not any(part.startswith(".") for part in path.relative_to(folder).parts))


def read(
    path: str | Path, format: str | None = None, columns: Mapping[str, str] | None = None, on_error: OnError = stop
) -> Iterator[Document]:
    """Stream the documents of a file. Its extension gives the format, unless `format` does.

    `on_error` gets the bad lines of JSON Lines and the bad rows of tables. Other faults end the file.
    """
    format = format or format_of(path)
    if format in ("csv", "parquet"):
        return text.read_table(path, format, columns or {}, on_error)
    if columns:
        raise JointError(f"{path}: only CSV, TSV and Parquet files have columns to choose from")
    if format == "jsonl":
        return jsonl.read(path, on_error)
    return import_module(f"joint.formats.{format}").read(path)  # on demand, since some need slow imports
