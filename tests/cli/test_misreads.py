"""Input that could be taken for something else, or passed over, without a word."""

import json

import pytest

import joint as library
from joint import Document, JointError, Mention, formats
from joint.formats.corpora import nif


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


@pytest.mark.parametrize(
    "table",
    [
        'id,text\n1,"Oslo\n2,Rome\n3,A 5" nail\n4,Bern,Bonn\n',
        'id,text\nT-1,"Oslo\nT-7,Rome\nT-3,"Lima, Peru"\nT-4,Bern,Bonn\n',
        'text;id\r\n"Oslo;1\r\nRome;2\r\nLima;3\r\nBern;4;4\r\n',
        'id\ttext\na\t"Oslo\nb\tRome\nc\tLima\nd\tBern\tBonn\n',
    ],
)
def test_a_quote_that_never_closes_costs_only_its_row(tmp_path, table):
    (tmp_path / "a.csv").write_bytes(table.encode())
    errors = []
    documents = list(formats.read(tmp_path / "a.csv", on_error=errors.append))
    assert len(documents) == 2 and documents[0].text == "Rome"
    assert "a.csv:2: a double quote" in str(errors[0]) and "a.csv:5: 3 cells" in str(errors[1])


def test_the_lines_of_a_broken_cell_are_not_taken_for_rows(tmp_path):
    (tmp_path / "a.csv").write_text('id,text\n1,"Dear Al,\nThanks, the 5" nail came\nYours, Bo"\n2,Rome\n')
    with pytest.raises(JointError, match=r"a\.csv:2: a double quote"):
        next(formats.read(tmp_path / "a.csv", on_error=lambda error: None))


@pytest.mark.parametrize(
    "table", ['id,text\nada,"Hello\nbob,A 12"\n', 'id,text\n7f,"Hello\nc2,Well, a 12"\n', 'id,text\n7f,"Hi\nab,A 1"\n']
)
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


def test_a_link_to_itself_is_named_and_spoils_no_output(joint, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "a.txt").write_text("Paris")
    (tmp_path / "in" / "loop").symlink_to("loop")
    status, _, messages = joint("predict", tmp_path / "in", "--kb", "sample", "-o", tmp_path / "out.jsonl")
    assert status == 3 and "loop: " in messages and len(list(library.read(tmp_path / "out.jsonl"))) == 1


def test_a_field_that_is_set_aside_displaces_no_other(write_lines, tmp_path):
    source = write_lines("in.jsonl", [{"text": "Paris", "mentions": "a", "input_mentions": "b"}])
    (tmp_path / "in.csv").write_text("text,mentions,input_mentions\nParis,a,b\n")
    for path in (source, tmp_path / "in.csv"):
        (document,) = formats.read(path, needs_mentions=False)
        assert (document.extra["input_input_mentions"], document.extra["input_mentions"]) == ("a", "b")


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


def test_chunks_do_not_repeat_a_long_field(joint, write_lines):
    file = write_lines("a.jsonl", [{"text": "One. Two.", "mentions": [], "html": "x" * 2001, "topic": "sums"}])
    with pytest.warns(UserWarning, match="'html' are over 2,000 characters"):
        output = joint("convert", file, "--to", "chunks", "--max-words", "1")[1]
    assert [(chunk["topic"], "html" in chunk) for chunk in records(output)] == [("sums", False)] * 2
