import pytest

from joint import Chain, Document, Mention


def annotated(marked, name=None):
    """`[…]` marks a mention of the chain, and `{…}` any other."""
    text, opened, mentions = "", [], []
    for character in marked:
        if character in "[{":
            opened.append(len(text))
        elif character in "]}":
            mentions.append(Mention(opened.pop(), len(text), chain=0 if character == "]" else None))
        else:
            text += character
    return Document(text, mentions=mentions, chains=[Chain(0, name=name)])


@pytest.mark.parametrize(
    ("marked", "resolved"),
    [
        ("[Curie] left. [Marie Curie] ran. [She] won.", "Curie left. Marie Curie ran. Marie Curie won."),
        ("[Ann] lent {[her] pen}; ask [her]. It is [hers].", "Ann lent Ann's pen; ask Ann. It is Ann's."),
        (
            "[The Beatles] sold {[their] songs}. [They]'re rich.",
            "The Beatles sold the Beatles' songs. The Beatles are rich.",
        ),
        ("[Paris's] mayor loves {[its] parks}.", "Paris's mayor loves Paris's parks."),
        (
            "[Ann Lee, who likes [her] job,] said [I] hurt [herself]; [she] did.",
            "Ann Lee, who likes her job, said I hurt herself; Ann Lee did.",
        ),
        ("[Ann] sold [her] book, so I let [her] go.", "Ann sold Ann's book, so I let Ann go."),
        ("[A dog] barked. [It] left.", "A dog barked. The dog left."),
        ("[He] said [he] would.", "He said he would."),
    ],
)
def test_resolved_text(marked, resolved):
    assert annotated(marked).resolved_text() == resolved


def test_a_chain_with_no_name_in_the_text_takes_its_entitys():
    assert annotated("[the planet] and {[its] orbit}", "Mercury (planet)").resolved_text().endswith("Mercury's orbit")
