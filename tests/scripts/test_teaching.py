import pytest

from joint import Document, Mention
from scripts.data.hard_pronouns import is_hard
from scripts.data.teach import head_in_name


@pytest.mark.parametrize(
    ("text", "role", "head"),
    [
        ("singer Ida Berg", "singer", "Ida"),
        ("singer Émile Roy", "singer", "Émile"),
        ("the singer-songwriter Ida Berg, who left", "singer", "Ida"),
        ("his sister Ida", "sister", "Ida"),
        ("the sister of Ida Berg", "sister", "sister"),
        ("a singer Ida likes", "singer", "singer"),
    ],
)
def test_a_role_before_a_name_is_not_the_head(text, role, head):
    document = Document(f"To {text}.", mentions=[Mention(3, 3 + len(text), type="person", kind="nominal")])
    [mention], start = document.mentions, document.text.index(role)
    mention.head = start, start + len(role)
    head_in_name(mention)
    assert (document.text[slice(*mention.head)], mention.kind) == (head, "nominal" if head == role else "name")


@pytest.mark.parametrize(("chains", "expected"), [([0, 1, 1], True), ([0, 0, 0], False), ([0, 1, 2], False)])
def test_a_pronoun_is_hard_if_it_has_a_rival(chains, expected):
    spans, kinds = [(0, 3), (8, 11), (13, 16)], ["name", "name", "pronoun"]
    mentions = [
        Mention(*span, type="person", kind=kind, chain=chain)
        for span, kind, chain in zip(spans, kinds, chains, strict=True)
    ]
    assert is_hard(Document("Ida met Eva. She left.", mentions=mentions)) == expected
