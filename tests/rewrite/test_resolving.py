import json

import pytest

from joint import Chain, Document, JointError, Mention
from joint.rewrite.naming import Namer, label_chains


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


def scored(marked, *chain_scores):
    document = annotated(marked)
    for mention, score in zip(document.mentions, chain_scores, strict=True):
        mention.chain_score = score
    return document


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
        (
            "[Northern Chile] is dry. [Chile] sells [its] copper.",
            "Northern Chile is dry. Chile sells Chile's copper.",
        ),
        ("Use `[Acme Sync`]; [it] is free.", "Use `Acme Sync`; Acme Sync is free."),
        ("[A dog] barked. [It] left.", "A dog barked. The dog left."),
        ("One left. [Another pilot] stayed. [He] won.", "One left. Another pilot stayed. The other pilot won."),
        ("[Few pilots] said [they] knew.", "Few pilots said they knew."),
        ("I got [an iPad]. [It] broke.", "I got an iPad. The iPad broke."),
        ("[eBay] grew. [It] hired.", "eBay grew. eBay hired."),
        ("[He] said [he] would.", "He said he would."),
    ],
)
def test_resolved_text(marked, resolved):
    assert annotated(marked).resolved_text() == resolved


def test_a_chain_with_no_name_in_the_text_takes_its_entitys():
    assert annotated("[the planet] and {[its] orbit}", "Mercury (planet)").resolved_text().endswith("Mercury's orbit")


@pytest.mark.parametrize(
    ("marked", "label"),
    [
        ("[a pump that, uh, doesn't start]", "the pump"),
        ("[Berg] and [Ida\n> Berg's]", "Ida Berg"),
        ("[Jean-\nPaul van der Ber-\ngen], who", "Jean-Paul van der Bergen"),
        ("[Mrs Berg] and [Ida Berg]", "Ida Berg"),
        ("[Conan O'Brien]", "Conan O'Brien"),
        ("[AT&T]", "AT&T"),
        ("[northern Italy]", "northern Italy"),
        ("[the Bank of Norway, which lent it]", "the Bank of Norway"),
        ("[Peru, Chile and Bolivia]", "Peru, Chile and Bolivia"),
        ("[the mayor of Oslo]", "the mayor of Oslo"),
        ("[{her} two pilots]", None),
        ("[Ann and I]", None),
        ("[no pilot]", None),
        ("[everyone here]", None),
        ("[what I said]", None),
    ],
)
def test_a_label_is_a_clean_name_or_description(marked, label):
    found = Namer(annotated(marked)).label(0)
    assert (found and found.text) == label


@pytest.mark.parametrize(
    ("name", "label"),
    [
        ("the former champion Ida Berg", "Ida Berg"),
        ("van Gogh", "van Gogh"),
        ("the Queen", "the Queen"),
        ("the late Prime Minister", "the late Prime Minister"),
        ("the late President Okoro", "President Okoro"),
    ],
)
def test_a_persons_label_has_no_description(name, label):
    document = Document(name, mentions=[Mention(0, len(name), type="person", chain=0)], chains=[Chain(0)])
    label_chains(document)
    assert document.chains[0].label == label


@pytest.mark.parametrize(
    ("text", "head", "kind", "label"),
    [
        ("Lena Fisch-\ner", "Lena", "name", "Lena Fischer"),
        ("Stock-\r\n> holm", "Stock-\r\n> holm", "name", "Stockholm"),
        ("Peru and Chile", "and", None, "Peru and Chile"),  # CoNLL-U keeps the head, and not the kind
        ("Ida, Ravi and Lena", ",", None, "Ida, Ravi and Lena"),
    ],
)
def test_a_label_is_not_cut_at_its_head(text, head, kind, label):
    start = text.index(head)
    mention = Mention(0, len(text), chain=0, kind=kind, head=(start, start + len(head)))
    assert Namer(Document(text, mentions=[mention])).label(0).text == label


