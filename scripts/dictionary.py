"""The dictionary baseline on gold mentions: the entity with the most links under a lower-cased name.

Prints JSON Lines for `joint evaluate --predictions`.
"""

import argparse
import sys
from collections import defaultdict
from dataclasses import replace

import joint
from joint.chains.alignment import kind_of, without_possessive

NAME_BONUS = 1.5


def best_entities(kb: joint.KnowledgeBase) -> dict[str, str]:
    best: dict[str, tuple[float, float, str]] = {}
    for entity in kb:
        counts = defaultdict[str, float](float)
        for alias, count in zip(entity.aliases, entity.alias_counts or [0] * len(entity.aliases), strict=True):
            counts[alias.lower()] += count
        counts[entity.name.lower()] += NAME_BONUS
        for name, count in counts.items():
            option = count, entity.popularity, entity.id
            best[name] = max(best.get(name, option), option)
    return {name: id for name, (_, _, id) in best.items()}


def link(document: joint.Document, entities: dict[str, str]) -> joint.Document:
    """Only what is spelt like a name is looked up, or "it" would be a novel."""

    def entity_of(mention: joint.Mention) -> str | None:
        name = document.text[slice(*without_possessive(mention))].lower()
        found = entities.get(name) or entities.get(name.removeprefix("the "))
        return found if kind_of(mention) == "name" else None

    return replace(document, mentions=[replace(mention, entity=entity_of(mention)) for mention in document.mentions])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gold")
    parser.add_argument("--kb", required=True)
    options = parser.parse_args()
    entities = best_entities(joint.KnowledgeBase.open(options.kb))
    joint.write((link(document.unlabelled(), entities) for document in joint.read(options.gold)), "-")


if __name__ == "__main__":
    try:
        main()
    except joint.JointError as error:
        sys.exit(str(error))
