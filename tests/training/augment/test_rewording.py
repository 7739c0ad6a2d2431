from random import Random

import pytest

from joint import Document, KnowledgeBase, Mention
from joint.document import Layer
from joint.text.edits import Edit, Revision, revised
from joint.training.augment.rewording import Rewording

PEOPLE = [f"Ada {surname}" for surname in ("Voss", "Reed", "Hale", "Frost")]
ENTITIES = [
    *({"id": name, "name": name, "description": f"{name} was a Danish poet.", "popularity": 5} for name in PEOPLE),
    {"id": "Oak Arena", "name": "Oak Arena", "aliases": {"Oak": 2}},
    {"id": "Red Book", "name": "Red Book"},
]
TEXT = "In May, Ada Voss read the Red Book at Oak Arena. Voss left early."


@pytest.fixture(scope="module")
def versions(tmp_path_factory):
    reword = Rewording.of(KnowledgeBase.build(ENTITIES, tmp_path_factory.mktemp("rewording")).store)
    names = ("Ada Voss", "Red Book", "Oak Arena")
    mentions = [Mention(TEXT.index(name), TEXT.index(name) + len(name), entity=name) for name in names]
    document = Document(TEXT, mentions=mentions, layers={Layer.PARTIAL, Layer.LINKS})
    return [reword(document, 0.5, Random(seed)) for seed in range(200)]


def test_a_namesake_has_a_famous_name_throughout_and_no_link_to_its_bearer(versions):
    renamed = [version for version in versions if version.mentions[0].entity != "Ada Voss"]
    assert {version.mentions[0].text for version in renamed} == set(PEOPLE[1:])
    for version in renamed:
        assert version.mentions[0].entity not in PEOPLE
        assert version.text.endswith(f". {version.mentions[0].text.split()[1]} left early.")
    is_bare = {version.text.startswith(f"In May, {version.mentions[0].text} read") for version in renamed}
    assert is_bare == {True, False}  # some are introduced as private people


def test_a_name_is_cut_only_to_a_surname_or_a_word_that_was_seen_for_it(versions):
    kept = {(m.text, m.entity) for version in versions for m in version.mentions if "namesake" not in m.entity}
    tags = {(tag, name) for _, name in kept for tag in (name.replace(" ", ""), name.replace(" ", "").lower())}
    assert kept & tags
    assert {pair for pair in kept - tags if pair[0] != pair[1]} == {("Voss", "Ada Voss"), ("Oak", "Oak Arena")}


def test_what_is_put_in_stays_outside_the_mentions():
    document = Document("Ada Voss met Tom.", mentions=[Mention(0, 8), Mention(13, 16)])
    edits = [Edit(8, 8, ", 40,"), Edit(0, 0, "Our vet "), Edit(4, 8, "Frost"), Edit(13, 16, "Al")]
    result = revised(document, Revision(document.text, edits))
    assert result.text == "Our vet Ada Frost, 40, met Al."
    assert [mention.text for mention in result.mentions] == ["Ada Frost", "Al"]
