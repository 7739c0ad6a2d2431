import pytest

from joint import Chain, Document, Mention
from joint.inference.pairs import add_pairs


def with_pairs(text, *marked):
    """Each of `marked` is a mention's words and its chain, in text order."""
    mentions, start = [], 0
    for words, chain in marked:
        start = text.index(words, start)
        kind = "pronoun" if words.lower() in ("they", "them", "i") else "name" if words.istitle() else "nominal"
        mentions.append(Mention(start, start + len(words), type="person", kind=kind, chain=chain))
    document = Document(text, mentions=mentions, chains=[Chain(id) for id in {chain for _, chain in marked}])
    add_pairs(document)
    return document


@pytest.mark.parametrize("ending", ["They both", "They were both", "They have both"])
def test_they_both_are_the_last_two_people(ending):
    marked = ("Una", 0), ("Ida", 1), ("I", 2), ("Olav", 3), ("They", 4)
    document = with_pairs(f"Una is away. Ida rang, and I saw Olav. {ending} left.", *marked)
    assert document.chains[4].members == [1, 3]
    assert document.resolved_text().endswith(f"Ida and Olav{ending[4:]} left.")


def test_they_both_are_whoever_a_phrase_has_said():
    marked = ("Ida", 0), ("Olav", 1), ("twins", 2), ("They", 2)
    assert with_pairs("Ida and Olav have twins. They both row.", *marked).chains[2].members == []
