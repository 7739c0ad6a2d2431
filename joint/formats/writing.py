"""Writing Documents in any format, and noticing what the format leaves out."""

from collections.abc import Callable, Iterable, Iterator
from io import BytesIO, TextIOWrapper
from typing import TextIO

from joint.document import Document, Layer
from joint.errors import JointError
from joint.formats import SOURCE_FILE, module_of
from joint.formats.corpora.grid import one_line
from joint.formats.validation import TAXONOMY
from joint.text.nesting import depths

_CONTENTS: dict[str, Callable[[Document], object]] = {
    "chains": lambda d: any(len(cluster) > 1 for cluster in d.clusters()),
    "links": lambda d: any(m.entity for m in d.mentions),
    "types": lambda d: any(m.type for m in d.mentions),
    "components": lambda d: d.components,
    "metonymy": lambda d: any(m.intended for m in d.mentions),
    "mentions nested three deep": lambda d: max(depths([m.span for m in d.mentions]), default=0) > 1,
    "nested components": lambda d: any(depths([c.span for c in d.components])),
    "two mentions on one span": lambda d: len({m.span for m in d.mentions}) < len(d.mentions),
    "scores": lambda d: any(m.score is not None for m in d.mentions),
    "runners-up": lambda d: any(chain.candidates for chain in d.chains),
    "entity names": lambda d: any(m.name for m in d.mentions),
    "URLs": lambda d: any(m.url or m.wikidata for m in d.mentions),
    "kinds of mention": lambda d: any(m.kind for m in d.mentions),
    "head words": lambda d: any(m.head for m in d.mentions),
    "word and sentence breaks": lambda d: d.words or d.sentences,
    "speakers": lambda d: d.speakers,
    "quotes": lambda d: d.quotes,
    "members of groups": lambda d: any(chain.members for chain in d.chains),
    "spacing": lambda d: not d.words or one_line(d.text) != d.text or d.text.count(" ") + 1 != len(d.words),
    "that only some mentions are marked": lambda d: d.layers & {Layer.NAMES_ONLY, Layer.PARTIAL},
    "what was checked": lambda d: Layer.REVIEWED in d.layers,
    "your own fields": lambda d: d.extra.keys() - {TAXONOMY, SOURCE_FILE} or any(m.extra for m in d.mentions),
}
_DEEP, _SOME = "mentions nested three deep", "that only some mentions are marked"
_STRUCTURE = {"types", "components", "metonymy", _SOME}
_TWICE = "two mentions on one span"
_IN_COLUMNS = {_DEEP, _TWICE, "chains", "word and sentence breaks", "speakers"}
_HOLDS = {
    "jsonl": set(_CONTENTS),
    "conllu": {*_IN_COLUMNS, "links", "types", "head words", "spacing", _SOME},
    "conll2012": _IN_COLUMNS,
    "jsonlines": _IN_COLUMNS,
    "nif": {"links", "types", "scores", "URLs", "spacing", _DEEP, _TWICE, _SOME},
    "inline": {*_STRUCTURE, _DEEP, "nested components", "word and sentence breaks"},
    "hipe": {*_STRUCTURE, _TWICE, "links", "word and sentence breaks"},
}
WRITABLE = tuple(_HOLDS)


def write(documents: Iterable[Document], format: str, stream: TextIO) -> list[str]:
    """Write each document as it comes. Return what they had that the format cannot hold."""
    lost, count = set[str](), 0

    def watched() -> Iterator[Document]:
        nonlocal count
        for document in documents:
            count += 1
            lost.update(name for name in _CONTENTS.keys() - _HOLDS[format] - lost if _CONTENTS[name](document))
            yield document

    for part in module_of(format).write(watched()):
        try:
            stream.write(part)
        except UnicodeEncodeError:
            raise JointError(f"a text holds half of a surrogate pair, which {format} cannot hold") from None
        stream.flush()
    return [name for name in _CONTENTS if name in lost] + ["document breaks"] * (format == "inline" and count > 1)


def check_writable(document: Document, format: str) -> None:
    """Raise what `write` would, before the document can spoil a file of others."""
    if format in WRITABLE and format != "jsonl":  # JSON can hold any text
        write([document], format, TextIOWrapper(BytesIO(), encoding="utf-8"))
