import json
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from hypothesis import given
from hypothesis import strategies as st

from joint import Document, JointError, Mention, formats
from joint.document import Layer
from joint.formats import jsonl
from joint.formats.corpora import gum, nif
from joint.formats.corpora.sources import read_gold
from joint.text.segmentation import find_words

CONLLU = """\
# newdoc id = letter
# global.Entity = GRP-etype-identity
# speaker = A
1-2 Curie's _ _ _ _ _ _ _ _
1 Curie _ PROPN _ _ 3 nmod _ Entity=(1-place(2-person-Marie_Sk%C5%82odowska%2DCurie
2 's _ PART _ _ 1 case _ Entity=2)
3 lab _ NOUN _ _ 0 root _ Entity=1)|SpaceAfter=No
4 . _ PUNCT _ _ 3 punct _ _

# newpar
1 She _ PRON _ _ 0 root _ Entity=(2-person-Marie_Sk%C5%82odowska%2DCurie)
"""


def conllu_file(folder, text=CONLLU, line_end="\n", prefix=""):
    rows = [line if line.startswith("#") else line.replace(" ", "\t") for line in text.split("\n")]
    (folder / "a.conllu").write_bytes((prefix + line_end.join(rows)).encode())
    return folder / "a.conllu"


@pytest.mark.parametrize(("line_end", "prefix"), [("\n", ""), ("\r\n", "\ufeff"), ("\r", "\n\n")])
def test_conllu(tmp_path, line_end, prefix):
    (document,) = formats.read(conllu_file(tmp_path, line_end=line_end, prefix=prefix))
    assert (document.id, document.text, document.speakers) == ("letter", "Curie's lab.\n\nShe", ["A", None])
    assert [(m.text, m.type, m.kind, m.chain, m.entity) for m in document.mentions] == [
        ("Curie's lab", "place", "nominal", 0, None),
        ("Curie's", "person", "name", 1, "Marie_Skłodowska-Curie"),
        ("She", "person", "pronoun", 1, "Marie_Skłodowska-Curie"),
    ]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Entity=1)|", "", r"a.conllu:5: entity 1 opens but never closes"),
        ("Entity=2)", "Entity=7)", r"a.conllu:6: entity 7 closes"),
        ("4 . _", "4 .", r"a.conllu:8: expected 10 tab-separated columns"),
    ],
)
def test_broken_conllu_names_its_line(tmp_path, old, new, message):
    with pytest.raises(JointError, match=message):
        list(formats.read(conllu_file(tmp_path, CONLLU.replace(old, new))))


@pytest.mark.parametrize(
    ("split", "counts"),
    [("train", (177, 177_410, 49_649, 25_758, 8_516)), ("test", (30, 28_397, 7_927, 4_319, 1_400))],
)
def test_gum_has_its_published_size(data, split, counts):
    documents = list(read_gold([f"gum:{split}"]))
    mentions = [mention for document in documents for mention in document.mentions]
    words, chains = sum(len(d.words) for d in documents), sum(len(d.clusters()) for d in documents)
    assert (len(documents), words, len(mentions), chains, sum(bool(m.entity) for m in mentions)) == counts


def test_gum_is_downloaded_once(tmp_path, monkeypatch):
    (tmp_path / "dep").mkdir()
    conllu_file(tmp_path).rename(tmp_path / "dep" / "GUM_letter_a.conllu")
    (tmp_path / "splits.md").write_text("## dev\n * GUM_letter_a\n * GUM_reddit_b\n## test\n * GUM_news_gone\n")
    monkeypatch.delenv("JOINT_DATA", raising=False)
    monkeypatch.setenv("JOINT_CACHE", str(tmp_path / "cache"))
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        monkeypatch.setattr(gum, "UPSTREAM", f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, daemon=True).start()
        assert [document.id for document in read_gold(["gum:dev"])] == ["letter"]
        with pytest.raises(JointError, match=r"cannot download .*GUM_news_gone"):
            gum.split_files("test")
        server.shutdown()
    assert [document.id for document in read_gold(["gum:dev"])] == ["letter"]


@given(st.text())
def test_json_lines_round_trip(text):
    mentions = [Mention(*span, chain=0, entity=text, extra={"note": 1}) for span in find_words(text)]
    document = Document(text, "007", mentions, extra={"source": text})
    (line,) = jsonl.dumps(document).splitlines()
    assert jsonl.from_record(json.loads(line)) == document


def test_nil_differs_from_not_annotated():
    def layers(**mention):
        return jsonl.from_record({"Text": "Paris", "mentions": [{"start": 0, "end": 5, **mention}]}).layers

    assert Layer.LINKS in layers(entity=None) - layers()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"text": "cut', "not valid JSON"),
        ('["text"]', "expected a JSON object"),
        ('{"body": "a"}', "a document needs `text`; found body"),
        ('{"text": 5}', "`text` of a document must be a string"),
        ('{"text": "a", "mentions": [{"start": 0, "end": 2}]}', "mention .0, 2. is empty or outside"),
        ('{"text": "😀 ab", "mentions": [{"start": 3, "end": 4, "text": "a"}]}', ".*offsets count code points"),
    ],
)
def test_broken_json_lines_name_their_line(tmp_path, line, message):
    (tmp_path / "a.jsonl").write_text('{"text": "fine"}\n\n' + line, encoding="utf-8")
    with pytest.raises(JointError, match=f"a.jsonl:3: {message}"):
        list(formats.read(tmp_path / "a.jsonl"))


def test_nif_keeps_the_surer_of_two_names_with_one_anchor():
    text = "Dear Ada Voss"
    wide, exact = (
        Mention(start, 13, entity="a", score=score, kind="name", anchor=(5, 13))
        for start, score in ((0, 0.4), (5, 0.9))
    )
    for mentions in ([wide, exact], [exact, wide]):
        assert [(m.text, m.score) for m in nif.names_proper(mentions, text)] == [("Ada Voss", 0.9)]


@pytest.mark.parametrize("own", [[], ["Be brief."], [{"start": 0, "end": 2, "speaker": "Ida"}]])
def test_quotes_of_the_users_own_stay_theirs(own):
    document = Document.from_dict({"text": "Hi", "quotes": own})
    assert (document.extra, document.quotes) == ({"quotes": own}, [])
    predicted = replace(document, layers={Layer.QUOTES})
    assert Document.from_dict(predicted.to_dict()).extra == {"quotes": own}
