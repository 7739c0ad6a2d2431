"""What a person has checked outlasts a new prediction."""

import json

import pytest

import joint as library
from joint import Candidate, Document, KnowledgeBase, Linker, Mention
from joint.review.editing import Editor

STAFF = [{"id": "1", "name": "Ida Berg"}, {"id": "2", "name": "Omar Haddad"}, {"id": "3", "name": "Wei Chen"}]
TEXT = "Sparrow rang today. She said that Omar Haddad had sent his report."


@pytest.fixture(scope="module")
def staff(tmp_path_factory):
    return Linker.load(kb=KnowledgeBase.build(STAFF, tmp_path_factory.mktemp("staff")))


def marked(**changes):
    words = ("Sparrow", "She", "Omar Haddad", "his")
    spans = {word: (TEXT.index(word), TEXT.index(word) + len(word)) for word in words}
    return Document(TEXT, mentions=[Mention(*spans[word], **changes.get(word.split()[0], {})) for word in words])


def links(document):
    return {mention.text: mention.entity for mention in document.mentions}


def test_a_confirmed_link_stays_and_guides_its_chain(staff):
    assert links(staff(marked())) == {"Sparrow": None, "She": None, "Omar Haddad": "2", "his": "2"}
    linked = staff(marked(Sparrow={"entity": "1", "confirmed": True}))
    assert links(linked) == {"Sparrow": "1", "She": "1", "Omar Haddad": "2", "his": "2"}
    assert [m.confirmed for m in linked.mentions] == [True, False, False, False]
    assert linked.mentions[1].name == "Ida Berg" and links(staff(linked)) == links(linked)


@pytest.mark.parametrize("strategy", ["joint", "independent", "vote"])
@pytest.mark.parametrize("entity", [None, "3", "no longer in the KB"])
def test_it_stays_against_the_model_in_every_strategy(staff, strategy, entity):
    linked = staff(marked(Omar={"entity": entity, "confirmed": True}), strategy=strategy)
    assert links(linked)["Omar Haddad"] == entity


def test_placed_mentions_stay_together_or_apart(staff):
    placed = {"placed": True, "chain": 7}
    linked = staff(marked(Sparrow=placed, his=placed, Omar={"placed": True, "chain": 8}))
    chains = {mention.text: mention.chain for mention in linked.mentions}
    assert chains["Sparrow"] == chains["his"] != chains["Omar Haddad"]


def test_finding_mentions_anew_keeps_the_checked_and_the_rejected(joint, staff, write_lines):
    record = {
        "text": TEXT,
        "mentions": [{"start": 0, "end": 7, "entity": "1", "confirmed": True}],
        "rejected_spans": [[34, 45]],
        "layers": ["reviewed"],
    }
    file = write_lines("a.jsonl", [record])
    output = joint("predict", file, "--kb", staff.kb.folder, "--mentions", "find")[1]
    found = links(library.Document.from_dict(json.loads(output)))
    assert found["Sparrow"] == found["She"] == "1" and "Omar Haddad" not in found and "his report" in found


def test_an_id_that_now_has_another_name_gets_a_warning(staff):
    with pytest.warns(UserWarning, match="'1' was 'Ada Holm' when it was confirmed, and is 'Ida Berg'"):
        staff(marked(Sparrow={"entity": "1", "name": "Ada Holm", "confirmed": True}))


def corrected(document, action, text):
    editor = Editor(document)
    action(editor, [mention for mention in document.mentions if mention.text == text][-1])
    return Document.from_dict(editor.finish().to_dict())


@pytest.mark.parametrize("strategy", ["joint", "independent", "vote"])
@pytest.mark.parametrize(
    ("text", "split"),
    [
        ("Jonas Quist, the porter, had gone home. Wei Chen said that he would wait.", "he"),
        ("Wei Chen signed. Later, Wei Chen rang, and he was cross.", "Wei Chen"),
    ],
)
def test_what_was_split_off_does_not_get_the_link_back(staff, strategy, text, split):
    review = corrected(staff(text), lambda editor, mention: editor.split([mention]), split)
    for _ in range(2):
        review = staff(review, strategy=strategy)
        kept, apart = (mention for mention in review.mentions if mention.placed)
        assert (kept.entity, apart.entity) == ("3", None)
        assert "3" not in {mention.entity for mention in review.mentions if mention.chain == apart.chain}


def test_a_mention_that_was_only_added_is_set_apart_from_nothing(staff):
    editor = Editor(staff("Wei Chen signed. Later, Wei Chen rang.", mentions=[(0, 8)]))
    editor.confirm(editor.mention(0), Candidate("3", 1))
    editor.add((24, 32))
    linked = staff(Document.from_dict(editor.finish().to_dict()))
    assert [(mention.entity, mention.added) for mention in linked.mentions] == [("3", False), ("3", True)]


def test_a_link_that_is_supplied_and_not_confirmed_gets_a_message(joint, staff, write_lines):
    file = write_lines("a.jsonl", [{"text": TEXT, "mentions": [{"start": 0, "end": 7, "entity": "1"}]}])
    assert '"confirmed": true' in joint("predict", file, "--kb", staff.kb.folder)[2]
