"""The made documents must say what their labels claim. The KB and the sentences here are made up."""

from random import Random

import pytest

from joint import Document, Mention
from joint.kb.entities import Entity
from joint.text.name_comparison import compare_names
from joint.text.names import parse_name
from scripts.data.made_links import french
from scripts.data.made_links.conversations import Conversations
from scripts.data.made_links.facts import PERSON, by_short_name, read_bearers
from scripts.data.made_links.frames import Frames
from scripts.data.made_links.later_clues import LaterClues

SURNAMES = ["Aune", "Berg", "Dahl", "Holm", "Lind", "Moen", "Nyberg", "Strand", "Vik", "Wold"]
PEOPLE = {"Peter": "a Danish chess player", "Mary": "a Polish opera singer", "John": "a Swiss painter"}
TOWNS = {"Ohio": "United States", "Alberta": "Canada"}
TEXT = """Mary Aune often played with John Berg. She was glad of it. We moved to Dahl in spring.
It was built of stone. I like my new job."""


@pytest.fixture(scope="module")
def bearers():
    entities = []
    for number, name in enumerate(SURNAMES * 2):
        name = name + "son" * (number >= len(SURNAMES))
        entities += [
            Entity(f"{first} {name}", f"{first} {name}", f"{first} {name} is {what}.") for first, what in PEOPLE.items()
        ]
        entities += [Entity(f"{name}, {s}", f"{name}, {s}", f"{name} is a town in {s}, {c}.") for s, c in TOWNS.items()]
    return read_bearers(entities)


@pytest.fixture(scope="module")
def frames(bearers):
    links = {"Mary Aune": "Mary Aune", "John Berg": "John Berg", "Dahl": "Dahl, Ohio"}
    mentions = [Mention(TEXT.index(text), TEXT.index(text) + len(text), entity=id) for text, id in links.items()]
    return Frames.of([Document(TEXT, mentions=mentions)], bearers)


def test_a_definition_gives_what_an_entity_is_and_where(bearers):
    singer, town = bearers["Mary Aune"], bearers["Aune, Alberta"]
    assert (singer.sort, singer.phrases) == (PERSON, [["Polish", "opera", "singer"]])
    assert (town.sort, [region.name for region in town.regions]) == ("town", ["Alberta", "Canada"])


def test_a_later_clue_tells_its_bearer_and_the_held_out_ones_stay_out(bearers, frames):
    def linked(is_held_out):
        clues = LaterClues(by_short_name(bearers.values()), frames, Random(0), is_held_out)
        return [[m for m in clues.settled().document().mentions if m.entity] for _ in range(300)]

    trained, held_out = linked(False), linked(True)
    assert not {name.entity for name, _ in trained} & {name.entity for name, _ in held_out}
    for name, description in trained + held_out:
        assert name.text in name.entity and name.entity == description.entity and name.end < description.start
        if bearers[name.entity].sort == "town":  # "the town" alone would fit both
            told = (word for region in bearers[name.entity].regions for word in (region.name, *region.adjectives))
            assert any(word in description.text for word in told)


def test_no_name_in_a_conversation_contradicts_its_person(frames):
    conversations = Conversations(["Peter", "Pete", "Mary", "John", "Sunniva"], SURNAMES, frames, Random(0))
    mentions = [m for _ in range(200) for m in conversations.document().mentions if m.kind != "pronoun"]
    comparisons = [compare_names(parse_name(m.text), parse_name(m.name)) for m in mentions]
    assert len(mentions) > 1000 and any(comparison.by_nickname for comparison in comparisons)
    assert not [m.text for m, comparison in zip(mentions, comparisons, strict=True) if comparison.contradicts]


def test_a_french_clue_agrees_with_its_noun_and_tells_its_bearer():
    text = "Elle vit en Corse, loin de Berg. La maison est très vaste. Il pleut dans le Jura. Tout va pour le mieux."
    links = {"Corse": "Corse", "Berg": "Berg (Jura)", "Jura": "Jura"}
    mentions = [Mention(text.index(name), text.index(name) + len(name), entity=id) for name, id in links.items()]
    entities = [Entity("Zut", "Zut", "Zut est une île."), Entity("Bof", "Bof", "Bof est un album.")]
    entities += [
        Entity(id, id) for name in SURNAMES for id in (f"{name} ({own})" for own in ("Corse", "Jura", "île", "album"))
    ]
    clues = french.later_clues(entities, [Document(text, mentions=mentions)], {"Vik"}, Random(0))
    said = {"Corse": "en Corse", "Jura": "dans le Jura", "île": "île", "album": "album"}
    descriptions = set()
    for _ in range(400):
        name, description = (m for m in clues.settled().document().mentions if m.entity)
        assert name.text != "Vik" and description.text.endswith(said[name.entity.partition("(")[2][:-1]])
        descriptions.add(description.text)
    assert {"L'île", "Cette île", "Cet album", "La ville située en Corse", "Le village situé en Corse"} <= descriptions


def test_a_french_object_is_not_in_the_chain_of_its_subject():
    text = "Il travaille avec Berg depuis mars."
    entities = [
        Entity(f"{first} {name}", f"{first} {name}", f"{first} {name} est {what}.")
        for name in SURNAMES
        for first, what in (("Peter", "un peintre danois"), ("Mary", "une actrice suisse"))
    ]
    texts = [Document(text, mentions=[Mention(18, 22, entity="Peter Berg")])]
    clues = french.later_clues(entities, texts, set(), Random(0))
    clues.frames.of_subjects[PERSON] = clues.frames.of_names[PERSON]
    for _ in range(50):
        name, subject, other = clues.as_an_object().document().mentions
        assert name.chain == subject.chain != other.chain
        assert subject.text == ("Elle" if "actrice" in other.text else "Il")
