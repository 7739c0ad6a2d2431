from random import Random

import pytest

from joint import Candidate, Chain, Document, JointError, Mention, evaluate
from joint.review.checked import only_checked
from joint.review.editing import Editor, LinksDiffer

TEXT = "Ida met Omar. She thanked him. Berg left."


def linked():
    """The model has missed that Berg is Ida."""
    spans = {(0, 3): 0, (8, 12): 1, (14, 17): 0, (26, 29): 1, (31, 35): 2}
    chains = [Chain(0, "1", 0.6, candidates=[Candidate("2", 0.3)]), Chain(1, "3", 0.9), Chain(2, None, 0.8)]
    return Document(TEXT, "a", [Mention(*span, chain=n, entity=chains[n].entity) for span, n in spans.items()], chains)


def edited(edit):
    editor = Editor(linked())
    edit(editor, {mention.text: mention for mention in editor.document.mentions})
    return editor.finish()


def test_a_chosen_link_holds_for_the_chain_and_the_old_one_is_a_runner_up():
    document = edited(lambda editor, m: editor.confirm(m["She"], Candidate("2", 0.3)))
    assert [(m.text, m.entity, m.score) for m in document.mentions if m.confirmed] == [("Ida", "2", 1), ("She", "2", 1)]
    assert [candidate.entity for candidate in document.chains[0].candidates] == ["1"]


def test_a_merger_keeps_the_link_whichever_way_it_goes():
    for source, target in (("Berg", "Ida"), ("Ida", "Berg")):
        editor = Editor(linked())
        named = {mention.text: mention for mention in editor.document.mentions}
        editor.merge(named[source], named[target])
        clusters = editor.finish().clusters()
        assert [(m.text, m.entity) for m in clusters[0]] == [("Ida", "1"), ("She", "1"), ("Berg", "1")]


@pytest.mark.parametrize("link", [None, Candidate("2", 1)])
def test_a_lone_mention_that_moves_takes_the_link_that_it_meets_and_a_merger_asks(link):
    moved = edited(lambda editor, m: (editor.confirm(m["Berg"], link), editor.move([m["Berg"]], m["Ida"])))
    assert [(m.entity, m.confirmed) for m in moved.clusters()[0]] == [("1", False)] * 3
    with pytest.raises(LinksDiffer):
        edited(lambda editor, m: (editor.confirm(m["Berg"], link), editor.merge(m["Berg"], m["Ida"])))
    kept = edited(lambda editor, m: (editor.confirm(m["Berg"], link), editor.merge(m["Berg"], m["Ida"], m["Berg"])))
    assert [m.entity for m in kept.clusters()[0]] == [link and link.entity] * 3


def test_only_what_was_checked_is_scored():
    gold = edited(lambda editor, m: editor.confirm(m["Ida"], Candidate("2", 0.3)))
    assert evaluate([gold], [linked()])["link_f1"] == 0  # Omar's link is the same in both, and is not counted
    other = edited(lambda editor, m: [editor.confirm(m[name], Candidate("2", 1)) for name in ("Ida", "Omar")])
    assert evaluate([gold], [other])["link_f1"] == 1


def test_a_removed_mention_counts_against_whoever_finds_it():
    gold = edited(lambda editor, m: (editor.confirm(m["Ida"], Candidate("1", 1)), editor.remove([m["Omar"]])))
    scores = evaluate([gold], [linked()])
    assert (scores["link_precision"], scores["link_recall"]) == pytest.approx((2 / 3, 1))


def test_a_placed_mention_has_a_checked_chain_but_no_checked_link():
    gold = only_checked(edited(lambda editor, m: editor.split([m["She"]])))
    assert [[m.text for m in cluster] for cluster in gold.clusters()] == [["Ida"], ["She"]]
    assert "link_f1" not in evaluate([gold], [linked()])


def test_a_review_in_which_nothing_was_checked_is_no_gold():
    with pytest.raises(JointError, match="nothing in the gold has been checked"):
        evaluate([edited(lambda editor, m: None)], [linked()])


@pytest.mark.parametrize("seed", range(20))
def test_any_corrections_leave_a_document_that_agrees_with_itself(seed):
    random, document = Random(seed), linked()
    for _ in range(12):
        editor = Editor(document)
        action = (
            random.choice(["confirm", "unconfirm", "move", "merge", "split", "add", "remove"])
            if document.mentions
            else "add"
        )
        some = random.choices(document.mentions or [None], k=2)
        arguments = {
            "confirm": (some[0], random.choice([None, Candidate("2", 1)])),
            "unconfirm": (some[0],),
            "move": (some[:1], some[1]),
            "merge": some,
            "add": (sorted(random.sample(range(len(TEXT)), 2)),),
        }
        try:
            getattr(editor, action)(*arguments.get(action, [some[:1]]))
        except JointError:
            continue
        document = Document.from_dict(editor.finish().to_dict())
        chains = {chain.id: chain for chain in document.chains}
        assert chains.keys() == {mention.chain for mention in document.mentions}
        assert all(mention.entity == chains[mention.chain].entity for mention in document.mentions)
        assert not {mention.span for mention in document.mentions} & set(document.rejected_spans)
        assert all(len({m.confirmed for m in cluster}) == 1 for cluster in document.clusters())
