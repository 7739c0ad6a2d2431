"""CoNLL-2012's brackets: OntoNotes' columns, LitBank's, and OntoGUM's three."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from joint.document import Document, Layer, Mention
from joint.errors import JointError, located
from joint.files import read_lines
from joint.formats.corpora.grid import Grid, WordJoiner

_BEGIN = re.compile(r"#\s*begin document\s*\(?(?P<name>.*?)\)?(?:;\s*(?:part\s+(?P<part>\d+))?)?\s*", re.IGNORECASE)
_END = re.compile(r"#\s*end document", re.IGNORECASE)
_ROW = re.compile(r"\d\s.*\s(?:[-_*]|[\d|]*[()][\d()|]*)$")
_BRACKET = re.compile(r"(\()(\d+)(\))?|(\d+)\)")
_CONLLU_ID = re.compile(r"\d+([-.]\d+)?")
_EMPTY = ("-", "_", "*")
_TREEBANK = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}", "/.": ".", "/?": "?"}


def is_plain_conllu(lines: list[str]) -> bool:
    """Tell by a file's first lines that it has CoNLL-U's ten columns, and none for coreference."""
    rows = [line.split("\t") for line in lines if line[:1].isdigit()]
    return bool(rows) and len(rows[0]) == 10 and not any(_BEGIN.fullmatch(line.strip()) for line in lines)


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
                part.add_row(line, place)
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
        self.word_column: int | None = None

    def add_row(self, line: str, place: str) -> None:
        columns = line.split()
        if len(columns) < 3 or len(columns) == 4:
            raise JointError(f"expected 3 columns, or 5 or more; found {len(columns)}")
        self.word_column = self.word_column or _word_column(columns)
        if self.word_column == 1 and len(columns) > 3:
            columns = line.split("\t") if "\t" in line else columns  # a word of CoNLL-U may hold a space
            if not columns[0].isdecimal() and _CONLLU_ID.fullmatch(columns[0]) and columns[-1] in _EMPTY:
                return  # a token whose words follow, or an empty node
        has_speakers = self.word_column == 3 and len(columns) >= 12
        is_parsed = has_speakers and "*" in columns[5]
        self.follows_ontonotes |= is_parsed or len(columns) == 3
        if not self.joiner.in_sentence:
            self.speakers.append(columns[9] if has_speakers and columns[9] not in _EMPTY else None)
        form = columns[1 if len(columns) == 3 else self.word_column]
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


def _word_column(first_row: list[str]) -> int:
    """OntoNotes starts with the document, its part and the word's number. CoNLL-U and SemEval start with the last."""
    starts_with_number = bool(_CONLLU_ID.fullmatch(first_row[0]))
    is_first_word_a_number = first_row[0] == "1" and first_row[1] == first_row[2] != "0"
    if len(first_row) > 3 and first_row[2].isdecimal() and not is_first_word_a_number:
        return 3
    if starts_with_number or len(first_row) == 3:
        return 1
    raise JointError("cannot tell which column has the words; expected a word's number in the first or the third")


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
