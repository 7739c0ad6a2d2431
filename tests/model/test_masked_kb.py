import pytest
import torch

from joint import KnowledgeBase
from joint.kb.embedding import NAME_TOKENS
from joint.model.masked_kb import KBMask, MaskedKB
from joint.model.ops import pair_key

ENTITIES = [
    {"id": "a", "name": "Mercury", "description": "A metal.", "popularity": 9, "aliases": {"Mercury": 3, "Hg": 2}},
    {"id": "b", "name": "Hermes", "description": "A god.", "aliases": ["Messenger"]},
    {"id": "c", "name": "Freddie", "aliases": {"Mercury": 1}},
]
DOCUMENTS = torch.arange(6)
WHOLE, NO_COUNTS, NO_ALIASES, NO_DESCRIPTIONS, NO_MERCURY, NAMESAKE = range(6)


@pytest.fixture(scope="module")
def kb(linker, tmp_path_factory):
    store = KnowledgeBase.build(ENTITIES, tmp_path_factory.mktemp("masked")).store
    hides = (number == DOCUMENTS for number in (NO_COUNTS, NO_ALIASES, NO_DESCRIPTIONS))
    hidden, namesakes = (pair_key(torch.tensor([document]), 0) for document in (NO_MERCURY, NAMESAKE))
    mask = KBMask(*hides, torch.ones(len(DOCUMENTS)), hidden, namesakes, torch.tensor([1]))
    return MaskedKB(store, linker.network.entity_encoder, mask)


def test_each_document_sees_its_own_aliases(kb):
    hits = kb.lookup(["mercury"] * 6, DOCUMENTS, 8)
    assert hits.phrase[(hits.row == 0) & (hits.count > 0)].tolist() == [WHOLE, NO_ALIASES, NO_DESCRIPTIONS, NAMESAKE]
    assert NO_ALIASES not in (found := kb.lookup(["messenger"] * 6, DOCUMENTS, 8).phrase.tolist()) and len(found) == 5


def test_a_hidden_entity_leaves_no_trace_in_its_rivals_share(kb):
    hits = kb.lookup(["mercury"] * 2, torch.tensor([WHOLE, NO_MERCURY]), 8)
    singer = hits[hits.row == 2]
    assert (singer.count / singer.total).tolist() == pytest.approx([0.25, 1], abs=1e-4)
    assert singer.rivals.tolist() == [1, 0]


def test_a_namesake_has_its_own_name_and_anothers_description(kb):
    seen = kb.entities(torch.tensor([NAMESAKE, WHOLE, WHOLE]), torch.tensor([0, 0, 1]))
    assert torch.equal(seen.name[0], seen.name[1]) and torch.equal(seen.keywords[0], seen.keywords[2])
    assert not torch.equal(seen.keywords[0], seen.keywords[1])


def test_each_document_sees_its_own_entities(kb):
    mercury = torch.zeros(6, dtype=torch.long)
    entities = kb.entities(DOCUMENTS, mercury)
    shown = {
        NO_COUNTS: [entities.facts.log_popularity > 0],
        NO_ALIASES: [entities.facts.log_aliases > 0],
        NO_DESCRIPTIONS: [entities.weights[:, NAME_TOKENS:].any(1), entities.vectors[:, 128:].any(1)],
        NO_MERCURY: [kb.is_visible(DOCUMENTS, mercury)],
    }
    assert all(torch.equal(is_shown, document != DOCUMENTS) for document, parts in shown.items() for is_shown in parts)
