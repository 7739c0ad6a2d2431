"""One document's lines, as text, nodes and brackets. Both reading and writing need them."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate, pairwise
from urllib.parse import unquote

from joint.document import Document, Layer, Mention, Span
from joint.errors import JointError, located
from joint.formats.corpora.conllu.notation import DECLARATION, LAYERS, OWN_TYPE, comment, unescape_spaces

_DEFAULT_FIELDS = "eid-etype-head-other"
_BRACKET = re.compile(r"\((?P<opening>[^()]+)(?P<closed>\))?|(?P<closing>[^()]+)\)")
_WORD_ID = re.compile(r"(\d+)(?:([-.])(\d+))?")
_OWN_TYPE = re.compile(rf"(?:^|,){OWN_TYPE}:([^,]*)")
_KINDS = {"PROPN": "name", "PRON": "pronoun", "_": None}


@dataclass
class Node:
    line: int
    span: Span | None  # None for an empty node (`3.1`). The words of "du" share theirs.
    tag: str
    parent: tuple[int, int] | None = None  # the sentence's number, and the word's
    address: tuple[int, int] | None = None


@dataclass
class _Bracket:
    first: int  # node
    attributes: dict[str, str]
    place: str
    last: int = -1


@dataclass
class _Token:
    """A token that stands for several words, as "du" does for "de" and "le"."""

    span: Span
    last_word: int
    words: list[tuple[Node, str]]


class Parsed:
    """The text is the tokens, spaced as the file says, with blank lines at `newpar`."""

    def __init__(self, lines: Iterable[tuple[str, str]], declaration: str | None) -> None:
        """Each line comes with its place. `declaration` is an earlier document's `global.Entity`."""
        self.declaration = declaration
        self.nodes: list[Node] = []
        self._layers: set[Layer] | None = None
        self._parts: list[str] = []
        self._length = 0
        self._gap = self._ending = ""
        self._sentences: list[Span] = []
        self._speakers: list[str | None] = []
        self._speaker: str | None = None
        self._sentence_start: int | None = None
        self._token: _Token | None = None
        self._brackets: list[_Bracket] = []
        self._open: dict[str, list[_Bracket]] = defaultdict(list)
        for number, (place, line) in enumerate(lines):
            if (line := line.strip(" \t")).startswith("#"):
                self._add_comment(*comment(line))
            elif line:
                with located(place):
                    self._add_row(line.split("\t"), number, place)
            else:
                self._end_sentence()
        self._end_sentence()
        for key, unclosed in self._open.items():
            if unclosed:
                raise JointError(f"{unclosed[0].place}: entity {key} opens but never closes")

    @property
    def entity_ids(self) -> set[str]:
        """Return the entity ids that must be unique in a file. A `GRP` counts only in its document."""
        is_local = (self.declaration or "").upper().startswith("GRP")
        return set() if is_local else {bracket.attributes["eid"] for bracket in self._brackets}

    def _add_comment(self, key: str, value: str) -> None:
        if key == DECLARATION.lower():
            self.declaration = value
        elif key == "speaker":
            self._speaker = value
        elif key in ("newpar", "newpar id") and self._parts and self._gap in ("", " "):
            self._gap = "\n\n"
        elif key == LAYERS:
            self._layers = {layer for layer in Layer if layer in value.split()}

    def _add_row(self, columns: list[str], line: int, place: str) -> None:
        if len(columns) != 10:
            raise JointError(f"expected 10 tab-separated columns, found {len(columns)}")
        word_id, form, head = _WORD_ID.fullmatch(columns[0]), columns[1], columns[6]
        if not word_id or not form.strip():
            raise JointError(f"expected a word number and a word, found {columns[0]!r} and {form!r}")
        number, misc = int(word_id[1]), _misc(columns[9])
        if word_id[2] != "." and number == 1 and not (self._token and not self._token.words):
            self._end_sentence()
        if word_id[2] == "-":
            self._token = _Token(self._add_text(form, misc), int(word_id[3]), [])
            return
        node, sentence = Node(line, None, columns[3].upper()), len(self._sentences)
        if word_id[2] is None:
            node.address = sentence, number
            node.parent = (sentence, int(head)) if head.isdecimal() and int(head) else None
            if self._token and number <= self._token.last_word:
                self._add_to_token(self._token, node, form, is_last=number == self._token.last_word)
            else:
                node.span = self._add_text(form, misc)
        self.nodes.append(node)
        self._add_brackets(misc.get("entity", ""), place)

    def _add_text(self, form: str, misc: dict[str, str]) -> Span:
        gap = self._gap if self._parts else unescape_spaces(misc.get("spacesbefore", ""))
        start = self._length + len(gap)
        self._parts += gap, form
        usual = "" if misc.get("spaceafter", "").lower() == "no" else " "
        self._length, self._gap = start + len(form), unescape_spaces(misc.get("spacesafter", usual))
        self._ending = self._gap if "spacesafter" in misc else ""
        if self._sentence_start is None:
            self._sentence_start = start
        return start, self._length

    def _add_to_token(self, token: _Token, node: Node, form: str, is_last: bool) -> None:
        """Words that add up to their token, as in "Curie's" and "dámelo", each get their part of it."""
        node.span = token.span
        token.words.append((node, form))
        bounds = list(accumulate((len(form) for _, form in token.words), initial=token.span[0]))
        if is_last and bounds[-1] == token.span[1]:
            for (word, _), part in zip(token.words, pairwise(bounds), strict=True):
                word.span = part

    def _add_brackets(self, value: str, place: str) -> None:
        if _BRACKET.sub("", value):
            raise JointError(f"cannot read Entity={value}")
        for match in _BRACKET.finditer(value):
            key = match["closing"]
            if match["opening"]:
                self.declaration = self.declaration or _DEFAULT_FIELDS
                fields = ["eid", *self.declaration.lower().split("-")[1:]]
                values = match["opening"].split("-", len(fields) - 1)
                key = values[0]
                self._brackets.append(_Bracket(len(self.nodes) - 1, dict(zip(fields, values, strict=False)), place))
                self._open[key].append(self._brackets[-1])
            if match["closing"] or match["closed"]:
                if not self._open[key]:
                    raise JointError(f"entity {key} closes but never opened")
                self._open[key].pop().last = len(self.nodes) - 1

    def _end_sentence(self) -> None:
        self._token = None
        if self._sentence_start is not None:
            self._sentences.append((self._sentence_start, self._length))
            self._speakers.append(self._speaker)
            self._sentence_start = self._speaker = None

    def document(self) -> Document:
        chains: dict[str, int] = {}
        mentions, nodes_so_far = [], dict[str, int]()
        for bracket in self._brackets:
            nodes = self.nodes[bracket.first : bracket.last + 1]
            entity, _, part = bracket.attributes["eid"].partition("[")  # `e1[2/3]` is a part of a discontinuous mention
            before = 0 if part.startswith("1/") or not part else nodes_so_far.get(entity, 0)
            if part:
                nodes_so_far[entity] = before + len(nodes)
            if any(node.span for node in nodes):  # a zero mention has no text to point at
                mentions.append(_mention(nodes, bracket.attributes, chains.setdefault(entity, len(chains)), before))
        return Document(
            "".join(self._parts) + self._ending,
            mentions=mentions,
            layers=frozenset(shown_layers(self.declaration, mentions) if self._layers is None else self._layers),
            words=list(dict.fromkeys(node.span for node in self.nodes if node.span)),
            sentences=self._sentences,
            speakers=self._speakers if any(self._speakers) else None,
        )