def test_a_verb_after_an_auxiliary_keeps_its_form():
    document = annotated("[Ann]: Why wouldn't [I] do it? Will [I] have time? [I] do.")
    assert document.resolved_text(pronouns="he,I") == "Ann: Why wouldn't Ann do it? Will Ann have time? Ann does."


def test_an_owner_is_named_or_the_pronoun_stays():
    text = "Ann paid her pilots. They left."
    mentions = [Mention(0, 3, chain=0), Mention(9, 12, chain=0), Mention(9, 19, chain=1), Mention(21, 25, chain=1)]
    assert Document(text, mentions=mentions).resolved_text().endswith(". Ann's pilots left.")
    assert Document(text, mentions=mentions[1:]).resolved_text() == text


def test_only_sure_pronouns_are_replaced_and_only_by_sure_names():
    document = scored("[Beth Lee] and [Ann] ran. [She] won and [she] left.", 0.3, 0.9, 0.95, 0.6)
    assert document.resolved_text().endswith("Ann won and she left.")
    assert document.resolved_text(confidence=0.5).endswith("Ann won and Ann left.")
    assert document.resolved_text(confidence=0.92) == document.text


def test_an_unsure_mention_cuts_the_later_pronouns_off_until_the_name_comes_again():
    document = scored("[Ann Lee] ran. [A pilot] fell; [she] wept. [Mrs Lee] saw [she] won.", 0.9, 0.4, 0.9, 0.8, 0.9)
    assert document.resolved_text() == "Ann Lee ran. A pilot fell; she wept. Mrs Lee saw Ann Lee won."


def test_only_the_first_pronouns_look_ahead_to_a_name():
    document = scored("As [she] ran, [Ann] fell. [A pilot] said [she] saw [Ann].", 0.9, 0.9, 0.4, 0.9, 0.9)
    assert document.resolved_text() == "As Ann ran, Ann fell. A pilot said she saw Ann."


def test_the_pronouns_can_be_chosen():
    document = annotated("[Ann]: [I]'m sure [I] have [my] key. [She] did.")
    assert document.resolved_text(pronouns=["I"]) == "Ann: Ann is sure Ann has Ann's key. She did."
    assert document.resolved_text(linked_only=True) == document.text
    with pytest.raises(JointError, match="unknown pronoun 'thou'"):
        document.resolved_text(pronouns=["thou"])


def test_offsets_map_both_ways():
    resolved = annotated("[Ann Lee] sold [her] boat.").resolved()
    assert resolved.text[slice(*resolved.to_new((17, 21)))] == "boat"
    assert resolved.to_old((13, 22)) == (13, 16)
    for bad in ((0, 99), (9, 2), 3):
        with pytest.raises(JointError, match="span"):
            resolved.to_old(bad)


def test_the_command(joint, tmp_path, write_lines):
    linked = write_lines("linked.jsonl", [annotated("[Ann] left. [She] ran.").to_dict() | {"page": 3}] * 2)
    assert joint("convert", linked, "--to", "resolved")[1] == "Ann left. Ann ran.\n\nAnn left. Ann ran.\n"
    assert joint("convert", linked, "--to", "resolved", "--pronouns", "he,it")[1].startswith("Ann left. She ran.")
    assert joint("convert", linked, "--to", "resolved", "-o", tmp_path / "out.jsonl")[0] == 0
    record = json.loads((tmp_path / "out.jsonl").read_text().splitlines()[0])
    assert record["changes"] == [{"old": [10, 13], "new": [10, 13]}] and record["page"] == 3
    assert "Ann ran" in joint("convert", linked, "--to", "resolved", "--pronouns", "she", "--pronouns", "it")[1]
    assert "--confidence goes with --to resolved" in joint("convert", linked, "--confidence", "0.5")[2]
    assert "from 0 to 1" in joint("predict", linked, "--to", "resolved", "--confidence", "70")[2]
