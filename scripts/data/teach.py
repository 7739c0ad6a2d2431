"""Label text with a stronger model, for a smaller one to learn from. Prints JSON Lines.

Mentions, types, chains and quotes are kept. Links are not, since the corpora of links teach those better.
"""

import argparse
import sys
from collections.abc import Iterable, Iterator
from itertools import chain, cycle, islice
from random import Random

import regex

from joint import Document, Linker, Mention, Quote, formats
from joint.document import Layer
from joint.formats import jsonl
from joint.lang import en
from joint.training.augment.layouts import with_closed_spaces
from joint.training.data.passages import passages
from scripts.running import run

PASSAGE_WORDS = 1000  # as long as GUM's documents
PASSAGES = 8  # of an article, so that no subject takes over
SHORTEST = 1500  # characters; less is mostly the remains of lists
PRONOUN_WEIGHT = 200  # a passage with a "he" or "she" in every 50 words is five times as likely as one with none
SURE_OF_CHAIN = 0.8  # below it, a student would learn to leave apart what the teacher could not place
LABELS = ("{}: ", "{}: ", "[10:15] {}: ", "<{}> ")
# What follows "singer" in "singer-songwriter Ida Berg, who …".
_NAME_AFTER_ROLE = regex.compile(
    r"(?:(?:[-/]| and )\p{Ll}+)* (?:Dr\.? )?(\p{Lu}\w*)\.?(?:[ -]\p{Lu}\w*\.?)*(?:,| \(|$)"
)


def excerpts(paths: list[str], shortest: int) -> Iterator[Document]:
    for document in chain.from_iterable(map(formats.read, paths)):
        for passage in islice(passages(with_closed_spaces(document.unannotated()), PASSAGE_WORDS), PASSAGES):
            if len(passage.text) >= shortest:
                yield passage


def sample(documents: Iterable[Document], words: int, random: Random) -> Iterator[Document]:
    """Weighted, without replacement, until there are so many words."""
    for document in sorted(documents, key=lambda document: random.expovariate(_weight(document))):
        yield document
        words -= len(document.text.split())
        if words <= 0:
            return


def _weight(document: Document) -> float:
    words = document.text.lower().split()
    pronouns = sum(word in en.GENDERED_PRONOUNS for word in words)
    return 1 + PRONOUN_WEIGHT * pronouns / max(len(words), 1)


def as_chat(document: Document, names: list[str], random: Random) -> Document:
    label, speakers = random.choice(LABELS), cycle(random.sample(names, 2))
    turns = [label.format(next(speakers)) + line for line in document.text.splitlines()]
    return Document("\n".join(turns), document.id)


def head_in_name(mention: Mention) -> None:
    """The teacher follows GUM, which mostly heads "singer Ida Berg" in "singer". But it names her."""
    if mention.type != "person" or mention.kind != "nominal" or not mention.head:
        return
    if name := _NAME_AFTER_ROLE.match(mention.text, mention.head[1] - mention.start):
        mention.head = mention.start + name.start(1), mention.start + name.end(1)
        mention.kind = "name"


def without_links(document: Document) -> Document:
    worded = [mention for mention in document.mentions if any(map(str.isalnum, mention.text))]
    mentions = [Mention(*m.span, type=m.type, chain=m.chain, kind=m.kind, head=m.head) for m in worded]
    for mention, taught in zip(mentions, worded, strict=True):
        if taught.chain_score is not None and taught.chain_score < SURE_OF_CHAIN:
            mention.extra["doubtful"] = True
    chains = {mention.chain for mention in mentions}
    quotes = [Quote(*quote.span, quote.speaker if quote.speaker in chains else None) for quote in document.quotes]
    layers = document.layers - {Layer.LINKS}
    return Document(document.text, document.id, mentions, layers=layers, quotes=quotes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("documents", nargs="+", help="texts in any format; their own labels are ignored")
    parser.add_argument("--checkpoint", required=True, help="the teacher")
    parser.add_argument("--kb", help="the teacher's chains draw on its links")
    parser.add_argument("--words", type=int, help="label only about so many, and prefer passages about people")
    parser.add_argument("--shortest", type=int, default=SHORTEST, help="leave out passages of fewer characters")
    parser.add_argument("--speakers", nargs="+", help="the texts are chats, whose lines two of these say in turn")
    options = parser.parse_args()
    if options.speakers and len(options.speakers) < 2:
        parser.error("--speakers needs two names or more")

    random, texts = Random(0), excerpts(options.documents, options.shortest)
    if options.words:
        texts = sample(texts, options.words, random)
    if options.speakers:
        texts = (as_chat(text, options.speakers, random) for text in texts)
    for document in Linker.load(options.checkpoint, options.kb).pipe(texts):
        for mention in document.mentions:
            head_in_name(mention)
        sys.stdout.buffer.write(jsonl.dumps(without_links(document)).encode())


if __name__ == "__main__":
    run(main)
