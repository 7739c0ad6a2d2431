"""What a step hides of the KB from each document. A hidden entity's mentions are NIL, so they teach NIL."""

from random import Random

import torch

from joint.document import Document
from joint.kb.store import NIL, EntityStore
from joint.model.retrieval.masked_kb import KBMask
from joint.ragged import pair_key

_RESCALED = 0.2  # of the documents


def hide(documents: list[Document], kb: EntityStore, rate: float, random: Random) -> KBMask:
    def chance(share: float = 1) -> bool:
        return random.random() < share * rate

    gold = [sorted({kb.row(mention.entity) for mention in document.mentions} - {NIL}) for document in documents]
    hidden = [(number, row) for number, rows in enumerate(gold) for row in rows if chance()]
    counts, aliases, descriptions = (torch.tensor([chance(share) for _ in documents]) for share in (1, 0.5, 0.5))
    # A full dump counts entities that are too rare for a sample to have seen.
    scales = [10 ** random.uniform(-1, 0.3) if rate and random.random() < _RESCALED else 1.0 for _ in documents]
    return KBMask(
        hides_counts=counts | aliases,
        hides_aliases=aliases,
        hides_descriptions=descriptions,
        count_scale=torch.tensor(scales),
        hidden_entities=pair_key(*torch.tensor(hidden, dtype=torch.long).view(-1, 2).T),
    )
