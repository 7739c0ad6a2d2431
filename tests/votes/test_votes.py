import pytest

from joint import Document, Mention
from joint.votes.alignment import align
from joint.votes.refinement import refine
from joint.votes.voting import vote


def chain_of(entities, texts=None, scores=None):
    text, mentions = "", []
    for index, entity in enumerate(entities):
        words = texts[index] if texts else "x"
        score = scores[index] if scores else None
        mentions.append(
            Mention(len(text), len(text) + len(words), chain=0, entity=entity.strip("-") or None, score=score)
        )
        text += words + " "
    return Document(text, mentions=mentions)


def voted(document, *arguments):
    return "".join(mention.entity or "-" for mention in vote(document, *arguments).mentions)


@pytest.mark.parametrize(
    ("alone", "strategy", "expected"),
    [
        ("ABB", "vote", "BBB"),
        ("CBAAB", "vote", "BBAAB"),  # a tie: its own if that leads, else the earliest
        ("A--", "vote", "AAA"),
        ("--", "vote", "--"),
        ("AAABBB", "vote-position", "AAAAAA"),
        ("AAABBBB", "vote-position", "AAAAAAA"),  # 4.5 against 4
        ("CAABBB-", "vote-position", "AAABBBA"),  # the fourth of seven weighs 1, so it is 3 against 3
    ],
)
def test_votes(alone, strategy, expected):
    assert voted(chain_of(alone), strategy) == expected


def test_weights():
    assert voted(chain_of("AB", texts=["Gonzalez", "Juan Gonzalez"]), "vote-length") == "BB"
    assert voted(chain_of("AAB", scores=[0.4, 0.4, 0.9]), "vote-confidence") == "BBB"


def test_nil_can_vote():
    assert voted(chain_of("A--"), "vote", True) == "---"


def marked(text, *mentions):
    found = [Mention(text.index(words), text.index(words) + len(words), **fields) for words, fields in mentions]
    return Document(text, mentions=found)


@pytest.mark.parametrize(
    ("phrase", "linked", "matching", "is_matched"),
    [
        ("vendor Valery Ivankov", "Valery Ivankov", "head", True),
        ("vendor Valery Ivankov", "Valery Ivankov", "exact", False),
        ("the mayor of Paris", "Paris", "head", False),
        ("the Paris mayor", "Paris", "head", False),
        ("Paris's", "Paris", "head", True),
        ("York", "University of York", "head", False),
    ],
)
def test_matching(phrase, linked, matching, is_matched):
    text = max(phrase, linked, key=len)
    span = marked(text, (linked, {})).mentions[0].span
    assert bool(align([span], marked(text, (phrase, {})).mentions, matching)) == is_matched


def test_refine_extends_links_to_what_refers_back():
    text = "The firm Acme is a maker of anvils. We like its work, the company's style, and Oslo."
    words = ["The firm Acme", "a maker of anvils", "its", "the company's"]
    chains = marked(text, *((phrase, {"chain": 0}) for phrase in words), ("We", {"chain": 1}))
    refined = refine(marked(text, ("Acme", {"entity": "Q1"}), ("Oslo", {"entity": "Q2"})), chains, matching="head")
    assert [(m.text, m.entity) for m in refined.mentions] == [
        ("Acme", "Q1"),
        ("its", "Q1"),
        ("the company", "Q1"),
        ("Oslo", "Q2"),
    ]


def test_refine_links_a_speakers_i_but_not_their_we():
    text = 'Ann Lee said: "I think that we won."'
    chains = marked(text, *((phrase, {"chain": 0}) for phrase in ("Ann Lee", "I", "we")))
    assert [m.text for m in refine(marked(text, ("Ann Lee", {"entity": "Q1"})), chains).mentions] == ["Ann Lee", "I"]


def test_in_refine_only_forms_of_one_name_vote_together():
    text = "Ann Lee met Bo Day. A. Lee smiled and Dr Lee waved."
    names = {"Ann Lee": "Q1", "Bo Day": "Q2", "A. Lee": "Q1", "Dr Lee": "Q4"}
    links = marked(text + " Lee", *((name, {"entity": id}) for name, id in names.items()))
    links.mentions.append(Mention(len(text) + 1, len(text) + 4, "Lee", entity="Q3"))
    chains = Document(links.text, mentions=[Mention(*link.span, chain=0) for link in links.mentions])
    assert [m.entity for m in refine(links, chains).mentions] == ["Q1", "Q2", "Q1", "Q4", "Q1"]


def test_refine_from_python(linker):
    links = marked("Marie Curie was a physicist. She was born in 1867.", ("Marie Curie", {"entity": "Q7186"}))
    assert [(m.text, m.entity) for m in linker.refine(links).mentions] == [("Marie Curie", "Q7186"), ("She", "Q7186")]
