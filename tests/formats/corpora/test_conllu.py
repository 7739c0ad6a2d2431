"""CoNLL-U that comes in goes out again with only its entities changed, and the CRAC scorer takes it."""

import json
import re
from dataclasses import replace

import pytest
import udapi

import joint
from joint import Mention
from joint.formats.corpora import gum
from scripts.evaluation import crac_score

FRENCH = """\
# sent_id = fr-1
# newdoc id = fr
# global.Entity = eid-etype-head-other
1 Elle elle PRON _ _ 2 nsubj _ Entity=(e1-person-1)
2 parle parler VERB _ _ 0 root _ Gloss=speaks
3-4 du _ _ _ _ _ _ _ _
3 de de ADP _ _ 5 case _ _
4 le le DET _ _ 5 det _ Entity=(e2-person-3
4.1 il il PRON _ _ _ _ 5:nmod Bridge=e1<e2|Entity=(e1-person-1)
5 président président NOUN _ _ 2 obl _ Entity=e2)
6-7 aux _ _ _ _ _ _ _ _
6 à à ADP _ _ 8 case _ _
7 les les DET _ _ 8 det _ _
8 10~000 10~000 NUM _ _ 2 obl _ SpaceAfter=No
9 . . PUNCT _ _ 2 punct _ _

# sent_id = es-1
1-3 Dámelo _ _ _ _ _ _ _ _
1 Da dar VERB _ _ 0 root _ _
2 me yo PRON _ _ 1 iobj _ Entity=(e1-person-1)
3 lo él PRON _ _ 1 obj _ _

"""
FRENCH = "\n".join(
    line if line[:1] == "#" else line.replace(" ", "\t").replace("~", " ") for line in FRENCH.split("\n")
)


@pytest.fixture
def french(tmp_path):
    (tmp_path / "fr.conllu").write_text(FRENCH, encoding="utf-8")
    return tmp_path / "fr.conllu"


def but_for_entities(path):
    text = re.sub(r"# global.Entity.*\n", "", path.read_text("utf-8"))
    rows = [line.rpartition("\t") if "\t" in line else (line, "", "") for line in text.splitlines()]
    return [
        (row, [item for item in misc.split("|") if not re.match("Entity|Bridge|Split|_$", item)])
        for row, _, misc in rows
    ]


def test_a_multiword_token_keeps_its_own_letters(french):
    (document,) = joint.read(french)
    assert document.text == "Elle parle du président aux 10 000. Dámelo"
    assert [(m.text, document.text[slice(*m.head)]) for m in document.mentions] == [
        ("Elle", "Elle"),
        ("du président", "président"),
        ("me", "me"),
    ]


@pytest.mark.filterwarnings("ignore:Left out")
def test_an_unchanged_document_is_written_as_it_was(french, tmp_path):
    joint.write(joint.read(french), tmp_path / "out.conllu")
    assert (tmp_path / "out.conllu").read_text("utf-8") == FRENCH


def test_new_mentions_go_into_the_old_lines(french, tmp_path):
    (document,) = joint.read(french)
    mentions = [Mention(11, 23, type="person", chain=0, head=(14, 23)), Mention(28, 34, type="number", chain=0)]
    joint.write(replace(document, mentions=mentions, layers=document.layers | {"links"}), tmp_path / "out.conllu")
    assert but_for_entities(tmp_path / "out.conllu") == but_for_entities(french)
    (entity,) = udapi.Document(str(tmp_path / "out.conllu")).coref_entities
    assert [([word.form for word in m.words], m.head.form) for m in entity.mentions] == [
        (["le", "il", "président"], "président"),
        (["10 000"], "10 000"),
    ]
    assert set(re.findall(r"e1-(\w+)", (tmp_path / "out.conllu").read_text("utf-8"))) == {"person"}
    assert [(m.span, m.type) for m in next(joint.read(tmp_path / "out.conllu")).mentions] == [
        (m.span, m.type) for m in mentions
    ]


@pytest.mark.filterwarnings("ignore:Left out")
@pytest.mark.parametrize("change", [{"mentions": [Mention(0, 2)]}, {"text": "X" * 42, "mentions": []}])
def test_lines_that_no_longer_fit_are_not_used(french, tmp_path, change):
    changed = replace(next(joint.read(french)), **change)
    joint.write(changed, tmp_path / "out.conllu")
    (back,) = joint.read(tmp_path / "out.conllu")
    assert (back.text, [m.span for m in back.mentions]) == (changed.text, [m.span for m in changed.mentions])


def test_the_crac_scorer_takes_a_prediction_beside_its_gold(data, tmp_path, joint, caplog):
    gold, predicted, scorer = tmp_path / "gold.conllu", tmp_path / "out.conllu", data / "corefud-scorer"
    crac_score.write_gold(gum.split_files("dev")[2:4], gold)
    assert joint("predict", gold, "--kb", "sample", "-o", predicted)[0] == 0
    assert but_for_entities(predicted) == but_for_entities(gold)
    caplog.clear()
    by_head, exactly = (crac_score.score(scorer, gold, predicted, match)["CoNLL"] for match in ("head", "exact"))
    assert 0.5 < by_head < 0.95 and not [record for record in caplog.records if record.levelname != "INFO"]
    ours = json.loads(joint("evaluate", gold, "--predictions", predicted, "--json")[1])
    assert ours["conll_no_singletons_f1"] == pytest.approx(exactly)


@pytest.mark.filterwarnings("ignore:Left out")
def test_a_new_id_is_written_and_entity_ids_stay_unique(french, tmp_path):
    (document,) = joint.read(french)
    joint.write([document, replace(document, id="again")], tmp_path / "out.conllu")
    assert [back.id for back in joint.read(tmp_path / "out.conllu")] == ["fr", "again"]
    assert len(udapi.Document(str(tmp_path / "out.conllu")).coref_entities) == 4


def test_a_file_with_no_ids_is_scored_beside_its_prediction(tmp_path, joint):
    gold, predicted = tmp_path / "gold.conllu", tmp_path / "out.conllu"
    gold.write_text(FRENCH.replace("# newdoc id = fr\n", ""), encoding="utf-8")
    joint("predict", gold, "--mentions", "given", "--kb", "sample", "-o", predicted)
    assert "newdoc" not in predicted.read_text("utf-8")
    assert json.loads(joint("evaluate", gold, "--predictions", predicted, "--json")[1])["mention_f1"] == 1


@pytest.mark.parametrize(("head", "heads"), [(2, ["two", "three"]), (4, ["one", "four"])])
def test_the_head_of_a_discontinuous_mention_counts_through_its_parts(tmp_path, head, heads):
    brackets = [f"(e1[1/2]-thing-{head}", "e1[1/2])", "", f"(e1[2/2]-thing-{head}", "e1[2/2])"]
    words = zip(["one", "two", "and", "three", "four"], [0, 1, 1, 1, 4], brackets, strict=True)
    rows = [
        f"{at}\t{form}\t_\tNOUN\t_\t_\t{parent}\t_\t_\t{bracket and 'Entity='}{bracket or '_'}"
        for at, (form, parent, bracket) in enumerate(words, 1)
    ]
    (tmp_path / "a.conllu").write_text("# global.Entity = eid-etype-head-other\n" + "\n".join(rows) + "\n\n")
    [document] = joint.read(tmp_path / "a.conllu")
    assert [document.text[slice(*mention.head)] for mention in document.mentions] == heads
    assert udapi.Document(str(tmp_path / "a.conllu")).coref_mentions[0].head.form in heads
