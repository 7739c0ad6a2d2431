"""LitBank's chains (Bamman et al., 2020) and quotations (Sims and Bamman, 2020).

A novel's text has a sentence on each line. Its labels give a span as the sentence and word of its start and its end.
"""

import re
from collections import defaultdict
from itertools import count
from pathlib import Path

import joint
from joint import Document, Mention, Quote
from joint.document import Layer, Span
from scripts.data.gather.upstream import checked_out

REPOSITORY, COMMIT = "dbamman/litbank", "3e50db0ffc033d7ccbb94f4d88f6b99210328ed8"
# The novels' numbers in Project Gutenberg
_DEV = {33, 73, 208, 215, 768, 829, 4051, 4276, 6593, 18581}
_TEST = {105, 120, 155, 217, 434, 514, 2005, 2641, 2891, 41286}
_KINDS = {"PROP": "name", "NOM": "nominal", "PRON": "pronoun"}
_LAYERS = frozenset({Layer.MENTIONS, Layer.PARTIAL, Layer.CHAINS})


def write(folder: Path) -> None:
    with checked_out(REPOSITORY, COMMIT) as upstream:
        novels = {int(file.name.partition("_")[0]): file for file in (upstream / "coref" / "tsv").glob("*.txt")}
        for split, numbers in (("train", novels.keys() - _DEV - _TEST), ("dev", novels.keys() & _DEV)):
            documents = (_read(novels[number], upstream) for number in sorted(numbers))
            joint.write(documents, folder / f"{split}.jsonl.gz")


def _read(file: Path, upstream: Path) -> Document:
    written = file.read_text("utf-8")
    by_line = _words_by_line(written)

    def span(place: list[str]) -> Span:
        first_line, first_word, last_line, last_word = map(int, place)
        return by_line[first_line][first_word][0], by_line[last_line][last_word][1]

    labels = _labels(file.with_suffix(".ann"), upstream / "quotations" / "tsv" / f"{file.stem}.ann")
    chains = defaultdict[str, int](count().__next__)
    referents, speakers = ({id: referent for id, referent, *_ in labels[tag]} for tag in ("COREF", "ATTRIB"))
    mentions = [
        Mention(*span(row[:4]), chain=chains[referents.get(id, id)], kind=_KINDS.get(row[-1]))
        for id, *row in labels["MENTION"]
    ]
    quotes = [Quote(*span(row[:4]), chains.get(speakers.get(id, ""))) for id, *row in labels["QUOTE"]]
    return Document(
        written.replace("\n", " ").rstrip(),
        file.stem.removesuffix("_brat"),
        sorted(mentions, key=lambda mention: (mention.start, -mention.end)),
        layers=_LAYERS,
        words=[word for line in by_line for word in line],
        sentences=[(line[0][0], line[-1][1]) for line in by_line if line],
        quotes=sorted(quotes, key=lambda quote: quote.span),
    )


def _words_by_line(text: str) -> list[list[Span]]:
    word = re.compile(r"[^ \n]+")
    return [[each.span() for each in word.finditer(text, *line.span())] for line in re.finditer(r".*\n?", text)]


def _labels(*files: Path) -> dict[str, list[list[str]]]:
    """Return the rows of each tag. A novel with no quotation has no file for them."""
    rows = defaultdict(list)
    for file in filter(Path.exists, files):
        for tag, *row in (line.split("\t") for line in file.read_text("utf-8").split("\n")):
            rows[tag].append(row)
    return rows
