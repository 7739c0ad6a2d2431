"""The French corpora and KB of JOINT_DATA, with the labels that the English ones have."""

import argparse
import csv
import gzip
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import joint
from joint import Document, Entity, KnowledgeBase, Mention
from joint.formats.corpora.sources import expand
from joint.kb.importers.sources import read_entities
from joint.lang import FRENCH
from joint.text.segmentation import find_words
from scripts.data.gather.folders import filling
from scripts.running import run

SOURCE = "$JOINT_DATA/french"
_TYPES = {"location": "place", "date": "time", "hour": "time", "product": "object"}
_DETERMINERS = FRENCH.articles | FRENCH.definite_determiners | FRENCH.pronouns.keys()
_PRONOUNS = FRENCH.pronouns.keys() | FRENCH.relative_pronouns | FRENCH.demonstratives | FRENCH.articles


def with_plain_heads(mention: Mention) -> Mention:
    """Give a head and a kind where only one word can be the head. English teaches the model those of the others."""
    words = find_words(mention.text, FRENCH)
    if mention.text[0] == "-" and len(words) > 1:  # of an inverted subject
        return with_plain_heads(
            replace(mention, start=mention.end - len(last := mention.text[words[-1][0] :]), text=last)
        )
    spelt = [mention.text[start:end] for start, end in words]
    head = int(len(words) > 1 and spelt[0].lower() in _DETERMINERS)
    if (spelt[head + 1 :] and spelt[head + 1] not in FRENCH.after_head) or spelt[head].lower() in FRENCH.titles:
        return mention
    is_pronoun = len(words) == 1 and spelt[0].lower() in _PRONOUNS
    is_name = spelt[head][0].isupper()
    # A capital with no article may only be that of a sentence's start.
    kind = "pronoun" if is_pronoun else "nominal" if head and not is_name else "name" if head else None
    return replace(mention, head=(mention.start + words[head][0], mention.start + words[head][1]), kind=kind)


def with_english_type(mention: Mention) -> Mention:
    return replace(mention, type=_TYPES.get(mention.type or "", mention.type))


CORPORA: dict[str, Callable[[Mention], Mention]] = {
    "democrat/train": with_plain_heads,
    "democrat/train-legal": with_plain_heads,
    "democrat/dev": replace,
    "litbank/train": with_plain_heads,
    "winer/train": with_english_type,
    "wikipedia-links/train": replace,
    "wikipedia-links/dev": replace,
}


def documents(name: str) -> Iterator[Document]:
    for document in joint.read(expand(f"{SOURCE}/{name}.jsonl.gz")):
        by_span = {mention.span: mention for mention in map(CORPORA[name], document.mentions)}
        yield replace(document, mentions=list(by_span.values()), language=FRENCH.code)


def entities() -> Iterator[Entity]:
    return read_entities(sorted(expand(f"{SOURCE}/kb").glob("*.jsonl*")))


def english_titles() -> dict[str, str]:
    """Return them by the French ones."""
    with gzip.open(expand(f"{SOURCE}/english-titles.tsv.gz"), "rt", encoding="utf-8", newline="") as file:
        return {row["fr"]: row["en"] for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)}


def with_keywords() -> Iterator[Entity]:
    """Yield the entities that the default KB has too, as it describes them in French."""
    titles, default = english_titles(), KnowledgeBase.open(f"wikipedia-{FRENCH.code}")
    for entity in entities():
        if entity.id in titles and (bundled := default.get(titles[entity.id])):
            yield replace(entity, description=bundled.description)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m scripts.data.gather.french", description=__doc__)
    parser.add_argument("folder", type=Path)
    with filling(parser.parse_args().folder) as folder:
        for name in CORPORA:
            joint.write(documents(name), folder / f"{name.replace('/', '-')}.jsonl")
        KnowledgeBase.build(entities(), folder / "kb", link="names", language=FRENCH.code)
        KnowledgeBase.build(with_keywords(), folder / "small-kb", link="names", language=FRENCH.code)


if __name__ == "__main__":
    run(main)
