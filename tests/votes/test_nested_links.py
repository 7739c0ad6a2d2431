import pytest

from joint import Mention
from joint.votes.nested_links import repeated_links

WHOLE = Mention(0, 19, chain=0, entity="Columbia_University", score=0.9)


@pytest.mark.parametrize(
    ("span", "entity", "score", "is_echo"),
    [
        ((0, 8), "Columbia_University", 0.4, True),
        ((9, 19), "Columbia_University", 0.4, True),
        ((0, 8), "Columbia_University", 0.95, False),
        ((0, 8), "Columbia", 0.4, False),
        ((25, 33), "Columbia_University", 0.4, False),
    ],
)
def test_only_a_less_sure_part_with_the_same_link_is_an_echo(span, entity, score, is_echo):
    other = Mention(*span, chain=1, entity=entity, score=score)
    assert repeated_links([other, WHOLE]) == ([0] if is_echo else [])


def test_a_part_that_is_mentioned_again_keeps_its_link():
    chain = [Mention(*span, chain=1, entity="Columbia_University", score=0.4) for span in ((0, 8), (25, 33))]
    assert not repeated_links([WHOLE, *chain])


def test_a_repeated_link_is_nil_and_lists_the_entity(linker, monkeypatch):
    monkeypatch.setattr("joint.inference.decoding.repeated_links", lambda mentions: [0])
    document = linker("Marie Curie left.")
    [chain] = document.chains
    assert document.mentions[0].entity is chain.entity is None
    assert 0 <= chain.score <= 1 - chain.candidates[0].score + 1e-3 and chain.candidates[0].name == "Marie Curie"
