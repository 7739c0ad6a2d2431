import csv
import io

import networkx as nx
import pytest

import joint as library
from tests.marked import marked

FIRST = """From: [Ida Berg|a=007]
To: [Omar Haddad|b]
Cc: [Wei Chen|c]
Subject: The audit

[I|a] met [Priya Raman|d] in [Oslo|e:place]. [She|d] will sign.

Regards,
[Ida Berg|a]
[Acme Ltd|f:organization]"""
REPLY = f"From: [Omar Haddad|b]\nTo: [Ida Berg|a=007]\n\nGood.\n\n-----Original Message-----\n{FIRST}"


def edges(documents):
    return {(e.source_name, e.relation, e.target_name): e.count for e in library.graph(documents).itertuples()}


def test_the_three_relations():
    assert edges(marked(FIRST)) == {
        ("Ida Berg", "writes_to", "Omar Haddad"): 1,
        ("Ida Berg", "writes_to", "Wei Chen"): 1,
        ("Ida Berg", "mentions", "Priya Raman"): 2,
        ("Ida Berg", "mentions", "Oslo"): 1,
        ("Ida Berg", "appears_with", "Priya Raman"): 1,
        ("Ida Berg", "appears_with", "Oslo"): 1,
        ("Oslo", "appears_with", "Priya Raman"): 1,
    }


def test_what_is_quoted_or_filed_twice_counts_once_in_any_order():
    documents = [marked(FIRST, message_id="1"), marked(FIRST, message_id="1"), marked(REPLY, message_id="2")]
    expected = edges(marked(FIRST)) | {("Omar Haddad", "writes_to", "Ida Berg"): 1}
    assert edges(documents) == edges(documents[::-1]) == edges(documents[2:]) == expected
    table = library.entities(documents).set_index("name")
    assert table.discussed[["Priya Raman", "Wei Chen", "Ida Berg", "Acme Ltd"]].tolist() == [2, 0, 0, 0]
    assert table.mentions["Priya Raman"] == 6


@pytest.mark.parametrize("quoting", ["-----Original Message-----\n", "> "])
def test_a_trimmed_quotation_with_no_header_takes_nothing_from_its_original(quoting):
    reply = marked(
        f"From: [Omar Haddad|b]\nTo: [Ida Berg|a=007]\n\n{quoting}[I|a] met [Priya Raman|d] in [Oslo|e:place]."
    )
    assert edges([reply, marked(FIRST)]) == edges(marked(FIRST)) | {("Omar Haddad", "writes_to", "Ida Berg"): 1}


def test_a_speaker_in_a_transcript_mentions_whom_they_name():
    document = marked("[Ida Berg|a]: Has [Wei Chen|c] left?\n[Omar Haddad|b]: [He|c] has.\n[Ida Berg|a]: Good.")
    assert edges(document) == {("Ida Berg", "mentions", "Wei Chen"): 1, ("Omar Haddad", "mentions", "Wei Chen"): 1}


def test_the_command_writes_a_table_with_evidence_and_graphml(joint, tmp_path):
    library.write([marked(FIRST.replace("will sign", "will <sign> & \x0c go"), "one")], tmp_path / "a.jsonl")
    first = next(csv.DictReader(io.StringIO(joint("graph", tmp_path / "a.jsonl")[1])))
    assert (first["source"], first["target"], first["relation"]) == ("007", "new:priya-raman", "mentions")
    assert first["document_ids"] == "one" and first["examples"].startswith("I met Priya Raman in Oslo. | She will <")

    assert joint("graph", tmp_path / "a.jsonl", "-o", tmp_path / "a.graphml")[0] == 0
    graph = nx.read_graphml(tmp_path / "a.graphml")
    assert graph.nodes["007"] == {"name": "Ida Berg", "type": "person", "in_kb": True}
    between = graph.get_edge_data("007", "new:priya-raman").values()
    assert {(edge["relation"], edge["count"]) for edge in between} == {("mentions", 2), ("appears_with", 1)}
    assert graph.number_of_edges() == library.to_networkx(library.read(tmp_path / "a.jsonl")).number_of_edges() == 7


def test_a_text_that_names_nobody_has_an_empty_graph(joint, tmp_path):
    library.write(marked("[It|a] rained."), tmp_path / "a.jsonl")
    assert library.graph(library.read(tmp_path / "a.jsonl")).empty
    assert joint("graph", tmp_path / "a.jsonl", "-o", tmp_path / "a.graphml")[0] == 0
