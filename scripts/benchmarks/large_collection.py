"""Time and memory of `joint entities` and `joint graph`, on copies of linked documents with ever new names."""

import argparse
import os
import sys
import zlib
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import regex

import joint
from joint import Document
from scripts.running import run

_CAPITALISED = regex.compile(r"\b(\p{Lu}[a-z]+)[a-z]{3}\b")
_LETTERS = "bcdfghklmnprstvz"


def renamed(document: Document, copy: int) -> Document:
    """Give the long words of its unlinked names other endings, so that each copy brings new people. No offset moves."""
    names = {word for m in document.mentions if m.kind == "name" and not m.entity for word in m.text.split()}

    def changed(word: regex.Match[str]) -> str:
        code = zlib.crc32(f"{copy} {word[0]}".encode())
        ending = "".join(_LETTERS[code >> shift & 15] for shift in (0, 4, 8))
        return word[1] + ending if word[0] in names else word[0]

    text = _CAPITALISED.sub(changed, document.text)
    mentions = [replace(mention, text=text[mention.start : mention.end]) for mention in document.mentions]
    return replace(document, text=text, id=f"{document.id}-{copy}", mentions=mentions, extra={})


def copies(documents: list[Document], mentions: int) -> Iterator[Document]:
    for copy in count():
        for document in documents:
            yield renamed(document, copy)
            if (mentions := mentions - len(document.mentions)) <= 0:
                return


def measured(command: str, linked: Path) -> str:
    table = linked.with_suffix(".csv")
    arguments = [sys.executable, "-m", "joint", command, str(linked), "-o", str(table)]
    _, status, usage = os.wait4(os.posix_spawn(sys.executable, arguments, os.environ), 0)
    if status:
        raise joint.JointError(f"joint {command} failed")
    with table.open("rb") as lines:
        rows = sum(1 for _ in lines) - 1
    return f"{rows:,} | {usage.ru_utime + usage.ru_stime:.0f} s | {usage.ru_maxrss / 1e6:.2f} GB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("linked", help="the output of `joint predict`")
    parser.add_argument("--mentions", type=int, nargs="+", default=[100_000, 1_000_000])
    options = parser.parse_args()
    documents = [document for document in joint.read(options.linked) if document.mentions]
    print("| Mentions | Identities | CPU time | Peak memory | Edges | CPU time | Peak memory |\n" + "|---" * 7 + "|")
    with TemporaryDirectory(prefix="joint-") as scratch:
        for mentions in options.mentions:
            joint.write(copies(documents, mentions), linked := Path(scratch, "linked.jsonl"))
            print(f"| {mentions:,} | {measured('entities', linked)} | {measured('graph', linked)} |", flush=True)


if __name__ == "__main__":
    run(main)
