from random import Random

import pytest

from joint import Document, JointError, Mention, Quote, write
from joint.document import Layer
from joint.text.quotations import find_quotations
from scripts.data.labelled import long_texts, names, retellings, written
from scripts.data.labelled.__main__ import written_texts
from scripts.data.made_text.referents import Names

NAMES = Names({"he": ["Olav"], "she": ["Una"]}, ["Holm"])
STORY = """[Ida|i] took [[her|i] oars|o] to [Tom Vik|t]. [He|t] thanked [her|i].

"Can [you|t] row?" said [Ida|i].

"[I|t] can."

"Then row, [Tom|t]."

"Where to?"

"Home," [she|i] said."""


@pytest.fixture
def story():
    text = written.Written.parse("story", STORY)
    document, numbers = text.as_given(), {"i": 0, "t": 1, "o": 2}
    for mention in document.mentions:
        mention.chain = numbers[text.marks[mention.span]]
        mention.type = "person" if mention.chain < 2 else "object"
        mention.kind = "name" if mention.text[:3] in ("Ida", "Tom") else "pronoun" if mention.chain < 2 else "nominal"
    quotes = [Quote(*span, turn % 2) for turn, span in enumerate(find_quotations(document.text))]
    return Document(document.text, mentions=document.mentions, quotes=quotes, layers={Layer.CHAINS, Layer.QUOTES})


def chain(document, number):
    return [m.text for m in sorted(document.mentions, key=lambda mention: mention.start) if m.chain == number]


def test_a_renamed_story_keeps_its_chains(story):
    renamed = retellings.renamed(story, NAMES, Random(0))
    assert chain(renamed, 0) == ["Una", "her", "her", "Una", "she"]
    assert chain(renamed, 1) == ["Olav Holm", "He", "you", "I", "Olav"]


def test_a_story_in_the_first_person(story):
    retold = retellings.in_first_person(story)
    assert retold.text.startswith('I took my oars to Tom Vik. He thanked me.\n\n"Can you row?" said I.')
    assert chain(retold, 0) == ["I", "my", "me", "I", "I"] and chain(retold, 2) == ["my oars"]


def test_a_scene_as_a_transcript(story):
    [transcript] = retellings.as_transcripts(story, Random(0))
    assert transcript.text.replace(" Vik", "").splitlines()[::2] == [
        "Ida: Can you row?",
        "Ida: Then row, Tom.",
        "Ida: Home.",
    ]
    assert [words.split()[0] for words in chain(transcript, 1)] == ["you", "Tom", "I", "Tom", "Tom"]


@pytest.mark.parametrize(("language", "least"), [("en", 1800), ("fr", 600)])
def test_every_written_text_has_its_marks_closed(language, least):
    texts = list(written.texts(language))
    assert len(texts) > least and not [text.id for text in texts if set(text.text) & set("[|]")]


def test_the_teacher_adds_spans_and_the_marks_decide_the_chains(linker):
    for document, text in zip(written_texts(linker, 5), written.texts(), strict=False):
        chained = [cluster for cluster in document.clusters() if len(cluster) > 1]
        ids = list(text.marks.values())
        assert sorted(map(len, chained)) == sorted(ids.count(id) for id in set(ids) if ids.count(id) > 1)
        assert len(document.mentions) > len(ids) and all(mention.type for mention in document.mentions)


def test_the_labels_of_the_long_texts_fall_on_words_and_quotations(data):
    pieces = list(long_texts.pieces(str(data / "long-texts.jsonl.gz")))
    assert len(pieces) == 74
    for piece in pieces[::9]:
        assert {start for own in piece.quotations for start in own} <= dict(find_quotations(piece.text)).keys()
        assert not any(piece.text[head].isspace() for own in piece.people for head in own)


def test_another_copy_of_a_long_text_is_refused(tmp_path):
    write([Document("It is another edition.", "HardTimes")], tmp_path / "texts.jsonl")
    with pytest.raises(JointError, match="HardTimes is not the text that was labelled"):
        list(long_texts.pieces(str(tmp_path / "texts.jsonl")))


def test_a_bare_name_gives_its_type_and_head_to_the_phrase_that_it_names():
    text = "La firme Valor et le maire de Nantes ont reçu Léa Roux à l'aéroport Mermoz."

    def at(words, head=None, **labels):
        start, head_start = text.index(words), text.index(head or words)
        return Mention(start, start + len(words), head=head and (head_start, head_start + len(head)), **labels)

    marked = {"Valor": "organization", "Nantes": "place", "Léa Roux": "person", "Mermoz": "person"}
    gold = Document(text, mentions=[at(name, type=type) for name, type in marked.items()], language="fr")
    found = [
        at("La firme Valor", "firme", type="object", kind="nominal"),
        at("le maire de Nantes", "maire", type="person", kind="name"),
        at("Nantes", "Nantes", type="person", kind="name"),
        at("l'aéroport Mermoz", "aéroport", type="place", kind="nominal"),
    ]
    carried = names.over(gold, Document(text, mentions=found))
    assert {m.text: (m.type, m.kind, m.head and text[slice(*m.head)]) for m in carried.mentions} == {
        "La firme Valor": ("organization", "name", "Valor"),
        "le maire de Nantes": (None, "nominal", None),
        "Nantes": ("place", "name", "Nantes"),
        "Léa Roux": ("person", "name", "Roux"),
        "l'aéroport Mermoz": (None, "nominal", None),
        "Mermoz": ("person", "name", "Mermoz"),
    }
    assert Layer.PARTIAL in carried.layers
