import pytest
import torch

from joint import KnowledgeBase
from joint.kb.embedding import NAME_TOKENS
from joint.model.masked_kb import KBMask, MaskedKB
from joint.model.ops import pair_key

ENTITIES = [
    {"id": "a", "name": "Mercury", "description": "A metal.", "popularity": 9, "aliases": {"Mercury": 3, "Hg": 2}},
    {"id": "b", "name": "Hermes", "aliases": ["Messenger"]},
]
DOCUMENTS = torch.arange(5)
WHOLE, NO_COUNTS, NO_ALIASES, NO_DESCRIPTIONS, NO_MERCURY = range(5)


@pytest.fixture(scope="module")
def kb(linker, tmp_path_factory):
    store = KnowledgeBase.build(ENTITIES, tmp_path_factory.mktemp("masked")).store
    hides = (number == DOCUMENTS for number in (NO_COUNTS, NO_ALIASES, NO_DESCRIPTIONS))
    return MaskedKB(store, linker.network.entity_encoder, KBMask(*hides, pair_key(torch.tensor([NO_MERCURY]), 0)))


def test_each_document_sees_its_own_aliases(kb):
    assert kb.lookup(["mercury"] * 5, DOCUMENTS, 8).count.tolist() == [3, 0, 0, 3, 3]
    for alias in ("hg", "messenger"):
        assert NO_ALIASES not in (found := kb.lookup([alias] * 5, DOCUMENTS, 8).phrase.tolist()) and len(found) == 4


def test_each_document_sees_its_own_entities(kb):
    mercury = torch.zeros(5, dtype=torch.long)
    entities = kb.entities(DOCUMENTS, mercury)
    shown = {
        NO_COUNTS: [entities.facts.log_popularity > 0],
        NO_ALIASES: [entities.facts.log_aliases > 0],
        NO_DESCRIPTIONS: [entities.weights[:, NAME_TOKENS:].any(1), entities.vectors[:, 128:].any(1)],
        NO_MERCURY: [kb.is_visible(DOCUMENTS, mercury)],
    }
    assert all(torch.equal(is_shown, document != DOCUMENTS) for document, parts in shown.items() for is_shown in parts)
