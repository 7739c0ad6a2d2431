import io
import json
import re
from collections import Counter
from dataclasses import replace

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import udapi
from hypothesis import assume, given
from hypothesis import strategies as st

from joint import Document, JointError, Mention, formats
from joint.document import Layer
from joint.formats.corpora.sources import read_gold
from joint.formats.writing import write

ONTONOTES = """#begin document (bc/talk); part 002
bc/talk  2  0  I      PRP  (TOP(S(NP*)  -  -  -  Speaker#1  *  (ARG0*)  (4)
bc/talk  2  1  left   VBD  (VP*)        leave 01 1  Speaker#1  *  (V*)  -
bc/talk  2  2  /.     .    *))          -  -  -  Speaker#1  *  *  -

bc/talk  2  0  Your   PRP$ (TOP(NP*     -  -  -  Host  *  (7|(4)
bc/talk  2  1  loss   NN   *))          -  -  -  Host  *  7)

#end document
"""
EXTENSIONS = {"jsonl": "jsonl", "conllu": "conllu", "conll2012": "conll", "nif": "ttl"}


@st.composite
def documents(draw):
    pieces = st.sampled_from([" ", "\r\n", "\t", "\xa0", "\u2028", "(", "|", "#", '"', "\\", "_", "Ab", ". ", "😀"])
    text = "".join(draw(st.lists(pieces | st.text(max_size=3), min_size=1, max_size=12)))
    edges = [at for at, character in enumerate(text) if re.fullmatch(r"[\w()|#\"\\.😀]", character)]
    assume(edges)
    spans = {
        (min(pair), max(pair) + 1) for pair in draw(st.lists(st.tuples(*[st.sampled_from(edges)] * 2), max_size=5))
    }
    entities = st.sampled_from([None, "007", "A-b_(c)|d=%41", "é x", "Q5", "https://a.example/b"])
    mentions = [
        Mention(
            *span,
            type=draw(st.sampled_from([None, "loc.adm", "a-b"])),
            chain=draw(st.integers(0, 2)),
            entity=draw(entities),
        )
        for span in sorted(spans)
    ]
    crossing = [a.start < b.start < a.end < b.end for a in mentions for b in mentions if a.chain == b.chain]
    assume(mentions and not any(crossing))
    return Document(text, "a b", mentions, layers=frozenset(Layer) - {Layer.NAMES_ONLY, Layer.PARTIAL, Layer.STRUCTURE})


def round_trip(originals, format, folder):
    path = folder / f"trip.{EXTENSIONS[format]}"
    with path.open("w", encoding="utf-8", newline="") as stream:
        write(originals, format, stream)
    return list(formats.read(path))


def labels(document):
    return {mention.span: (mention.type, mention.entity) for mention in document.mentions}


def chains(document):
    """By offsets that ignore spacing."""
    at = lambda offset: len(re.sub(r"\s", "", document.text[:offset]))  # noqa: E731
    return {frozenset((at(m.start), at(m.end)) for m in cluster) for cluster in document.clusters()}


@given(documents())
@pytest.mark.parametrize("format", EXTENSIONS)
def test_round_trips(tmp_path_factory, format, document):
    (back,) = round_trip([document], format, tmp_path_factory.mktemp("trip"))
    assert back.id == document.id
    if format != "conll2012":
        assert (back.text, labels(back)) == (document.text, labels(document))
    if format != "nif":
        assert chains(back) == chains(document)


def test_udapi_reads_our_conllu(data, tmp_path):
    gold = [replace(document, source_lines=None) for document in read_gold(["gum:dev"])][:6]
    for ours, back in zip(gold, round_trip(gold, "conllu", tmp_path), strict=True):
        assert (back.text, back.words, back.speakers, labels(back)) == (
            ours.text,
            ours.words,
            ours.speakers,
            labels(ours),
        )
    theirs = udapi.Document(str(tmp_path / "trip.conllu"))
    found = [sorted("".join(word.form for word in m.words) for m in e.mentions) for e in theirs.coref_entities]
    assert sorted(found) == sorted(sorted("".join(m.text.split()) for m in c) for d in gold for c in d.clusters())


