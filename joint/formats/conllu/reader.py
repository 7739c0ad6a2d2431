import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from joint.document import Document, Layer, Mention, Span
from joint.errors import JointError, located
from joint.files import read_lines
from joint.formats.conllu.notation import unescape_spaces

_DEFAULT_FIELDS = ["eid", "etype", "head", "other"]
_BRACKET = re.compile(r"\((?P<opening>[^()]+)(?P<closed>\))?|(?P<closing>[^()]+)\)")
_WORD_ID = re.compile(r"(\d+)(?:([-.])(\d+))?")
_KINDS = {"PROPN": "name", "PRON": "pronoun", "_": None}


def read(path: str | Path) -> Iterator[Document]:
    builder = _Builder(str(path), fields=None)
    for place, line in read_lines(path):
        line = line.strip(" \t")
        if line.startswith("#"):
            key, _, value = (part.strip() for part in line[1:].partition("="))
            if key.lower() in ("newdoc", "newdoc id"):
                if builder.words:
                    yield builder.finish()
                builder = _Builder(value or place, builder.fields)
            else:
                builder.add_comment(key.lower(), value)
        elif line:
            with located(place):
                builder.add_row(line.split("\t"), place)
        else:
            builder.end_sentence()
    if builder.words:
        yield builder.finish()


@dataclass
class _Word:
    span: Span
    tag: str
    parent: int | None  # index in the document


@dataclass
class _Bracket:
    first: int
    attributes: dict[str, str]
    place: str
    last: int = -1


class _Builder:
    """Collects one document. Its text is the words, spaced as the file says, with blank lines at `newpar`."""

    def __init__(self, id: str, fields: list[str] | None) -> None:
        self.id, self.fields = id, fields
        self.layers: set[Layer] | None = None
        self.parts: list[str] = []
        self.length = 0
        self.gap = self.ending = ""
        self.words: list[_Word] = []
        self.sentences: list[Span] = []
        self.speakers: list[str | None] = []
        self.speaker: str | None = None
        self.sentence_start = 0
        self.multiword = (0, "")  # the last word of the current multiword token, and the gap after it
        self.brackets: list[_Bracket] = []
        self.open: dict[str, list[_Bracket]] = defaultdict(list)

    def add_comment(self, key: str, value: str) -> None:
        if key == "global.entity":
            self.fields = ["eid", *value.lower().split("-")[1:]]
        elif key == "speaker":
            self.speaker = value
        elif key in ("newpar", "newpar id") and self.words and self.gap in ("", " "):
            self.gap = "\n\n"
        elif key == "joint.layers":
            self.layers = {layer for layer in Layer if layer in value.split()}

    def add_row(self, columns: list[str], place: str) -> None:
        if len(columns) != 10:
            raise JointError(f"expected 10 tab-separated columns, found {len(columns)}")
        word_id = _WORD_ID.fullmatch(columns[0])
        if not word_id or not columns[1].strip():
            raise JointError(f"expected a word number and a word, found {columns[0]!r} and {columns[1]!r}")
        misc = {key.lower(): value for key, _, value in (item.partition("=") for item in columns[9].split("|"))}
        gap = "" if misc.get("spaceafter", "").lower() == "no" else " "
        gap = unescape_spaces(misc.get("spacesafter", gap))
        if not self.words:
            self.gap = unescape_spaces(misc.get("spacesbefore", self.gap))
        self.ending = gap if "spacesafter" in misc else ""
        if word_id[2] == "-":
            self.multiword = int(word_id[3]), gap
            return
        first = len(self.words)
        if word_id[2] is None:  # an empty node (`3.1`) has no text, but a mention may open or close on it
            number = int(word_id[1])
            if number == 1:
                self._close_sentence()
            if number <= self.multiword[0]:
                gap = "" if number < self.multiword[0] else self.multiword[1]
            self._add_word(columns, gap)
        self._add_brackets(misc.get("entity", ""), first, place)

    def _add_word(self, columns: list[str], gap_after: str) -> None:
        form, tag, head = columns[1], columns[3].upper(), columns[6]
        start = self.length + len(self.gap)
        self.parts += self.gap, form
        self.length, self.gap = start + len(form), gap_after
        parent = self.sentence_start + int(head) - 1 if head.isdecimal() and int(head) else None
        self.words.append(_Word((start, self.length), tag, parent))

    def _add_brackets(self, value: str, first: int, place: str) -> None:
        if _BRACKET.sub("", value):
            raise JointError(f"cannot read Entity={value}")
        for match in _BRACKET.finditer(value):
            key = match["closing"]
            if match["opening"]:
                self.fields = self.fields or _DEFAULT_FIELDS
                values = match["opening"].split("-", len(self.fields) - 1)
                key = values[0]
                self.brackets.append(_Bracket(first, dict(zip(self.fields, values, strict=False)), place))
                self.open[key].append(self.brackets[-1])
            if match["closing"] or match["closed"]:
                if not self.open[key]:
                    raise JointError(f"entity {key} closes but never opened")
                self.open[key].pop().last = len(self.words) - 1

    def end_sentence(self) -> None:
        self._close_sentence()
        self.multiword = 0, ""

    def _close_sentence(self) -> None:
        if self.sentence_start < len(self.words):
            self.sentences.append((self.words[self.sentence_start].span[0], self.length))
            self.speakers.append(self.speaker)
            self.sentence_start, self.speaker = len(self.words), None

    def finish(self) -> Document:
        self.end_sentence()
        for key, unclosed in self.open.items():
            if unclosed:
                raise JointError(f"{unclosed[0].place}: entity {key} opens but never closes")
        chains: dict[str, int] = {}
        # A zero mention has no text to point at. The parts of a discontinuous one (`e1[1/2]`) share a chain.
        mentions = [
            self._mention(bracket, chains.setdefault(bracket.attributes["eid"].split("[")[0], len(chains)))
            for bracket in self.brackets
            if bracket.first <= bracket.last
        ]
        layers = {Layer.MENTIONS, Layer.SINGLETONS, Layer.CHAINS} if self.fields else set()
        if self.fields and "identity" in self.fields:
            layers.add(Layer.LINKS)
        if any(mention.type for mention in mentions):
            layers.add(Layer.TYPES)
        return Document(
            "".join(self.parts) + self.ending,
            id=self.id,
            mentions=mentions,
            layers=frozenset(layers if self.layers is None else self.layers),
            words=[word.span for word in self.words],
            sentences=self.sentences,
            speakers=self.speakers if any(self.speakers) else None,
        )

    def _mention(self, bracket: _Bracket, chain: int) -> Mention:
        inside = range(bracket.first, bracket.last + 1)
        roots = [self.words[i] for i in inside if self.words[i].parent not in inside]
        head = next((word for word in roots if word.tag != "PUNCT"), self.words[bracket.last])
        has_head = any(self.words[i].parent is not None for i in inside) or len(inside) == 1
        if (stated := bracket.attributes.get("head", "")).isdecimal() and 1 <= int(stated) <= len(inside):
            head, has_head = self.words[inside[int(stated) - 1]], True
        return Mention(
            start=self.words[bracket.first].span[0],
            end=self.words[bracket.last].span[1],
            type=unquote(bracket.attributes.get("etype", "")) or None,
            chain=chain,
            entity=unquote(bracket.attributes.get("identity", "")) or None,
            kind=_KINDS.get(head.tag, "nominal"),
            head=head.span if has_head else None,
        )
