"""The tables of docs/identities.md: how well hidden entities are grouped, and how right the links are that count."""

import argparse
from collections import Counter
from collections.abc import Hashable, Iterator
from random import Random
from shutil import copytree
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

import joint
from joint import Document, Identity, KnowledgeBase, Linker
from joint.document import MIN_SCORE, is_scored
from joint.evaluation.bootstrap import interval, resampled_sums
from joint.formats.corpora.sources import expand
from joint.kb.indexes.aliases import normalize
from scripts.evaluation import people
from scripts.running import run

FOLDS = 5
NEWS = "news-dev"
_LEAST_SCORES = (0, 0.5, 0.7, MIN_SCORE, 0.9)

Records = list[dict[str, Any]]


class Labelled(NamedTuple):
    """A gold mention, with the identity that it was given."""

    entity: str | None
    text: str
    identity: Identity | None
    is_found: bool  # the model has a mention there


def gold_of(name: str, kb: KnowledgeBase) -> Records:
    """The news's labels are its links with a capital. A link to an entity that the KB lacks is NIL."""
    if name != NEWS:
        return people.read_people(name)
    records = []
    for document in joint.read(expand(f"$JOINT_DATA/wikipedia-links/{NEWS}.jsonl.gz")):
        names = [m for m in document.mentions if m.text[0].isupper() and is_scored(m, document)]
        entities = [kb.get(mention.entity) if mention.entity else None for mention in names]
        labels = [{"start": m.start, "end": m.end, "entity": e and e.id} for m, e in zip(names, entities, strict=True)]
        records.append({"text": document.text, "mentions": labels})
    return records


def labelled(linked: list[Document], gold: Records, min_score: float = MIN_SCORE) -> Iterator[Labelled]:
    for document, record in zip(joint.identify(linked, min_score=min_score), gold, strict=True):
        with_title = {m.end: m for m in document.mentions if m.kind == "name" and m.type == "person"}
        for label, mention in zip(record["mentions"], people.answering(document, record), strict=True):
            mention = mention if mention.text else with_title.get(label["end"], mention)  # it is headed in its title
            words = document.text[label["start"] : label["end"]]
            yield Labelled(label["entity"], words, mention.identity, bool(mention.text))


def b_cubed_sums(entities: list[str | None], groups: list[Hashable | None]) -> np.ndarray:
    """[entities, 3] the sums of their mentions' precision and recall, and their counts. No group means alone."""
    groups = [object() if group is None else group for group in groups]
    sizes, gold_sizes = Counter(groups), Counter(entities)
    sums = {entity: np.zeros(3) for entity in gold_sizes}
    for (entity, group), shared in Counter(zip(entities, groups, strict=True)).items():
        sums[entity] += shared * np.array([shared / sizes[group], shared / gold_sizes[entity], 1])
    return np.array(list(sums.values()))


def b_cubed(sums: np.ndarray) -> str:
    """Its interval resamples the entities."""
    precision, recall, count = np.concatenate([sums.sum(0, keepdims=True), resampled_sums(sums)]).T
    f1 = 200 * precision * recall / (precision + recall) / count
    low, high = interval(f1[1:])
    return f"{f1[0]:.1f} [{low:.1f}, {high:.1f}]"


def hidden_line(title: str, by_fold: list[list[Labelled]]) -> str:
    """`by_fold` has the mentions of each fold's hidden entities."""
    ours, by_name, by_gold_name = [], [], []
    for fold in by_fold:
        entities = [mention.entity for mention in fold]
        ours.append(b_cubed_sums(entities, [mention.identity and mention.identity.id for mention in fold]))
        by_name.append(b_cubed_sums(entities, [normalize(own.text) if own.is_found else None for own in fold]))
        by_gold_name.append(b_cubed_sums(entities, [normalize(mention.text) for mention in fold]))
    identities = [mention.identity for fold in by_fold for mention in fold]
    shares = (np.mean([not own for own in identities]), np.mean([bool(own and own.in_kb) for own in identities]))
    cells = [f"{len(identities):,}", *map(b_cubed, map(np.concatenate, (ours, by_name, by_gold_name)))]
    return f"| {' | '.join([title, *cells, *(f'{share:.1%}' for share in shares)])} |"


def hidden_lines(name: str, kb: KnowledgeBase, checkpoint: str | None, scratch: str) -> Iterator[str]:
    """Each entity is hidden once."""
    ids, gold = sorted(entity.id for entity in kb), gold_of(name, kb)
    Random(0).shuffle(ids)
    forms = [label.get("form", "name") for record in gold for label in record["mentions"]]
    names, every = [], []
    for fold in range(FOLDS):
        hidden, smaller = set(ids[fold::FOLDS]), KnowledgeBase.open(copytree(kb.folder, f"{scratch}/{name}-{fold}"))
        smaller.remove(hidden)
        linked = Linker.load(checkpoint, smaller)([record["text"] for record in gold])
        own = [(each, form) for each, form in zip(labelled(linked, gold), forms, strict=True) if each.entity in hidden]
        names.append([each for each, form in own if form in ("name", "address")])
        every.append([each for each, _ in own])
    yield hidden_line(f"{name}, names", names)
    if every != names:
        yield hidden_line(f"{name}, with pronouns", every)
    else:
        yield hidden_line(f"{name}, those found", [[each for each in fold if each.is_found] for fold in names])


def precision_line(name: str, linked: list[Document], gold: Records) -> str:
    """For each least score: the share of the KB's ids that are right, and the share of the gold links that is kept."""
    cells = []
    for min_score in _LEAST_SCORES:
        mentions = list(labelled(linked, gold, min_score))
        are_right = [own.identity.id == own.entity for own in mentions if own.identity and own.identity.in_kb]
        recall = sum(are_right) / sum(bool(own.entity) for own in mentions)
        cells.append(f"{100 * np.mean(are_right):.0f} / {100 * recall:.0f}")
    return f"| {' | '.join([name, *cells])} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__ + " Needs JOINT_DATA.")
    parser.add_argument("--checkpoint")
    checkpoint = parser.parse_args().checkpoint
    with TemporaryDirectory(prefix="joint-") as scratch:
        tables = {name: expand(f"$JOINT_DATA/{people.table_of(name)}") for name in people.SETS}
        kbs = {name: KnowledgeBase.build(table, f"{scratch}/{name}") for name, table in tables.items()}
        kbs[NEWS] = KnowledgeBase.open("wikipedia")
        print("| Texts | Mentions | B³ F1 | … by exact name | … on the gold spans | No identity | A KB's id |")
        print("|---" * 7 + "|")
        for name in ("mail", NEWS):
            print(*hidden_lines(name, kbs[name], checkpoint, scratch), sep="\n", flush=True)
        print(f"\n| Least score | {' | '.join(map(str, _LEAST_SCORES))} |\n" + "|---" * (1 + len(_LEAST_SCORES)) + "|")
        for name, kb in kbs.items():
            gold = gold_of(name, kb)
            linked = Linker.load(checkpoint, kb)([record["text"] for record in gold])
            print(precision_line(name, linked, gold), flush=True)


if __name__ == "__main__":
    run(main)
