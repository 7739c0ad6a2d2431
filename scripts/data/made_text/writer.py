"""From an expanded story to a Document."""

import re
from dataclasses import dataclass, field
from random import Random

from joint import Document, Mention, Quote
from joint.document import Layer
from scripts.data.made_text.grammar import Grammar
from scripts.data.made_text.referents import Cast, Names, Referent

_PART = re.compile(r"\[(?:[A-Z]=|\*)? ?|\]|\{[^{}]*\}|«[A-Z-] |»|\^|[^][{«»^]+")
_LITERALS = str.maketrans("⟨⟩⟦⟧‹›¶¦", "()[]<>\n|")
_MARKS = ['""', '""', "“”", "“”", "''", "‘’"]
_LAYERS = frozenset({Layer.MENTIONS, Layer.SINGLETONS, Layer.CHAINS, Layer.TYPES, Layer.QUOTES})


def write_document(grammar: Grammar, names: Names, random: Random) -> Document:
    used = set[str]()

    def word(rule: str) -> str:
        """Two referents with one description would be a puzzle."""
        options = [grammar.expand(f"<{rule}>", random) for _ in range(5)]
        chosen = next((option for option in options if option.split()[-1] not in used), options[0])
        used.add(chosen.split()[-1])
        return chosen

    writer = _Writer(Cast(names, random, word), random.choice(_MARKS))
    for part in _PART.findall(grammar.expand("^<story>", random)):
        writer.add(part)
    return writer.document()


@dataclass
class _Writer:
    cast: Cast
    marks: str
    text: str = ""
    starts_sentence: bool = False
    mentions: list[Mention] = field(default_factory=list)
    quotes: list[Quote] = field(default_factory=list)
    opened: list[tuple[int, str]] = field(default_factory=list)
    chains: dict[object, int] = field(default_factory=dict)

    def add(self, part: str) -> None:
        if part == "^":
            self.starts_sentence = True
        elif part[0] in "[«":
            self.opened.append((len(self.text), part[1:].strip(" =")))
            self.text += self.marks[0] * (part[0] == "«")
        elif part == "]":
            self._close_phrase(*self.opened.pop())
        elif part == "»":
            start, letter = self.opened.pop()
            self.text += self.marks[1]
            if letter != "-":
                self.quotes.append(Quote(start, len(self.text), self._chain(letter)))
        elif part[0] == "{":
            letter, _, form = part[1:-1].partition(".")
            start, (words, kind) = len(self.text), self.cast[letter].say(form)
            self._write(words)
            if kind:
                self._mark(start, letter, self.cast[letter], kind)
        else:
            self._write(part.translate(_LITERALS))

    def _write(self, words: str) -> None:
        if self.starts_sentence and words.strip():
            words, self.starts_sentence = words[0].upper() + words[1:], False
        self.text += words

    def _close_phrase(self, start: int, letter: str) -> None:
        words = self.text[start:]
        if letter.isalpha():
            self.cast[letter].is_known = True
            is_name = words.split()[-1][0].isupper() and " and " not in words
            self._mark(start, letter, self.cast[letter], "name" if is_name else None)
        else:  # a name or a definite phrase is the same thing each time
            is_same = letter == "*" or words.lower().startswith("the ") or not words.islower()
            self._mark(start, words.lower() if is_same else start, None, "name" if letter else None)

    def _mark(self, start: int, key: object, referent: Referent | None, kind: str | None) -> None:
        type = referent.type if referent else None
        self.mentions.append(Mention(start, len(self.text), type=type, chain=self._chain(key), kind=kind))

    def _chain(self, key: object) -> int:
        return self.chains.setdefault(key, len(self.chains))

    def document(self) -> Document:
        mentions = sorted(self.mentions, key=lambda mention: (mention.start, -mention.end))
        return Document(self.text, mentions=mentions, layers=_LAYERS, quotes=self.quotes)
