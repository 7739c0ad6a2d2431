"""Model-written mail, talk, reports and notes, with `[words|id]` around each chained mention."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import regex

from joint import Document, Mention
from joint.document import Span
from joint.inputs.spans import Nesting
from joint.lang import ENGLISH
from joint.text.names import Form, parse_name
from joint.votes.alignment import head_of

FOLDER = Path(__file__).with_name("texts")
_MARK = regex.compile(r"(\[|\|[a-z]+\])")
_FIRST_WORD = regex.compile(r"\w+")
_BETWEEN_TEXTS = "\n=====\n"


@dataclass
class Written:
    id: str
    text: str
    marks: dict[Span, str]
    language: str

    @classmethod
    def parse(cls, id: str, marked: str, language: str = ENGLISH.code) -> "Written":
        text, starts, marks = "", [], {}
        for number, part in enumerate(_MARK.split(marked)):
            if number % 2 == 0:
                text += part
            elif part == "[":
                starts.append(len(text))
            else:
                marks[starts.pop(), len(text)] = part[1:-1]
        return cls(id, text, marks, language)

    def as_given(self) -> Document:
        return Document(self.text, self.id, [Mention(*span) for span in self.marks], language=self.language)

    def over(self, found: Document, given: Document) -> Document:
        """Return the marked mentions in their chains, and the teacher's other mentions, each alone.

        `given` has the teacher's types and heads for the marks. The spans that it `found` come first where they stand
        for a mark, since it knows better how the corpora cut a phrase.
        """
        numbers = {id: number for number, id in enumerate(dict.fromkeys(self.marks.values()))}
        others, marked = {mention.span: mention for mention in found.mentions}, []
        nesting = Nesting([start, end - 1] for start, end in self.marks)
        for mention in given.mentions:
            unmarked = [m for m in others.values() if m.span not in self.marks and nesting.admits(m.start, m.end - 1)]
            for own in [others[mention.span]] if mention.span in others else _cut_otherwise(mention, unmarked):
                others.pop(own.span, None)
                marked.append(replace(own, chain=numbers[self.marks[mention.span]], extra={}))
        heads = set(map(head_of, marked))
        alone = [m for m in others.values() if head_of(m) not in heads and nesting.admits(m.start, m.end - 1)]
        alone = [replace(mention, chain=number) for number, mention in enumerate(alone, len(numbers))]
        mentions = list(map(_as_name_if_address, marked + alone))
        return Document(self.text, self.id, mentions, layers=found.layers - {"quotes"}, language=self.language)


def _as_name_if_address(mention: Mention) -> Mention:
    """The corpora have no e-mail addresses, so the teacher takes one for a thing, and its domain for the head."""
    if parse_name(mention.text).form == Form.ADDRESS and (word := _FIRST_WORD.match(mention.text)):
        return replace(mention, kind="name", type="person", head=(mention.start, mention.start + word.end()))
    return mention


def _cut_otherwise(mark: Mention, found: list[Mention]) -> list[Mention]:
    """Return an apposition's two halves, as in "my aunt" and "Ida", or a phrase with the same head, or the mark."""
    from_its_start = [mention for mention in found if mention.start == mark.start]
    to_its_end = {mention.start: mention for mention in found if mention.end == mark.end and mention.kind == "name"}
    for role in from_its_start:
        if role.kind == "nominal" and role.end + 1 in to_its_end and not role.text.endswith(ENGLISH.possessive_endings):
            return [role, to_its_end[role.end + 1]]
    return [next((mention for mention in from_its_start if head_of(mention) == head_of(mark)), mark)]


def texts(language: str = ENGLISH.code) -> Iterator[Written]:
    for path in sorted((FOLDER / language).glob("*.txt")):
        for number, marked in enumerate(path.read_text("utf-8").split(_BETWEEN_TEXTS)):
            yield Written.parse(f"{path.stem}-{number}", marked.strip("\n"), language)
