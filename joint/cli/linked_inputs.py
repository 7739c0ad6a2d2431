"""Adding files to a set that is linked already: `joint predict linked.jsonl files -o linked.jsonl`."""

from collections import defaultdict
from itertools import islice
from pathlib import Path, PureWindowsPath

from joint import formats
from joint.document import Document, Layer
from joint.errors import JointError
from joint.files import real_path
from joint.formats import SOURCE_FILE
from joint.output import text_hash


def is_prediction(document: Document) -> bool:
    """Tell a model's output, reviewed or not, from a text or from gold. Linking it again loses nobody's work."""
    has_scores = all(mention.score is not None for mention in document.mentions)
    return Layer.REVIEWED in document.layers or (Layer.LINKS in document.layers and has_scores)


def holds_predictions(file: str) -> bool:
    """Tell by its first document."""
    if not Path(file).is_file() or formats.format_by_name(file) != "jsonl":
        return False
    try:
        return any(map(is_prediction, islice(formats.read(file), 1)))
    except JointError:
        return False


def file_to_update(inputs: list[str], output: str | None) -> str | None:
    """Return the input that is also the output, if it holds only predictions. A fault in it stops the command."""
    same = [name for name in inputs if output and real_path(name) == real_path(output)]
    if same and holds_predictions(same[0]) and all(map(is_prediction, formats.read(same[0]))):
        return same[0]
    return None


class LinkedAlready:
    """The documents of some linked files, by which the same ones are known among the files that they came from."""

    def __init__(self, files: list[str]) -> None:
        self._sources = defaultdict[tuple[str, int], list[str | None]](list)
        self._ids = set[tuple[str | None, object]]()
        for document in (each for file in files for each in formats.read(file, on_error=lambda error: None)):
            self._sources[_key(document)].append(_source(document))
            self._ids.add((_source(document), document.id))

    def take(self, document: Document) -> bool:
        """Tell whether it is one of them. Each stands for only one, since a table may have a text twice."""
        sources, own = self._sources.get(_key(document), []), _source(document)
        for at, source in enumerate(sources):
            has_moved = source is not None and not Path(source).exists()
            if source == own or has_moved or (source and own and real_path(source) == real_path(own)):
                del sources[at]
                return True
        return False

    def has_other_text(self, document: Document) -> bool:
        return document.id is not None and (_source(document), document.id) in self._ids


def _source(document: Document) -> str | None:
    source = document.extra.get(SOURCE_FILE)
    return source if isinstance(source, str) else None


def _key(document: Document) -> tuple[str, int]:
    """An id that was made from the file's path, and a message's place in it, may differ from run to run."""
    source = _source(document) or ""
    own_id = "" if source and str(document.id).startswith(source) else document.id
    name = PureWindowsPath(source).name  # it takes either slash
    return f"{name} {own_id}", text_hash(document)