def test_ontonotes_columns_parts_and_speakers(tmp_path):
    (tmp_path / "talk.v4_gold_conll").write_text(ONTONOTES.replace("\n", "\r\n"), encoding="utf-8-sig")
    (part,) = formats.read(tmp_path / "talk.v4_gold_conll")
    assert (part.id, part.text, part.speakers) == ("bc/talk:2", "I left . Your loss", ["Speaker#1", "Host"])
    assert [[m.text for m in cluster] for cluster in part.clusters()] == [["I", "Your"], ["Your loss"]]
    assert Layer.SINGLETONS not in part.layers
    (back,) = round_trip([part], "conll2012", tmp_path)
    assert (back.id, back.speakers, back.sentences) == (part.id, part.speakers, part.sentences)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [("7)", "-", ":6: chain 7 opens"), ("(7|", "", ":7: chain 7 closes"), ("#end document", "", ":1: this document")],
)
def test_broken_brackets_name_their_line(tmp_path, old, new, message):
    (tmp_path / "a.conll").write_text(ONTONOTES.replace(old, new))
    with pytest.raises(JointError, match=message):
        list(formats.read(tmp_path / "a.conll"))


def test_both_dialects_of_conll2012(data, tmp_path):
    for path in (data / "conll2012").iterdir():
        (document,) = formats.read(path)
        rows = [line for line in path.read_text("utf-8").splitlines() if line and not line.startswith("#")]
        assert len(document.words) == len(rows)
        assert len(document.mentions) == sum(row.split("\t")[-1].count("(") for row in rows)
        assert (Layer.SINGLETONS in document.layers) == path.name.startswith("litbank")
        assert chains(round_trip([document], "conll2012", tmp_path)[0]) == chains(document)


@pytest.mark.parametrize(
    ("split", "counts"), [("train", (946, 23396, 18541)), ("testa", (216, 5917, 4791)), ("testb", (231, 5616, 4485))]
)
def test_aida_has_the_official_counts(data, split, counts):
    read = list(read_gold([f"{data}/aida/AIDA-YAGO2-dataset.masked.tsv.gz#{split}"]))
    entities = Counter(mention.entity for document in read for mention in document.mentions)
    assert (len(read), entities.total(), entities.total() - entities[None]) == counts
    assert not any("\\u" in entity for entity in entities if entity)


def test_dwie_with_and_without_its_text(data, tmp_path):
    path = data / "dwie" / "DW_1095032.json"
    with pytest.raises(JointError, match=r"DW_1095032\.json.*dwie_download\.py"):
        list(read_gold([str(path)]))
    record, text = json.loads(path.read_text("utf-8")), ["."] * 10_000
    for mention in record["mentions"]:
        text[mention["begin"] : mention["end"]] = mention["text"]
    (tmp_path / "a.json").write_text(json.dumps(record | {"content": "".join(text)}, indent=1))
    (document,) = read_gold([f"{tmp_path}#train"])
    assert [m.text for m in document.mentions] == [m["text"] for m in record["mentions"]]
    assert (len(document.clusters()[0]), document.clusters()[0][0].entity) == (10, "Abdelghani_Mzoudi")


def test_rss_500(data, tmp_path):
    read = list(read_gold([str(data / "nif")]))
    mentions = [mention for document in read for mention in document.mentions]
    nil = (data / "nif" / "RSS-500.ttl").read_text("utf-8").count("/notInWiki/")
    assert (len(read), len(mentions), sum(m.entity is None for m in mentions)) == (500, 1000, nil)
    assert "Republican_Party_(United_States)" in {mention.entity for mention in mentions}
    assert round_trip(read[:50], "nif", tmp_path) == read[:50]


def test_a_writer_says_what_it_left_out():
    document = Document("Ann  ran", mentions=[Mention(0, 3, type="person", entity="A")], extra={"mine": 1})
    assert write([document], "conll2012", io.StringIO()) == ["links", "types", "spacing", "your own fields"]
    assert write([document], "jsonl", io.StringIO()) == []


