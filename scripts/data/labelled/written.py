"""Model-written mail, talk, reports and notes, with `[words|id]` around each chained mention."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import regex

from joint import Document, Mention
from joint.document import Span
from joint.inputs.spans import Nesting
from joint.votes.alignment import head_of

FOLDER = Path(__file__).with_name("texts")
_MARK = regex.compile(r"(\[|\|[a-z]+\])")
_BETWEEN_TEXTS = "\n=====\n"


@dataclass
class Written:
    id: str
    text: str
    marks: dict[Span, str]

    @classmethod
    def parse(cls, id: str, marked: str) -> "Written":
        text, starts, marks = "", [], {}
        for number, part in enumerate(_MARK.split(marked)):
            if number % 2 == 0:
                text += part
            elif part == "[":
                starts.append(len(text))
            else:
                marks[starts.pop(), len(text)] = part[1:-1]
        return cls(id, text, marks)

    def as_given(self) -> Document:
        return Document(self.text, self.id, [Mention(*span) for span in self.marks])

    def over(self, found: Document, given: Document) -> Document:
        """Return the marked mentions in their chains, and the teacher's other mentions, each alone.

        `given` has the teacher's types and heads for the marks. Where it `found` a span with a mark's head,
        that is kept, since the teacher knows better where a corpus ends a phrase.
        """
        numbers = {id: number for number, id in enumerate(dict.fromkeys(self.marks.values()))}
        others, marked = {mention.span: mention for mention in found.mentions}, []
        nesting = Nesting([start, end - 1] for start, end in self.marks)
        for mention in given.mentions:
            longer = (m for m in others.values() if m.start == mention.start and head_of(m) == head_of(mention))
            longer = (m for m in longer if m.span not in self.marks and nesting.admits(m.start, m.end - 1))
            same = others.get(mention.span) or next(longer, mention)
            others.pop(same.span, None)
            marked.append(replace(same, chain=numbers[self.marks[mention.span]], extra={}))
        heads = set(map(head_of, marked))
        alone = [m for m in others.values() if head_of(m) not in heads and nesting.admits(m.start, m.end - 1)]
        alone = [replace(mention, chain=number) for number, mention in enumerate(alone, len(numbers))]
        return Document(self.text, self.id, marked + alone, layers=found.layers - {"quotes"})


def texts() -> Iterator[Written]:
    for path in sorted(FOLDER.glob("*.txt")):
        for number, marked in enumerate(path.read_text("utf-8").split(_BETWEEN_TEXTS)):
            yield Written.parse(f"{path.stem}-{number}", marked.strip("\n"))
