"""Linking to a user's table. The texts and the table are made up."""

import json
from copy import copy
from dataclasses import replace

import pytest

import joint
from joint import Document, JointError, KnowledgeBase, Linker, Mention
from joint.document import Layer

TABLE = """id,name,Type,description,aliases
1,Ingrid Halvorsen,Staff,Chief executive,ihalvorsen|ingrid@norvane.example
2,Tomas Okafor,Staff,Blade engineer,
3,Tomas Lindgren,Staff,Accountant,
4,St. Olaf's Shipyard,Customer,Builds service boats,
5,Norvane Beacon,Product,Software that tracks turbines,Beacon
6,Skylark 9,Product,Offshore turbine,
7,Skylark 12,Product,Offshore turbine,
8,Blade erosion,Fault,,leading edge wear
9,Gearbox oil leak,Fault,,
10,The Fjord Trust,Customer,A charity,
11,NWEA,Customer,,
12,Richard Aasen,Staff,Diver,
13,GRIP,Product,Scheme for reporting accidents,
14,KV4,Product,Gearbox,
15,Mona Vik,Staff,Welder in the hull workshop,
16,Mona Vik,Staff,Lawyer who drafts contracts and patents,
"""


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    folder = tmp_path_factory.mktemp("table")
    (folder / "table.csv").write_text(TABLE)
    return Linker.load(kb=KnowledgeBase.build(folder / "table.csv", folder / "kb"))


def anchors(document):
    return {document.text[slice(*m.anchor)]: m.entity for m in document.mentions if m.anchor}


@pytest.mark.parametrize(
    ("text", "name", "entity"),
    [
        ("Order 5512\nClient: ST. OLAF'S SHIPYARD\nDue: Friday", "ST. OLAF'S SHIPYARD", "4"),
        ("Invoice 77\nPAYER THE FJORD TRUST PAID", "THE FJORD TRUST", "10"),
        ("Write to ingrid@norvane.example before noon.", "ingrid@norvane.example", "1"),
        ("It was signed off by ihalvorsen yesterday.", "ihalvorsen", "1"),
        ("Thanks @ihalvorsen for the fix.", "ihalvorsen", "1"),
        ("Thanks\nTomas Okafor\nIngrid Halvorsen", "Ingrid Halvorsen", "1"),
        ("We asked Ingrid, and she agreed.", "Ingrid", "1"),
        ("The report is by Okafor.", "Okafor", "2"),
        ("Ask Ingrid Halvorson about it.", "Ingrid Halvorson", "1"),
        ("The crew found two gearbox oil leaks.", "gearbox oil leaks", "9"),
        ("We saw leading edge wear (LEW) in May. Since then LEW has spread.", "LEW", "8"),
        ("The Nordic Wind Energy Association (NWEA) paid. Then NWEA called.", "NWEA", "11"),
        ("The Skylark 12 is taller.", "Skylark 12", "7"),
        ("I called chief executive Dr. Halvorsen, who was away.", "Halvorsen", "1"),
        ("Dick Aasen has the keys.", "Dick Aasen", "12"),
        ("Write to richard.aasen@norvane.example today.", "richard.aasen@norvane.example", "12"),
        ("To: Raman, Priya; Aasen, Richard K.", "Aasen, Richard K.", "12"),
        ("Report it in GRIP by noon.", "GRIP", "13"),
        ("Our lawyer Mona Vik will read the contracts.", "Mona Vik", "16"),
    ],
)
def test_a_row_is_found_however_it_is_written(own, text, name, entity):
    assert anchors(own(text)).get(name) == entity


@pytest.mark.parametrize(
    "text",
    [
        "Astrid Okafor sells flowers.",
        "The Skylark 15 is only a rumour.",
        "Ingrid Raman rang. Later Ingrid wrote too.",
        "Cc: Raman, Ingrid; Okafor, Priya",
        "Sent by Richard Raman/Sales/ACME at noon.",
        "Please send the forms to Ingrid\nRaman before noon.",
        "Write to ingrid.raman@other.example today.",
        "The KVA was replaced.",
        "She lost her grip on the rope.",
        "Mona Vik rang.",
    ],
)
def test_a_near_name_is_no_row(own, text):
    assert not anchors(own(text))


@pytest.mark.parametrize("names", [("Petra", "Jonas"), ("Jonas", "Petra")])
def test_a_shared_surname_links_to_neither_row_in_either_order(own, names, tmp_path):
    rows = [{"id": name, "name": f"{name} Sandvik"} for name in names]
    linker = copy(own)
    linker.kb = KnowledgeBase.build([*rows, {"id": "other", "name": "Mona Aune"}], tmp_path)
    (chain,) = linker("Sandvik agreed.").chains
    assert chain.entity is None and {candidate.entity for candidate in chain.candidates} >= set(names)


def test_an_ambiguous_first_name_lists_its_rows_until_the_text_narrows_it(own):
    (chain,) = (chain for chain in own("Tomas called.").chains)
    assert {"2", "3"} <= {link.entity for link in chain.options()}
    assert chain.entity is None
    assert anchors(own("Tomas Lindgren sent the accounts. Later Tomas called."))["Tomas"] == "3"


