"""Print the model-labelled texts and their retellings as JSON Lines."""

import argparse
import sys
from collections.abc import Iterator
from itertools import chain, islice
from random import Random

from joint import Document, Linker
from joint.formats import jsonl
from joint.formats.corpora.sources import read_gold
from joint.lang import ENGLISH
from joint.text.edits import Edit, Revision, revised
from joint.training.data.passages import passages
from scripts.data.labelled import long_texts, names, retellings, written
from scripts.data.made_text.referents import Names
from scripts.data.teach import head_in_name, without_links
from scripts.running import run

PASSAGE_WORDS = 2400
# The shares of the passages that are told in each way.
RENAMED, IN_FIRST_PERSON, AS_TRANSCRIPTS, AS_EXCERPTS = 0.8, 0.3, 0.5, 0.6


def taught(teacher: Linker, documents: list[Document]) -> Iterator[Document]:
    for document in teacher.pipe(documents):
        for mention in document.mentions:
            head_in_name(mention)
        yield without_links(document)


def written_texts(teacher: Linker, most: int | None, language: str = ENGLISH.code) -> Iterator[Document]:
    texts = list(islice(written.texts(language), most))
    found = taught(teacher, [Document(text.text, language=language) for text in texts])
    return map(written.Written.over, texts, found, taught(teacher, [text.as_given() for text in texts]))


def named_phrases(teacher: Linker, path: str, most: int | None) -> Iterator[Document]:
    gold = list(islice(read_gold([path]), most))
    return map(names.over, gold, taught(teacher, [document.unannotated() for document in gold]))


def stories(teacher: Linker, path: str, most: int | None) -> Iterator[Document]:
    pieces = list(islice(long_texts.pieces(path), most))
    return map(long_texts.Piece.over, pieces, taught(teacher, [Document(piece.text, piece.id) for piece in pieces]))


def retold(story: Document, people: Names, random: Random) -> Iterator[Document]:
    for passage in passages(story, PASSAGE_WORDS):
        if random.random() < RENAMED:
            passage = retellings.renamed(passage, people, random)
        yield retellings.in_first_person(passage) if random.random() < IN_FIRST_PERSON else passage
        if random.random() < AS_TRANSCRIPTS:
            yield from retellings.as_transcripts(retellings.renamed(passage, people, random), random)
        if random.random() < AS_EXCERPTS:
            yield from map(_on_one_line, retellings.as_excerpts(passage, people, random))


def _on_one_line(excerpt: Document) -> Document:
    breaks = [Edit(at, at + 1, " ") for at, character in enumerate(excerpt.text) if character == "\n"]
    return revised(excerpt, Revision(excerpt.text, breaks))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m scripts.data.labelled", description=__doc__)
    parser.add_argument("source", help="`written`, the file of long texts, or with --names a corpus")
    parser.add_argument("--names", action="store_true", help="carry the corpus's names over to the teacher's phrases")
    parser.add_argument("--people", nargs="+", help="chained documents, such as GAP's, whose people lend their names")
    parser.add_argument("--checkpoint", required=True, help="the teacher, which finds the mentions")
    parser.add_argument("--kb")
    parser.add_argument("--tellings", type=int, default=1, help="how often each long text is retold")
    parser.add_argument("--language", default=ENGLISH.code, help="that of the written texts")
    parser.add_argument("--most", type=int, help="take only so many texts")
    options = parser.parse_args()
    teacher = Linker.load(options.checkpoint, options.kb)
    if options.source == "written":
        documents = written_texts(teacher, options.most, options.language)
    elif options.names:
        documents = named_phrases(teacher, options.source, options.most)
    else:
        people, random = Names.of(read_gold(options.people or [])), Random(0)
        repeated = (story for story in stories(teacher, options.source, options.most) for _ in range(options.tellings))
        documents = chain.from_iterable(retold(story, people, random) for story in repeated)
    for document in documents:
        sys.stdout.buffer.write(jsonl.dumps(document).encode())


if __name__ == "__main__":
    run(main)
