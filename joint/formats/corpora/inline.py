"""Quaero's inline tags: `<org.adm> <name> Budget </name> </org.adm>`. A file is a document, and a line a sentence."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from joint.document import Document, Layer, Mention
from joint.errors import JointError
from joint.files import read_lines
from joint.formats.corpora.grid import Grid, WordJoiner
from joint.formats.taxonomy import load_taxonomy, types_of
from joint.formats.validation import TAXONOMY
from joint.text.nesting import walk

LAYERS = frozenset({Layer.MENTIONS, Layer.NAMES_ONLY, Layer.SINGLETONS, Layer.TYPES, Layer.STRUCTURE})
_TAG = re.compile(r"<(/?)([^\W\d][\w.-]*)>")
_HOLDS = "holds"  # how many entities a component holds on its own span; else it lies inside them
_HIPE_COMPONENT = "comp."


def words_of(line: str) -> list[str]:
    return _TAG.sub(" ", line).replace("&lt;", "<").replace("&amp;", "&").split()


def read(path: str | Path) -> Iterator[Document]:
    joiner, quaero = WordJoiner(), load_taxonomy("quaero")
    open: list[tuple[str, int, str]] = []
    mentions, components = list[Mention](), list[Mention]()
    previous = Mention(0, 0)
    for place, line in read_lines(path):
        parts = ["", "", *_TAG.split(line)]
        for closes, tag, text in zip(parts[::3], map(str.lower, parts[1::3]), parts[2::3], strict=True):
            if tag and not closes:
                open.append((tag, len(joiner.words), place))
            elif tag:
                item = _closed(tag, open, joiner, place)
                inner = [other for other in mentions[-3:] if other.span == item.span]
                if tag.startswith(_HIPE_COMPONENT) or quaero.is_component(tag):
                    item.extra = {_HOLDS: len(inner)} if inner else {}
                    components.append(item)
                elif inner and inner[-1] is previous and not previous.intended:
                    previous.intended = tag  # of two types on one span, the outer is the one meant
                else:
                    mentions.append(item)
                previous = item
            for word in words_of(text):
                joiner.add(word)
        joiner.end_sentence()
    if open:
        raise JointError(f"{open[-1][2]}: <{open[-1][0]}> is never closed")
    for items in (mentions, components):
        items.reverse()  # they were added as they closed, the inner first
        items.sort(key=lambda item: (item.start, -item.end))
    is_hipe = any(str(component.type).startswith(_HIPE_COMPONENT) for component in components)
    extra = {TAXONOMY: "hipe" if is_hipe else "quaero"}
    yield Document(
        joiner.text, str(path), mentions, [], LAYERS, joiner.words, joiner.sentences, None, extra, components
    )


def _closed(tag: str, open: list[tuple[str, int, str]], joiner: WordJoiner, place: str) -> Mention:
    """Tags may cross, which the validator reports."""
    at = next((index for index in reversed(range(len(open))) if open[index][0] == tag), None)
    if at is None:
        raise JointError(f"{place}: </{tag}> closes nothing" + (f"; <{open[-1][0]}> is open" if open else ""))
    _, first, _ = open.pop(at)
    if first == len(joiner.words):
        raise JointError(f"{place}: <{tag}> holds no word")
    return Mention(joiner.words[first][0], joiner.words[-1][1], type=tag)


def write(documents: Iterable[Document]) -> Iterator[str]:
    for number, document in enumerate(documents, 1):
        if document.text.strip():
            yield "".join(line + "\n" for line in _lines(Grid(document, number)))


def _lines(grid: Grid) -> Iterator[str]:
    remaining = Counter(mention.span for mention in grid.document.mentions)
    held = [(component.extra.get(_HOLDS, 0), component) for component in grid.document.components]
    for mention in grid.document.mentions:
        remaining[mention.span] -= 1
        held.append((remaining[mention.span] + 0.5, mention))
    items = [item for _, item in sorted(held, key=lambda pair: -pair[0])]  # on one span, the outer first
    before, after = defaultdict[int, list[str]](list), defaultdict[int, list[str]](list)
    for index, _, _ in walk([item.span for item in items]):
        first, last = grid.word_range(items[index])
        for type in types_of(items[index]):
            if not _TAG.fullmatch(f"<{type}>"):
                raise JointError(f"document {grid.name}: the type {type!r} cannot be a tag")
            before[first].append(f"<{type}>")
            after[last].insert(0, f"</{type}>")
    for words, _ in grid.sentences:
        forms = (re.sub(r"&(?=lt;|amp;)", "&amp;", grid.form(word)).replace("<", "&lt;") for word in words)
        yield " ".join(" ".join([*before[word], form, *after[word]]) for word, form in zip(words, forms, strict=True))