def test_other_columns_come_back_and_choose_what_is_kept(own):
    text = "Ingrid Halvorsen showed the Skylark 9 to Priya Raman in Aberdeen."
    document = own(text, types=["product"])
    assert [(m.entity, m.attributes) for m in document.mentions] == [("6", {"Type": "Product"})]
    assert document.chains[0].found_by == [0] and Document.from_dict(document.to_dict()) == document
    assert [m.text for m in own(text, types=["Staff", "place"]).mentions] == ["Ingrid Halvorsen", "Aberdeen"]
    with pytest.raises(JointError, match="customer"):
        own(text, types=["client"])


def test_an_update_finds_a_column_in_any_letter_case(tmp_path):
    kb = KnowledgeBase.build([{"id": "1", "name": "Mona Aune", "Type": "Staff"}], tmp_path)
    kb.add([{"id": "1", "name": "Mona Aune", "type": "Contact"}])
    assert kb.store.entity(kb.store.row("1")).attributes == {"Type": "Contact"}


def test_a_given_mention_links_only_to_its_own_candidates(own):
    def links(*lists):
        mentions = [Mention(*span, candidates=ids) for span, ids in zip([(0, 5), (14, 19)], lists, strict=True)]
        return [mention.entity for mention in own(Document("Tomas called. Tomas left.", mentions=mentions)).mentions]

    assert links(["2"], None) == ["2", "2"]
    assert links(["2", "unknown"], [3]) == ["2", "3"]
    with pytest.warns(UserWarning, match="no id of the KB"):
        assert links([], ["unknown"]) == [None, None]
    with pytest.warns(UserWarning, match="document a: the `candidates` of 'Tomas' are not a list of ids"):
        own(Document.from_dict({"id": "a", "text": "Tomas", "mentions": [{"start": 0, "end": 5, "candidates": "2"}]}))


def test_a_kb_carries_what_is_worth_a_link(own, tmp_path):
    text = "Ingrid Halvorsen worries about blade erosion."
    assert own.kb.info()["link"] == "all" and KnowledgeBase.open("sample").info()["link"] == "names"
    assert (set(anchors(own(text)).values()), set(anchors(own(text, link="names")).values())) == ({"1", "8"}, {"1"})
    strict = KnowledgeBase.build(list(own.kb), tmp_path / "kb", link="names")
    strict.reindex()
    linker = Linker.load(kb=strict)
    assert list(anchors(linker(text)).values()) == ["1"]
    assert list(anchors(linker(text, mentions=[(31, 44)])).values()) == ["8"]


def test_the_command_line(own, tmp_path, capsys):
    (tmp_path / "a.txt").write_text("I met Dr. Halvorsen, who praised the Skylark 9.")
    predict = ["predict", str(tmp_path / "a.txt"), "--kb", str(own.kb.folder)]
    assert joint.cli.main([*predict, "--type", "staff", "--link", "names"]) == 0
    assert {mention["entity"] for mention in json.loads(capsys.readouterr().out)["mentions"]} == {"1"}
    assert joint.cli.main([*predict, "--type", "staff", "-o", str(tmp_path / "a.ttl")]) == 0
    assert [mention.text for mention in next(joint.read(tmp_path / "a.ttl")).mentions] == ["Halvorsen"]


@pytest.mark.filterwarnings("ignore:the `candidates`")
@pytest.mark.parametrize("attributes", ["none", {"mood": "calm"}])
def test_older_fields_with_the_new_names_stay_the_users(own, attributes):
    theirs = {"anchor": "top", "candidates": [{"a": 1}], "attributes": attributes}
    part = {"start": 0, "end": 3, "anchor": [0, 1], "candidates": ["x"], "attributes": attributes}
    record = {"text": "Tomas Okafor", "mentions": [{"start": 0, "end": 12, **theirs}], "components": [part]}
    document = Document.from_dict(record)
    assert part.items() <= document.to_dict()["components"][0].items()
    (linked,) = Document.from_dict(own(document).to_dict()).mentions
    assert (linked.entity, linked.extra) == ("2", theirs)


def test_a_correction_does_not_spread_to_another_chain_of_the_models_entity(own):
    document = own(
        "Ingrid called from the supplier. The weather was bad. Our own Ingrid Halvorsen signed the contract."
    )
    first, last = (m for m in document.mentions if m.entity == "1")
    checked = [replace(first, entity="2", name=None, chain=0, confirmed=True), replace(last, chain=1, placed=True)]
    again = own(replace(document, mentions=checked, chains=[], layers=document.layers | {Layer.REVIEWED}))
    assert [mention.entity for mention in again.mentions] == ["2", "1"]


def test_given_words_may_leave_a_name_out(own):
    document = own(Document("Okafor left. Berg, Ida; Holm", words=[(0, 6), (7, 11), (11, 12)]))
    assert anchors(document) == {"Okafor": "2"}


def test_a_linked_mention_can_be_moved(own):
    (mention,) = own("Halvorsen").mentions
    assert mention.anchor == (0, 9)
    (moved,) = Document("Dr Halvorsen", mentions=[replace(mention, start=3, end=12, head=None)]).mentions
    assert (moved.entity, moved.anchor) == ("1", None)
