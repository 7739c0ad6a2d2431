"""A document that came from CoNLL-U keeps its lines, so that a scorer can set it beside the gold."""

from collections import defaultdict

from joint.document import Document, Layer, Mention, SourceLines, chain_numbers
from joint.formats.corpora.conllu.entities import FIELDS, Place, entity_values
from joint.formats.corpora.conllu.notation import DECLARATION, LAYERS, NEW_DOCUMENT, comment
from joint.formats.corpora.conllu.parsing import Node, Parsed, shown_layers

_ABOUT_ENTITIES = ("entity", "bridge", "splitante", "split")  # the last three name the first's ids
_BEFORE_A_PHRASE = ("ADP", "CCONJ", "SCONJ")


def annotated(document: Document, source: SourceLines, number: int, used_ids: set[str]) -> list[str] | None:
    """None if the lines no longer fit it, or a mention cuts one of their words. `used_ids` are the file's, so far."""
    parsed = Parsed((("", line) for line in source.lines), source.declaration)
    original, rows = parsed.document(), _Rows(parsed.nodes)
    if _wording(original) != _wording(document) or not all(map(rows.fits, document.mentions)):
        return None
    if _annotation(original) == _annotation(document) and used_ids.isdisjoint(parsed.entity_ids):
        used_ids |= parsed.entity_ids  # the lines stay whole, with their zeros, bridging and other fields
        return _with_comments(source.lines, {DECLARATION: parsed.declaration} if parsed.declaration else {})

    values, lines = entity_values(document, number, rows.place_of), source.lines.copy()
    for row, node in enumerate(parsed.nodes):
        lines[node.line] = _with_entity(lines[node.line], values.get(row, ""))
    layers = document.layers - {Layer.QUOTES}
    stated = None if layers == shown_layers(FIELDS, document.mentions) else " ".join(sorted(layers))
    return _with_comments(lines, {DECLARATION: FIELDS, LAYERS: stated})


def _wording(document: Document) -> object:
    return document.text, document.words, document.sentences, document.speakers


def _annotation(document: Document) -> object:
    labels = [(mention.span, mention.type, mention.entity, mention.head) for mention in document.mentions]
    return document.layers, labels, chain_numbers(document)


class _Rows:
    """The nodes at each offset. There are several in a token such as "du"."""

    def __init__(self, nodes: list[Node]) -> None:
        self.nodes, self.starting, self.ending = nodes, defaultdict[int, list[int]](list), dict[int, int]()
        for row, node in enumerate(nodes):
            if node.span:
                self.starting[node.span[0]].append(row)
                self.ending[node.span[1]] = row

    def fits(self, mention: Mention) -> bool:
        return mention.start in self.starting and mention.end in self.ending

    def place_of(self, mention: Mention) -> Place:
        head = self._first_at(mention.head[0]) if mention.head and mention.head[0] in self.starting else -1
        return self._first_at(mention.start), self.ending[mention.end], head

    def _first_at(self, offset: int) -> int:
        """In "du président", the mention starts at "le"."""
        rows = self.starting[offset]
        return next((row for row in rows if self.nodes[row].tag not in _BEFORE_A_PHRASE), rows[0])


def _with_entity(line: str, value: str) -> str:
    columns, _, misc = line.rstrip(" \t").rpartition("\t")
    items = [item for item in misc.split("|") if item != "_" and item.partition("=")[0].lower() not in _ABOUT_ENTITIES]
    if value:  # most treebanks keep them in alphabetical order
        place = next((at for at, item in enumerate(items) if item.lower() > "entity="), len(items))
        items.insert(place, f"Entity={value}")
    return f"{columns}\t{'|'.join(items) or '_'}"


def _with_comments(lines: list[str], comments: dict[str, str | None]) -> list[str]:
    """They come after `newdoc`, in place of any with their keys. None only removes."""
    keys = [comment(line)[0] for line in lines]
    top = next(at for at, line in enumerate(lines) if line.strip())
    after = next((at + 1 for at, key in enumerate(keys) if key in NEW_DOCUMENT), top)
    kept = [None if key in map(str.lower, comments) else line for key, line in zip(keys, lines, strict=True)]
    kept[after:after] = [f"# {key} = {value}".rstrip() for key, value in comments.items() if value is not None]
    return [line for line in kept[top:] if line is not None]
