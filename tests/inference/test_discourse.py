"""What the bundled models make of speakers, layout and groups."""

from dataclasses import replace

import pytest

from joint import Document, Linker, read

QUOTED = 'Norway and Chile signed the treaty. They praised it. "I am relieved," said Ingrid Solberg. She went home.'
CHAT = "Ingrid Solberg: Have you seen my badge?\nTomas Reyes: No, but I will look for it."
MAIL = "From: Ingrid Solberg\nTo: Tomas Reyes\nSubject: Keys\n\nI have your keys.\n\nRegards,\nIngrid\nHarbour Office"


@pytest.fixture(scope="module", params=["released", pytest.param("accurate", marks=pytest.mark.slow)])
def model(request):
    return Linker.load(request.param, "sample")


def chain_of(document, words, nth=0):
    return [mention for mention in document.mentions if mention.text == words][nth].chain


def test_a_group_lists_its_members_and_has_no_entity(model):
    document = model(QUOTED)
    [group] = [chain for chain in document.chains if chain.members]
    assert group.id == chain_of(document, "They") and group.label == "Norway and Chile" and group.entity is None
    assert group.members == [chain_of(document, "Norway"), chain_of(document, "Chile")]


def test_a_quote_has_its_speakers_chain(model):
    document = model(QUOTED)
    [quote] = document.quotes
    assert document.text[quote.start : quote.end] == '"I am relieved,"'
    assert quote.speaker == chain_of(document, "I") == chain_of(document, "Ingrid Solberg") == chain_of(document, "She")


def test_a_speaker_who_is_named_after_their_words_is_sure(model):
    assert model(QUOTED).resolved_text().endswith("Ingrid Solberg went home.")


@pytest.mark.parametrize(("text", "first", "second"), [(CHAT, "my", "you"), (MAIL, "I", "your")])
def test_i_is_the_speaker_and_you_the_addressee(model, text, first, second):
    document = model(text)
    assert chain_of(document, first) == chain_of(document, "Ingrid Solberg")
    assert chain_of(document, second) == chain_of(document, "Tomas Reyes") != chain_of(document, first)
    assert not any("\n" in mention.text for mention in document.mentions)


def test_given_speakers_stay_apart_and_link_their_first_person(model):
    given = Document("I found radium. I did not.", sentences=[(0, 15), (16, 26)], speakers=["Marie Curie", "Tomas"])
    document = model(given)
    assert document.text == given.text and chain_of(document, "I", 0) != chain_of(document, "I", 1)
    assert [mention.entity for mention in document.mentions if mention.text == "I"] == ["Marie_Curie", None]


def test_a_document_does_not_depend_on_its_batch(model):
    def decisions(document):
        quotes = [replace(quote, score=None) for quote in document.quotes]
        return [(m.span, m.chain, m.entity) for m in document.mentions], [c.members for c in document.chains], quotes

    texts = [CHAT, QUOTED, MAIL, QUOTED]
    assert list(map(decisions, model(texts))) == [decisions(model(text)) for text in texts]


def test_a_novels_people_and_things_stay_apart(model, data):
    novel = next(iter(read(data / "litbank" / "dev.jsonl.gz")))
    document = model(novel.text[:4000])
    assert max(map(len, document.clusters())) < len(document.mentions) / 3


def test_a_doubtful_pronoun_has_the_lower_chain_score(model):
    sure, doubtful = (
        next(mention.chain_score for mention in model(text).mentions if mention.text == "He")
        for text in ("Tomas Reyes is a pilot. He lives here.", "Tomas, Pablo and Erik are pilots. He lives here.")
    )
    assert 0 < doubtful < sure < 1


def test_a_subject_line_calls_nobody_and_a_disclaimer_addresses_nobody(model):
    disclaimer = "If you are not the named addressee, delete it."
    document = model(f"From: Ingrid Solberg\nTo: Tomas Reyes\nSubject: Oars\n\nWill you come?\n\n{disclaimer}")
    assert chain_of(document, "you") == chain_of(document, "Tomas Reyes")
    assert [m.text for m in document.mentions if m.chain == chain_of(document, "you", 1)] == ["you"]


@pytest.mark.parametrize(
    ("text", "pronoun", "is_the_subject"),
    [
        ("Olav thanked him.", "him", False),
        ("Ingrid told her about it.", "her", False),
        ("Ingrid sold her boat.", "her", True),
        ("Olav took the boat with him.", "him", True),
    ],
)
def test_an_object_is_not_its_verbs_subject(model, text, pronoun, is_the_subject):
    document = model(text)
    assert (chain_of(document, pronoun) == chain_of(document, text.split()[0])) == is_the_subject


def test_untagged_turns_alternate(linker):
    turns = [
        '"Is the ferry late?" asked Ingrid.',
        '"It always is," said Tomas.',
        '"Then I shall walk."',
        '"I shall not."',
    ]
    document = linker("\n\n".join(turns))
    assert [quote.speaker for quote in document.quotes] == [
        chain_of(document, "Ingrid"),
        chain_of(document, "Tomas"),
    ] * 2


def test_a_narrator_gets_the_name_that_is_called_out(model):
    document = model('I found Solberg on the quay.\n\n"You are late, Reyes," she said.\n\n"The ferry was," I answered.')
    assert chain_of(document, "I") == chain_of(document, "You") == chain_of(document, "Reyes")


def test_the_forms_of_a_name_are_one_chain_and_a_firms_we_is_the_firm(model):
    document = model(
        "Quayside Ropes Ltd: annual report\n\nQuayside Ropes had a good year. We doubled our sales, "
        "and hired Olav Brekke. Mr Brekke runs the yard."
    )
    assert chain_of(document, "Quayside Ropes Ltd") == chain_of(document, "Quayside Ropes") == chain_of(document, "We")
    assert chain_of(document, "Olav Brekke") == chain_of(document, "Mr Brekke")
