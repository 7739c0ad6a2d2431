"""Any words survive each format. `test_corpora.py` has the round trips of those that hold chains and links."""

import csv
import io
import json
from dataclasses import replace
from itertools import accumulate
from xml.sax.saxutils import escape

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from joint import Document, JointError, Mention, formats
from joint.apps import viewer
from joint.formats.corpora import elevant, inline
from joint.formats.writing import write
from joint.kb.entities import Entity
from joint.kb.importers.options import SourceOptions
from joint.kb.importers.sources import read_entities
from tests.kb.test_sources import DUMP

few = settings(max_examples=8)  # each starts processes
visible = st.text(st.characters(categories=["L", "M", "N", "P", "S"]), min_size=1, max_size=4)
word_lists = st.lists(visible | st.sampled_from(["#", '"', "_", "<b>", "&lt;", "O", "😀"]), min_size=1, max_size=8)
texts = st.lists(visible | st.sampled_from([*' \n\r\t,;|"\u2028', "\r\n"]), max_size=8).map("".join).map("x{}x".format)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    def save(name, content):
        path = tmp_path_factory.mktemp("saved") / name
        path.write_bytes(content.encode())
        return path

    return save


@st.composite
def marked(draw):
    """A document whose mentions do not overlap, some with a metonymy or a component."""
    words = draw(word_lists)
    starts = list(accumulate((len(word) + 1 for word in words), initial=0))
    spans = [(start, start + len(word)) for start, word in zip(starts, words, strict=False)]
    cuts = sorted(draw(st.sets(st.integers(0, len(words)))))
    mentions, components = [], []
    for first, end in zip(cuts[::2], cuts[1::2], strict=False):
        intended = draw(st.sampled_from([None, "org.adm"]))
        mentions.append(Mention(spans[first][0], spans[end - 1][1], type="loc.adm.nat", intended=intended))
        components += [Mention(*spans[first], type="comp.name")] * draw(st.booleans())
    return Document(" ".join(words), "d", mentions, layers=inline.LAYERS, words=spans, components=components)


def written(documents, format):
    stream = io.StringIO()
    write(documents if isinstance(documents, list) else [documents], format, stream)
    return stream.getvalue()


def structure(document):
    return document.text, [
        [(m.span, m.type, m.intended) for m in ms] for ms in (document.mentions, document.components)
    ]


def spans(document):
    return document.text, [mention.span for mention in document.mentions]


def table(rows, separator):
    stream = io.StringIO()
    csv.writer(stream, delimiter=separator).writerows(rows)
    return stream.getvalue()


@given(marked())
@pytest.mark.parametrize("format", ["inline", "hipe"])
def test_structure(saved, format, document):
    (back,) = formats.read(saved("a", written(document, format)), format)
    assert structure(back) == structure(document)


@given(st.lists(marked(), min_size=2, max_size=3))
@pytest.mark.parametrize("format", ["jsonl", "jsonlines", "conllu", "conll2012", "nif", "hipe"])
def test_documents_stay_apart(saved, format, documents):
    documents = [replace(document, id=f"d{number}") for number, document in enumerate(documents)]
    back = formats.read(saved("a", written(documents, format)), format)
    assert [(d.id, *spans(d)) for d in back] == [(d.id, *spans(d)) for d in documents]


@given(marked(), st.floats(0, 1), st.integers(0, 9), st.sampled_from(["", *'\t\n ()<>"#|-=0', "-1", "9" * 30]))
@pytest.mark.parametrize("format", ["jsonl", "jsonlines", "conllu", "conll2012", "nif", "hipe", "inline"])
def test_a_damaged_file_is_read_or_refused_by_name(saved, format, document, where, lost, added):
    whole = written(document, format)
    at = int(where * len(whole))
    path = saved("damaged", whole[:at] + added + whole[at + lost :])
    try:
        list(formats.read(path, format))
    except JointError as error:
        assert str(error).startswith(str(path))


@given(marked())
def test_elevant(saved, document):
    for mention in document.mentions:
        mention.entity = "Q" + mention.text
    (back,) = elevant.read_either(saved("a.jsonl", elevant.dumps(document)), elevant.PREDICTIONS)
    assert (spans(back), [m.entity for m in back.mentions]) == (spans(document), [m.entity for m in document.mentions])


