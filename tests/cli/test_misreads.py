"""Input that could be taken for something else, or passed over, without a word."""

import json

import pytest

import joint as library
from joint import Document, JointError, Mention
from joint.formats import nif


def records(output):
    return list(map(json.loads, output.splitlines()))


@pytest.mark.parametrize(
    "table",
    [
        'id,text\n1,"Hello said Marie\n2,Warsaw is big\n3,He is 6 foot 2"\n4,Paris\n',
        'text;id\r\n"Hello;T-9\r\n\r\nA 12";T-10\r\nParis;4\r\n',
        'id\ttext\na\t"Hello\nb\tA 12"\n4\tParis\n',
    ],
)
def test_a_stray_quote_that_swallows_rows_is_reported(joint, tmp_path, table):
    (tmp_path / "a.csv").write_bytes(table.encode())
    status, output, messages = joint("predict", tmp_path / "a.csv", "--kb", "sample")
    assert (status, [record["id"] for record in records(output)]) == (3, ["4"])
    assert "a.csv:2: a double quote opens a cell that swallows the next rows" in messages


@pytest.mark.parametrize("table", ['id,text\nada,"Hello\nbob,A 12"\n', 'id,text\n7f,"Hello\nc2,Well, a 12"\n'])
def test_one_that_may_have_is_warned_of(tmp_path, table):
    (tmp_path / "a.csv").write_text(table)
    with pytest.warns(match="a.csv:2: perhaps a double quote"):
        assert len(list(library.read(tmp_path / "a.csv"))) == 1


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "text", ["Hello, Bob\nHow are you, then", "Dear Bob,\n\nThanks,\nAl", "Sums:\nOver 12,500", "At\n221, Baker St"]
)
def test_a_cell_may_have_lines_with_commas(tmp_path, text):
    (tmp_path / "a.csv").write_text(f'id,text\n1,"{text}"\n')
    assert [document.text for document in library.read(tmp_path / "a.csv")] == [text]


def test_linked_folders_are_read_once_and_a_broken_link_is_named(joint, tmp_path):
    for name in ("in/a.txt", "elsewhere/b.txt"):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(name)
    for name, target in {"linked": "elsewhere", "loop": "in", "broken.txt": "nothing"}.items():
        (tmp_path / "in" / name).symlink_to(tmp_path / target)
    status, output, messages = joint("predict", tmp_path / "in", "--kb", "sample")
    assert (status, [record["text"] for record in records(output)]) == (3, ["in/a.txt", "elsewhere/b.txt"])
    assert "broken.txt: No such file" in messages


def test_finding_mentions_passes_over_a_field_of_that_name_but_not_over_corrections(joint, write_lines):
    fields = [["@bob"], "none", [{"start": 0, "end": 99}], [{"start": 0, "end": 99, "confirmed": True}]]
    source = write_lines("in.jsonl", [{"text": "Paris", "mentions": field} for field in fields])
    status, output, messages = joint("predict", source, "--kb", "sample", "--mentions", "find")
    assert [record["input_mentions"] for record in records(output)] == fields[:3]
    assert status == 3 and "in.jsonl:4: " in messages


def test_columns_name_the_fields_of_json_lines(write_lines):
    source = write_lines("in.jsonl", [{"Key": 7, "body": "Paris", "id": "mine"}, {"key": 8}])
    documents = library.read(source, columns={"text": "Body", "id": "key"})
    assert next(documents) == Document("Paris", 7, extra={"input_id": "mine"})
    with pytest.raises(JointError, match=r"in\.jsonl:2: no column 'Body'"):
        next(documents)


def test_nif_keeps_documents_with_one_id_apart(tmp_path):
    documents = [Document(text, id) for id in ("a/2", "http://example.org/a") for text in ("Rome", "Oslo")]
    library.write(documents, tmp_path / "out.ttl")
    assert sorted((d.id, d.text) for d in library.read(tmp_path / "out.ttl")) == sorted(
        (d.id, d.text) for d in documents
    )


@pytest.mark.parametrize(
    ("link", "iri"),
    [
        ({"entity": "Q270", "url": "https://www.wikidata.org/wiki/Q270"}, "http://www.wikidata.org/entity/Q270"),
        ({"entity": "Q270", "wikidata": "Q270", "url": "https://a.example/"}, "http://www.wikidata.org/entity/Q270"),
        ({"entity": "Q1", "url": "https://a.example/first-quarter"}, "https://a.example/first-quarter"),
    ],
)
def test_nif_names_a_wikidata_entity_and_not_its_page(link, iri):
    assert f"taIdentRef <{iri}>" in "".join(nif.write([Document("Warsaw", mentions=[Mention(0, 6, **link)])]))
