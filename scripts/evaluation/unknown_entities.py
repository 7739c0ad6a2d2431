"""Hide a fifth of a KB's entities, link texts that name them, and see how many `joint entities --unknown` lists."""

import argparse
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from random import Random
from shutil import copytree
from tempfile import TemporaryDirectory

import joint
from joint import Document, KnowledgeBase, Linker
from joint.corpus.proper_names import words_of
from joint.formats.corpora.sources import expand, read_gold
from scripts.running import run

FOLDS = 5


def names_by_entity(gold: list[Document], kb: KnowledgeBase) -> dict[str, list[str]]:
    """The words of each mention that names an entity of the KB's."""
    names = defaultdict(list)
    for document in gold:
        for mention in document.mentions:
            is_name = mention.extra.get("named", mention.text[0].isupper())
            if is_name and mention.entity and (entity := kb.get(mention.entity)):
                names[entity.id].append(mention.text)
    return names


def folds(kb: KnowledgeBase, seed: int) -> Iterator[set[str]]:
    """Split the entities into folds, so that each is hidden once."""
    ids = sorted(entity.id for entity in kb)
    Random(seed).shuffle(ids)
    return (set(ids[fold::FOLDS]) for fold in range(FOLDS))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gold", help="documents with links")
    parser.add_argument("--kb", required=True, help="a table, or wikipedia")
    parser.add_argument("--checkpoint")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--missed", action="store_true", help="print the names of those that were not found")
    options = parser.parse_args()
    gold, counts = list(read_gold([options.gold])), Counter[str]()
    with TemporaryDirectory(prefix="joint-") as scratch:
        source = options.kb if options.kb == "wikipedia" else expand(options.kb)
        whole = KnowledgeBase.build(source, f"{scratch}/whole")
        names = names_by_entity(gold, whole)
        for fold, hidden in enumerate(folds(whole, options.seed)):
            kb = KnowledgeBase.open(copytree(whole.folder, f"{scratch}/{fold}"))
            kb.remove(hidden)
            rows = joint.entities(Linker.load(options.checkpoint, kb)([each.text for each in gold]), unknown=True)
            listed = [{words_of(name) for name in [row.name, *row.aliases.split("|")]} for row in rows.itertuples()]
            counts["rows"] += len(rows)
            for id in hidden & {id for id in names if len(names[id]) > 1}:
                # A row stands for it if it has its name, or a name by which the texts call it.
                called = {words_of(name.removeprefix("the ")) for name in [*names[id], whole.get(id).name]}  # type: ignore[union-attr]
                found = sum(bool(called & row) for row in listed)
                counts.update(hidden=1, found=found > 0, once=found == 1)
                if options.missed and not found:
                    print(id, sorted(set(names[id])), file=sys.stderr)
    print(f"Hidden, and named twice or more: {counts['hidden']}")
    print(f"Found: {counts['found']} ({counts['found'] / counts['hidden']:.1%}), of which as one row: {counts['once']}")
    print(f"Rows in a list: {counts['rows'] / FOLDS:.0f}")


if __name__ == "__main__":
    run(main)