def shown_layers(declaration: str | None, mentions: list[Mention]) -> set[Layer]:
    """Return the layers to assume if no comment states them."""
    layers = {Layer.MENTIONS, Layer.SINGLETONS, Layer.CHAINS} if declaration else set()
    if declaration and "identity" in declaration.lower().split("-"):
        layers.add(Layer.LINKS)
    if any(mention.type for mention in mentions):
        layers.add(Layer.TYPES)
    return layers


def _misc(column: str) -> dict[str, str]:
    return {key.lower(): value for key, _, value in (item.partition("=") for item in column.split("|"))}


def _mention(nodes: list[Node], attributes: dict[str, str], chain: int, before: int) -> Mention:
    """A stated head counts through all of a mention's parts, and `before` nodes lie in the earlier ones."""
    words = [node for node in nodes if node.span]
    spans, inside = [node.span for node in nodes if node.span], {word.address for word in words}
    head = next((word for word in words if word.parent not in inside and word.tag != "PUNCT"), words[-1])
    has_head = any(word.parent for word in words) or len(words) == 1
    stated = attributes.get("head", "")
    place = int(stated) - 1 - before if stated.isdecimal() else -1
    if 0 <= place < len(nodes) and nodes[place].span:
        head, has_head = nodes[place], True
    own_type = _OWN_TYPE.search(attributes.get("other", ""))
    return Mention(
        start=spans[0][0],
        end=spans[-1][1],
        type=unquote(own_type[1] if own_type else attributes.get("etype", "")) or None,
        chain=chain,
        entity=unquote(attributes.get("identity", "")) or None,
        kind=_KINDS.get(head.tag, "nominal"),
        head=head.span if has_head else None,
    )
