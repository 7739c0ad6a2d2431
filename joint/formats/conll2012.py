"""CoNLL-2012's brackets: OntoNotes' columns, LitBank's, and OntoGUM's three."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from joint.document import Document, Layer, Mention
from joint.errors import JointError, located
from joint.files import read_lines
from joint.formats.grid import Grid, WordJoiner

_BEGIN = re.compile(r"#\s*begin document\s*\(?(?P<name>.*?)\)?(?:;\s*(?:part\s+(?P<part>\d+))?)?\s*", re.IGNORECASE)
_END = re.compile(r"#\s*end document", re.IGNORECASE)
_ROW = re.compile(r"\d\s.*\s(?:[-_*]|[\d|]*[()][\d()|]*)$")
_BRACKET = re.compile(r"(\()(\d+)(\))?|(\d+)\)")
_EMPTY = ("-", "_", "*")
_TREEBANK = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}", "/.": ".", "/?": "?"}


def read(path: str | Path) -> Iterator[Document]:
    """Each part of a document is a Document; part 3 of `news` has the id `news:3`."""
    part, count = None, 0
    for place, line in read_lines(path):
        line = line.strip()
        begin = _BEGIN.fullmatch(line)
        if begin and not part:
            count += 1
            name = begin["name"] or Path(path).stem + f"-{count}" * (count > 1)
            part = _Part(f"{name}:{int(begin['part'])}" if int(begin["part"] or 0) else name, place)
        elif part and _END.match(line):
            yield part.finish()
            part = None
        elif begin:
            break
        elif part and not line:
            part.joiner.end_sentence()
        elif line and not line.startswith("#") and (count or _ROW.search(line)):  # other lines are a title
            with located(place):
                if not part:
                    raise JointError("expected `#begin document`")
                part.add_row(line.split(), place)
    if part:
        raise JointError(f"{part.place}: this document has no `#end document`")
    if not count:
        raise JointError(f"{path}:1: expected `#begin document`")


class _Part:
    def __init__(self, id: str, place: str) -> None:
        self.id, self.place = id, place
        self.joiner = WordJoiner()
        self.speakers: list[str | None] = []
        self.mentions: list[Mention] = []
        self.open: dict[str, list[tuple[int, str]]] = defaultdict(list)
        self.follows_ontonotes = False

    def add_row(self, columns: list[str], place: str) -> None:
        if len(columns) < 3 or len(columns) == 4:
            raise JointError(f"expected 3 columns, or 5 or more; found {len(columns)}")
        is_parsed = len(columns) >= 12 and "*" in columns[5]
        self.follows_ontonotes |= is_parsed or len(columns) == 3
        if not self.joiner.in_sentence:
            self.speakers.append(columns[9] if len(columns) >= 12 and columns[9] not in _EMPTY else None)
        form = columns[1 if len(columns) == 3 else 3]
        start, end = self.joiner.add(_TREEBANK.get(form, form) if is_parsed else form)
        if columns[-1] not in _EMPTY and _BRACKET.sub("", columns[-1]).strip("|"):
            raise JointError(f"cannot read the coreference column {columns[-1]!r}")
        for opens, opened, closes, closed in _BRACKET.findall(columns[-1]):
            chain = opened or closed
            if opens:
                self.open[chain].append((start, place))
            if closes or closed:
                if not self.open[chain]:
                    raise JointError(f"chain {chain} closes but never opened")
                self.mentions.append(Mention(self.open[chain].pop()[0], end, chain=int(chain)))

    def finish(self) -> Document:
        for chain, unclosed in self.open.items():
            if unclosed:
                raise JointError(f"{unclosed[0][1]}: chain {chain} opens but never closes")
        has_breaks = bool(self.joiner.sentences)  # OntoGUM has none
        self.joiner.end_sentence()
        layers = {Layer.MENTIONS, Layer.CHAINS}
        if not self.follows_ontonotes and 1 in Counter(mention.chain for mention in self.mentions).values():
            layers.add(Layer.SINGLETONS)
        return Document(
            self.joiner.text,
            self.id,
            sorted(self.mentions, key=lambda mention: (mention.start, -mention.end)),
            layers=frozenset(layers),
            words=self.joiner.words,
            sentences=self.joiner.sentences if has_breaks else None,
            speakers=self.speakers if has_breaks and any(self.speakers) else None,
        )


def write(documents: Iterable[Document]) -> Iterator[str]:
    for number, document in enumerate(documents, 1):
        yield "".join(line + "\n" for line in _lines(Grid(document, number)))


def _lines(grid: Grid) -> Iterator[str]:
    parted = re.fullmatch(r"(.+):([1-9]\d{0,2})", grid.name)
    name, part = (parted[1], int(parted[2])) if parted else (grid.name, 0)
    brackets = grid.brackets(lambda mention, chain, first, last: str(chain), str)
    yield f"#begin document ({name}); part {part:03}"
    for words, speaker in grid.sentences:
        for position, word in enumerate(words):
            place = [re.sub(r"^#|\s", "_", name), str(part), str(position)]
            form, said_by = grid.form(word), "_".join((speaker or "").split())
            yield "\t".join([*place, form, *"-----", said_by or "-", "*", "|".join(brackets[word]) or "-"])
        yield ""
    yield "#end document"
