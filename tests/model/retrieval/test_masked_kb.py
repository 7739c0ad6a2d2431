import pytest
import torch

from joint import KnowledgeBase
from joint.kb.embedding import NAME_TOKENS
from joint.model.retrieval.masked_kb import KBMask, MaskedKB
from joint.ragged import pair_key

ENTITIES = [
    {"id": "a", "name": "Mercury", "description": "A metal.", "popularity": 9, "aliases": {"Mercury": 3, "Hg": 2}},
    {"id": "b", "name": "Hermes", "description": "A god.", "aliases": ["Messenger"]},
    {"id": "c", "name": "Freddie", "aliases": {"Mercury": 1}},
]
DOCUMENTS = torch.arange(5)
WHOLE, NO_COUNTS, NO_ALIASES, NO_DESCRIPTIONS, NO_MERCURY = range(5)


@pytest.fixture(scope="module")
def kb(linker, tmp_path_factory):
    store = KnowledgeBase.build(ENTITIES, tmp_path_factory.mktemp("masked")).store
    hides = (number == DOCUMENTS for number in (NO_COUNTS, NO_ALIASES, NO_DESCRIPTIONS))
    mask = KBMask(*hides, torch.ones(len(DOCUMENTS)), pair_key(torch.tensor([NO_MERCURY]), 0))
    return MaskedKB(store, linker.network.entity_encoder, mask)


def test_each_document_sees_its_own_aliases(kb):
    hits = kb.lookup(["mercury"] * 5, DOCUMENTS, 8)
    assert hits.phrase[(hits.row == 0) & (hits.count > 0)].tolist() == [WHOLE, NO_ALIASES, NO_DESCRIPTIONS]
    assert NO_ALIASES not in (found := kb.lookup(["messenger"] * 5, DOCUMENTS, 8).phrase.tolist()) and len(found) == 4


def test_a_hidden_entity_leaves_no_trace_in_its_rivals_share(kb):
    hits = kb.lookup(["mercury"] * 2, torch.tensor([WHOLE, NO_MERCURY]), 8)
    singer = hits[hits.row == 2]
    assert (singer.count / singer.total).tolist() == pytest.approx([0.25, 1], abs=1e-4)
    assert singer.rivals.tolist() == [1, 0]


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
