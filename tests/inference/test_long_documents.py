"""More text never weakens a link."""

from random import Random

import pytest

import joint
from joint import KnowledgeBase, Linker
from joint.paths import SAMPLE

SURE = 0.9
STAFF = ["Ingrid Halvorsen", "Tomas Okafor", "Mona Aune", "Petra Sandvik"]
REMARKS = ["I sent it yesterday.", "My plan is ready.", "I think that I can do it.", "That suits me.", "I agree."]


@pytest.fixture(scope="module")
def texts():
    return [document.text for document in joint.read(SAMPLE / "dev.jsonl")]


@pytest.fixture(scope="module")
def staff(tmp_path_factory):
    return KnowledgeBase.build([{"id": name, "name": name} for name in STAFF], tmp_path_factory.mktemp("staff"))


def sure_names(document):
    return {m.span: m.entity for m in document.mentions if m.entity and m.kind == "name" and m.score >= SURE}


def changed(sure, document, shift):
    """The sure links that the document, in which their text starts at `shift`, has for the same span but otherwise."""
    links = {(m.start - shift, m.end - shift): m.entity for m in document.mentions}
    assert len(sure.keys() & links.keys()) >= 0.8 * len(sure)
    return {span: (entity, links[span]) for span, entity in sure.items() if links.get(span, entity) != entity}


@pytest.mark.parametrize("seed", range(3))
def test_repeating_a_text_keeps_its_sure_links(linker, texts, seed):
    text = "\n\n".join(Random(seed).sample(texts, 3)) + "\n\n"
    sure, repeated = sure_names(linker(text)), linker(text * 12)
    assert sure
    assert not any(changed(sure, repeated, turn * len(text)) for turn in range(12))


@pytest.mark.parametrize("seed", range(2))
def test_joining_unrelated_texts_keeps_their_sure_links(linker, texts, seed):
    shuffled, shift = Random(seed).sample(texts, len(texts)), 0
    whole, sure = linker("\n\n".join(shuffled)), list(map(sure_names, linker(shuffled)))
    assert sum(map(len, sure)) > 20
    for text, own in zip(shuffled, sure, strict=True):
        assert not changed(own, whole, shift)
        shift += len(text) + 2


@pytest.mark.parametrize(
    ("checkpoint", "turns"), [("released", 1200), pytest.param("accurate", 200, marks=pytest.mark.slow)]
)
def test_a_speaker_is_as_sure_after_many_turns_and_an_outsider_stays_out(staff, checkpoint, turns):
    linker, random = Linker.load(checkpoint, staff), Random(0)
    speakers = ["Ingrid Halvorsen", "Ingrid Halvorsen", "Mona Lisowski"]
    lines = [f"{speakers[turn % 3]}: {random.choice(REMARKS)}" for turn in range(turns)]
    short, long = (linker("\n".join(own)) for own in (lines[:6], lines))

    def chain_of(name, document):
        [id] = {mention.chain for mention in document.mentions if mention.text == name}
        return document.chains[id]

    assert chain_of("Ingrid Halvorsen", long).entity == "Ingrid Halvorsen"
    assert chain_of("Ingrid Halvorsen", long).score > chain_of("Ingrid Halvorsen", short).score - 0.05
    assert chain_of("Mona Lisowski", long).entity is None


def test_chains_of_one_sure_entity_are_one_chain(staff, texts):
    document = Linker.load(kb=staff)(f"Ask tomas.okafor@norvane.example.\n\n{texts[0]}\n\nOkafor, Tomas; Aune, Mona")
    named = [
        mention
        for mention in document.mentions
        if mention.entity == "Tomas Okafor" and mention.end - mention.start > 10
    ]
    assert len(named) == 2 and named[0].chain == named[1].chain


def test_a_pronouns_score_holds_the_doubt_about_its_chain(staff):
    linker = Linker.load(kb=staff)
    plain, doubtful = (
        next((m.score, document.chains[m.chain].score) for m in document.mentions if m.text == "She" and m.entity)
        for document in linker(
            ["Mona Aune is a pilot. She lives here.", "Mona Aune wrote to Petra Sandvik. She was late."]
        )
    )
    assert doubtful[0] < plain[0] <= plain[1] and doubtful[0] < doubtful[1] - 0.1
