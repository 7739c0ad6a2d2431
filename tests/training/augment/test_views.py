from random import Random

import pytest

from joint import Document, KnowledgeBase, Mention
from joint.document import Layer
from joint.kb.indexes.spelling import spell
from joint.training.augment.tables import cut_table
from joint.training.augment.views import with_acronyms_linked, with_repeats_linked, with_slips


def linked(text, **entities):
    names = {name.replace("_", " "): id for name, id in entities.items()}
    mentions = [Mention(text.index(name), text.index(name) + len(name), entity=id) for name, id in names.items()]
    return Document(text, mentions=mentions, layers={Layer.PARTIAL, Layer.LINKS})


def added(view, document):
    return [(mention.text, mention.entity) for mention in view(document).mentions[len(document.mentions) :]]


def test_a_link_holds_for_its_acronym():
    document = linked("The Pilots Guild (PG) met. PG voted.", Pilots_Guild="g")
    assert added(with_acronyms_linked, document) == [("PG", "g")] * 2


def test_a_link_holds_for_a_surname_that_stands_alone_and_has_one_bearer():
    text = "Ada Voss met Tom Reed and Ann Reed. Then, Voss left with Reed for Voss Harbour."
    assert added(with_repeats_linked, linked(text, Ada_Voss="v", Tom_Reed="t", Ann_Reed="a")) == [("Voss", "v")]


def test_slips_change_only_marked_names():
    document = linked("Both Halvorsen and Okafor left.", Halvorsen="h")
    texts = {with_slips(document, Random(seed)).text for seed in range(40)}
    assert len(texts) > 2 and all(text[:5] + text[14:] == "Both  and Okafor left." for text in texts)


@pytest.fixture(scope="module")
def store():
    return KnowledgeBase.open("sample").store


def test_tables_leave_out_some_entities_and_nothing_else_passes_for_them(store):
    document = linked(
        "Marie Curie met Zorblat in the spring market.", Marie_Curie="Marie_Curie", Zorblat="not in the KB"
    )
    kept = []
    for seed in range(60):
        rows, (relinked,) = cut_table([document], store, Random(seed))
        assert len({row.id for row in rows}) == len(rows) and relinked.mentions == document.mentions
        kept.append("not in the KB" in {row.id for row in rows})
        assert kept[-1] or not any("zorblat" in spell(name) for row in rows for name in (row.name, *row.aliases))
    assert 30 < sum(kept) < 60


def test_a_row_that_the_text_names_in_part_may_have_synonyms(store):
    """Or the model would refuse a first name wherever its row has a handle."""
    document = linked("We met Zorblat.", Zorblat="z")
    rows = [row for seed in range(80) for row in cut_table([document], store, Random(seed))[0] if row.id == "z"]
    assert {bool(row.aliases) for row in rows if "Zorblat" in row.name.split()[1:]} == {True, False}
