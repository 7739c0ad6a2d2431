"""Giving a stream of documents their identities. It takes two passes, and the released model's word vectors."""

import pickle
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from tempfile import TemporaryFile
from typing import TYPE_CHECKING

from joint.corpus.collection import Collection
from joint.corpus.referents import Description
from joint.document import Document
from joint.paths import RELEASED_CHECKPOINT
from joint.review.reconciling import reconciled

if TYPE_CHECKING:
    from torch import Tensor

    from joint.kb.vocabulary import Vocabulary

UNLIKE = 0.2
"""The cosine below which two descriptions are taken for those of two people."""
_MOST_TOKENS = 128


def identified(documents: Iterable[Document], min_score: float) -> Iterator[Document]:
    _, each = collected(documents, min_score)
    return each


def collected(documents: Iterable[Document], min_score: float) -> tuple[Collection, Iterator[Document]]:
    """Read all the documents. Return their collection, and their copies with identities, which wait in a file."""
    collection = Collection(min_score, _are_unlike)
    if isinstance(documents, Sequence):
        kept: Iterable[Document] = list(map(reconciled, documents))
        for document in kept:
            collection.add(document)
    else:
        kept = _spooled(map(reconciled, documents), collection)
    collection.resolve()
    return collection, (collection.identified(number, document) for number, document in enumerate(kept))


def _spooled(documents: Iterable[Document], collection: Collection) -> Iterator[Document]:
    spool, count = TemporaryFile(prefix="joint-"), 0  # noqa: SIM115

    def replay() -> Iterator[Document]:
        with spool:
            spool.seek(0)
            yield from (pickle.load(spool) for _ in range(count))

    for document in documents:
        collection.add(document)
        pickle.dump(document, spool)
        count += 1
    return replay()


def _are_unlike(one: Description, other: Description) -> bool:
    return one.words != other.words and likeness(one, other) < UNLIKE


def likeness(one: Description, other: Description) -> float:
    return float(_vector(one) @ _vector(other))


@lru_cache(2**14)
def _vector(description: Description) -> "Tensor":
    """The descriptions weigh as much as their sentences."""
    import torch
    from torch.nn.functional import normalize

    tokens = torch.from_numpy(_vocabulary().tokenize(list(description), _MOST_TOKENS))
    return normalize(normalize(_vocabulary().sum_of(tokens)).sum(0), dim=0)


@cache
def _vocabulary() -> "Vocabulary":
    """It takes seconds to load, and only two described people of one name need it."""
    from joint.checkpoints.checkpoint import load_network

    return load_network(RELEASED_CHECKPOINT).entity_encoder.vocabulary
