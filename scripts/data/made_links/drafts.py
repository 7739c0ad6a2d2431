"""A document that is written piece by piece."""

from dataclasses import dataclass, field, replace
from typing import Any

from joint import Document, Mention
from joint.document import Layer

LINKED = frozenset({Layer.MENTIONS, Layer.PARTIAL, Layer.LINKS})
Piece = str | Mention


def marked(text: str, head: str = "", **fields: Any) -> Mention:
    """Return a mention that is yet to be placed, so its offsets count from its own start."""
    at = max(text.rfind(f" {head}"), text.rfind(f"'{head}")) + 1
    return Mention(0, len(text), text, head=(at, at + len(head)) if head else None, **fields)


@dataclass
class Draft:
    pieces: list[Piece] = field(default_factory=list)

    def add(self, *pieces: Piece) -> "Draft":
        self.pieces += pieces
        return self

    def document(self, layers: frozenset[Layer] = LINKED, **extra: Any) -> Document:
        texts, mentions, start = [], [], 0
        for piece in self.pieces:
            texts.append(piece if isinstance(piece, str) else piece.text)
            if isinstance(piece, Mention):
                head = piece.head and (start + piece.head[0], start + piece.head[1])
                mentions.append(replace(piece, start=start, end=start + piece.end, head=head))
            start += len(texts[-1])
        return Document("".join(texts), mentions=mentions, layers=layers, extra={"source": "model-made"} | extra)