def test_predict_keeps_a_tables_ids_and_other_columns(joint, tmp_path):
    (tmp_path / "a.csv").write_text('Tickets\n\nKey;Body;Mentions;Team\n007;"To Warsaw;\nsoon";@b;x\n008;;;y\n')
    rows = [{"Key": "007", "Body": "To Warsaw;\nsoon", "Mentions": "@b", "Team": "x"}]
    pq.write_table(pa.Table.from_pylist([*rows, {"Key": "008", "Mentions": "", "Team": "y"}]), tmp_path / "a.parquet")
    for name in ("a.csv", "a.parquet"):
        lines = joint("predict", tmp_path / name, "--column", "text=body", "--column", "id=key")[1].splitlines()
        first, second = map(json.loads, lines)
        assert (first["id"], first["text"], first["input_Mentions"], first["Team"]) == tuple(rows[0].values())
        assert "Warsaw" in [mention["entity"] for mention in first["mentions"]]
        assert (second["id"], second["mentions"]) == ("008", [])


def test_predict_reads_a_folder(joint, tmp_path):
    for name in ("b.txt", "inner/a.txt", ".hidden", "Desktop.ini"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("Warsaw")
    assert joint("predict", tmp_path, "-o", tmp_path / "out.jsonl")[0] == 0
    assert [d.id for d in formats.read(tmp_path / "out.jsonl")] == [f"{tmp_path}/b.txt", f"{tmp_path}/inner/a.txt"]


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ('text\nA\n"By mail, text,\nor phone, text, too"\n', ["A", "By mail, text,\nor phone, text, too"]),
        ("text\nvoice | text | video\nB\n", ["voice | text | video", "B"]),
        ("Text\n\nid;text\n1;A\n", ["A"]),
    ],
)
def test_neither_a_cell_nor_a_title_is_taken_for_the_header(tmp_path, content, texts):
    (tmp_path / "a.csv").write_text(content)
    assert [document.text for document in formats.read(tmp_path / "a.csv")] == texts


@pytest.mark.parametrize("first", ["Oslo", "1984"])
def test_conll_with_the_columns_of_conllu(tmp_path, first):
    rows = [f"1\t{first}\t{first}\tPROPN", "2-3\tdu\t_\t_", "2\tde\tde\tADP", "3\tle\tle\tDET"]
    rows = [row + "\t_" * 6 for row in rows]
    (tmp_path / "plain.conll").write_text("\n".join(rows) + "\n")
    chained = [f"{row}\t{'-' if at else '(0)'}" for at, row in enumerate(rows)]
    (tmp_path / "chained.conll").write_text("\n".join(["#begin document (a)", *chained, "#end document"]))
    assert next(formats.read(tmp_path / "plain.conll")).text == f"{first} du"
    [document] = formats.read(tmp_path / "chained.conll")
    assert (document.text, [mention.text for mention in document.mentions]) == (f"{first} de le", [first])


def test_jsonlines_is_read_and_written(tmp_path, write_lines):
    record = {
        "doc_key": "bc/a_0",
        "sentences": [["Omar", "Haddad", "left"], ["He", "ran"]],
        "speakers": [["Ida"] * 3, ["-"] * 2],
        "clusters": [[[0, 1], [3, 3]]],
    }
    [document] = formats.read(write_lines("a.jsonlines", [record]))
    assert [[mention.text for mention in cluster] for cluster in document.clusters()] == [["Omar Haddad", "He"]]
    written = io.StringIO()
    write([document], "jsonlines", written)
    assert json.loads(written.getvalue()) == record
    for change, cause in (({"clusters": [[[3, 5]]]}, "the last of 5 words"), ({"subtoken_map": []}, "pieces")):
        with pytest.raises(JointError, match=f"b.jsonl:1: .*{cause}"):
            list(formats.read(write_lines("b.jsonl", [record | change])))
