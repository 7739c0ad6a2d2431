"""What a step hides of the KB from each document. A hidden entity's mentions are NIL, so they teach NIL."""

from collections import defaultdict
from random import Random

import torch

from joint.document import Document
from joint.kb.aliases import base_name
from joint.kb.store import NIL, EntityStore
from joint.model.masked_kb import KBMask
from joint.model.ops import pair_key

_RESCALED = 0.2  # of the documents


def hide(documents: list[Document], kb: EntityStore, rate: float, random: Random) -> KBMask:
    def chance(share: float = 1) -> bool:
        return random.random() < share * rate

    gold = [sorted({kb.row(mention.entity) for mention in document.mentions} - {NIL}) for document in documents]
    alike = _alike_in_form(sorted(set().union(*gold)), kb)
    hidden, namesakes, described_as = [], [], []
    for number, rows in enumerate(gold):
        for row in rows:
            if chance():
                hidden.append((number, row))
            elif chance() and (others := [other for other in alike.get(row, ()) if other not in rows]):
                namesakes.append((number, row))
                described_as.append(random.choice(others))

    counts, aliases, descriptions = (torch.tensor([chance(share) for _ in documents]) for share in (1, 0.5, 0.5))
    # A full dump counts entities that are too rare for a sample to have seen.
    scales = [10 ** random.uniform(-1, 0.3) if rate and random.random() < _RESCALED else 1.0 for _ in documents]
    return KBMask(
        hides_counts=counts | aliases,
        hides_aliases=aliases,
        hides_descriptions=descriptions,
        count_scale=torch.tensor(scales),
        hidden_entities=_keys(hidden),
        namesakes=_keys(namesakes),
        namesakes_described_as=torch.tensor(described_as, dtype=torch.long),
    )


def _keys(pairs: list[tuple[int, int]]) -> torch.Tensor:
    return pair_key(*torch.tensor(pairs, dtype=torch.long).view(-1, 2).T)


def _alike_in_form(rows: list[int], kb: EntityStore) -> dict[int, list[int]]:
    """For each described entity with a name of several capitalised words, those with as many words."""
    groups = defaultdict(list)
    for row, name, description in zip(rows, kb.column("name", rows), kb.column("description", rows), strict=True):
        words = base_name(name).split()
        if description and len(words) > 1 and words[-1][0].isupper():
            groups[len(words)].append(row)
    return {row: group for group in groups.values() for row in group}