@given(marked())
def test_dwie(saved, document):
    mentions = [{"begin": mention.start, "end": mention.end, "concept": 0} for mention in document.mentions]
    record = {"content": document.text, "mentions": mentions, "concepts": [{"concept": 0}]}
    (back,) = formats.read(saved("a.json", json.dumps(record)))
    assert spans(back) == spans(document)


@given(marked())
def test_aida(saved, document):
    def line(start, end):
        tags = [f"\t{'BI'[m.start < start]}\t{m.text}\t--NME--" for m in document.mentions if m.start <= start < m.end]
        return document.text[start:end] + "".join(tags) + "\n"

    (back,) = formats.read(saved("a.tsv", "-DOCSTART- (1 a)\n" + "".join(line(*word) for word in document.words)))
    assert spans(back) == spans(document)


@given(word_lists)
def test_transcripts(saved, words):
    ctm = "".join(f"call A {second} 1 {word}\n" for second, word in enumerate(words))
    nlp = "token|ts|endTs\n" + "".join(f"{word.replace('|', '/')}|{s}|{s + 1}\n" for s, word in enumerate(words))
    (heard,), (typed,) = formats.read(saved("a.ctm", ctm)), formats.read(saved("a.nlp", nlp))
    assert (heard.text, typed.text) == (" ".join(words), " ".join(words).replace("|", "/"))
    assert heard.extra == typed.extra == {"times": [[second, second + 1] for second in range(len(words))]}


@given(st.lists(texts, min_size=1, max_size=3), st.sampled_from(",;\t|"))
def test_texts_and_tables(saved, cells, separator):
    parquet = saved("a.parquet", "")
    pq.write_table(pa.table({"text": cells}), parquet)
    for path in (parquet, saved("a.csv", table([("text", "id"), *zip(cells, "abc", strict=False)], separator))):
        assert [document.text for document in formats.read(path)] == cells
    assert next(formats.read(saved("a.txt", cells[0]))).text == cells[0]


@given(word_lists, st.sampled_from(",;\t|"))
def test_entities(saved, words, separator):
    rows = [(f"00{number}", word) for number, word in enumerate(words)]
    lines = "".join(json.dumps({"id": id, "name": name}) + "\n" for id, name in rows)
    parquet = saved("a.parquet", "")
    pq.write_table(pa.table({"id": [id for id, _ in rows], "name": words}), parquet)
    for path in (saved("a.csv", table([("id", "name"), *rows], separator)), saved("a.jsonl", lines), parquet):
        assert list(read_entities([path])) == [Entity(*row) for row in rows]


@few
@given(st.lists(visible, min_size=1, max_size=6, unique=True))
def test_wikidata_items_and_plain_articles(saved, names):
    items = [{"type": "item", "id": f"Q{n}", "labels": {"en": {"value": name}}} for n, name in enumerate(names)]
    dump = saved("a.json", "[\n" + ",\n".join(json.dumps(item, ensure_ascii=False) for item in items) + "\n]")
    articles = saved("a.parquet", "")
    pq.write_table(pa.table({"title": names, "text": names}), articles)
    for source in (dump, articles.parent):
        assert [entity.name for entity in read_entities([source])] == names


@few
@given(st.lists(st.tuples(visible, st.booleans()), min_size=1, max_size=6))
def test_wikipedias_links_keep_their_words(saved, words):
    def spelled(word):  # so that no word is markup
        return "".join(f"&#{ord(letter)};" for letter in word)

    wikitext = " ".join(f"[[Tin|{spelled(word)}]]" if is_link else spelled(word) for word, is_link in words)
    page = "<page><title>Tin</title><ns>0</ns><id>1</id><revision><id>1</id><text>{} [[tin]]</text></revision></page>"
    articles = []
    list(
        read_entities(
            [saved("a.xml", DUMP.format(page.format(escape(wikitext))))], SourceOptions(on_article=articles.append)
        )
    )
    assert [mention.text for mention in articles[0].mentions] == [*(word for word, is_link in words if is_link), "tin"]


@given(texts)
def test_a_text_adds_no_markup_to_the_page(text):
    assert viewer.page([Document(text + "</script><!--")]).count("<") == viewer.page([Document("x")]).count("<")
