import bz2
import csv
import gzip
import json
import lzma

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from joint import JointError
from joint.formats.corpora.sources import read_gold
from joint.kb.entities import Entity
from joint.kb.importers import wikitext
from joint.kb.importers.options import SourceOptions
from joint.kb.importers.sources import read_entities
from joint.kb.store import EntityStore

CSV = 'id,name,description,aliases,popularity\n007,Zoë Adler,"Head of sales, north",Zoë|Adler,3\n8,Kestrel,,,\n'
EXPECTED = [Entity("007", "Zoë Adler", "Head of sales, north", 3, ["Zoë", "Adler"]), Entity("8", "Kestrel")]
SEMICOLONS = "ID; Name ;DESCRIPTION;Aliases;Popularity\n007;Zoë Adler;Head of sales, north;Zoë | Adler;3\n8;Kestrel\n"

DUMP = """<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.10/"><siteinfo><sitename>W</sitename>
<base>https://wiki.example/wiki/Main</base><case>first-letter</case>
<namespaces><namespace key="0" /><namespace key="1">Talk</namespace></namespaces></siteinfo>{}</mediawiki>"""
PAGES = {
    "Tin": "{{Infobox|a=[[Lead]]}}\n[[File:A.png|thumb|Not [[lead]]]]\n'''Tin''' (Sn) is a [[metal]].&lt;ref&gt;No."
    "&lt;/ref&gt; It is softer than [[plumbum|grey lead]] or other [[metal]]s.\n== Uses ==\n[[fr:Étain]]",
    "Lead": "'''Lead''' is a heavy [[metal]], unlike [[tin]] or [[Tin#Uses|solder]].",
    "Metal": "A '''metal''' conducts.",
    "Mercury": "Either [[Lead|a poison]] or a planet. {{disambiguation|science}}",
}


def read(path, **options):
    return list(read_entities([path], SourceOptions(**options)))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CSV.encode()),
        ("a.CSV", b"\xef\xbb\xbf" + CSV.replace("\n", "\r\n").encode()),
        ("a.csv", ("Our staff, 2026;;\n;;;;\n" + SEMICOLONS + "\n;;;;\n").encode()),
        ("a.tsv", SEMICOLONS.replace(";", "\t").encode()),
        ("a.csv.gz", gzip.compress(CSV.encode())),
        ("a.csv.bz2", bz2.compress(CSV.encode())),
        ("a.csv.xz", lzma.compress(CSV.encode())),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert read(tmp_path / name) == EXPECTED


def test_parquet_and_json_with_columns_of_ones_own(tmp_path):
    rows = [
        {"SKU": "007", "Full name": "Zoë Adler", "description": "Head of sales, north", "aliases": ["Zoë", "Adler"]},
        {"SKU": "8", "Full name": "Kestrel", "description": None, "aliases": None},
    ]
    rows = [row | {"popularity": count, "id": -1} for row, count in zip(rows, (3.0, None), strict=True)]
    pq.write_table(pa.Table.from_pylist(rows), tmp_path / "a.parquet")
    (tmp_path / "a.json").write_text(json.dumps(rows, indent=2))
    for name in ("a.parquet", "a.json"):
        assert read(tmp_path / name, columns={"id": "sku", "name": "full_name"}) == EXPECTED


def aliases_in(folder, cells, **options):
    with (folder / "a.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(
            [("id", "name", "Aliases"), *((f"e{at}", "A", cell) for at, cell in enumerate(cells))]
        )
    return [entity.aliases for entity in read(folder / "a.csv", **options)]


NAMES = ["Zoë", 'Adler, "Z"', "Caf&eacute; AT&#38;T", "O'Neil\\"]


@pytest.mark.parametrize(
    "cell",
    [*(mark.join(NAMES) for mark in ("|", "; ", "\n", "\r\n")), json.dumps(NAMES), repr(NAMES), str(np.array(NAMES))],
)
def test_aliases_are_parted_where_that_is_unambiguous(tmp_path, capsys, cell):
    assert aliases_in(tmp_path, [cell]) == [NAMES]
    assert not capsys.readouterr().err


@pytest.mark.parametrize(("cells", "mark"), [(["Paris, Texas", "a, b", "c; d"], ","), (["Steins;Gate", "a|b"], ";")])
def test_a_doubtful_separator_is_named_once_and_can_be_chosen(tmp_path, capsys, cells, mark):
    assert aliases_in(tmp_path, cells)[0] == [cells[0]]
    notice = capsys.readouterr().err
    assert "a.csv:2: " in notice and notice.count("--alias-separator") == 1
    assert len(aliases_in(tmp_path, cells, alias_separator=mark)[0]) == 2 and not capsys.readouterr().err


def test_a_json_list_of_aliases_may_hold_numbers_and_nulls(tmp_path):
    assert aliases_in(tmp_path, ['["Ivy, Jr.", null, 3.10]']) == [["Ivy, Jr.", "3.10"]]


@pytest.mark.parametrize("cell", ["[Fay, F. Wu]", '{Fay,"F. Wu"}', "['Fay', None]"])
@pytest.mark.parametrize("separator", [None, ","])
def test_brackets_that_hold_no_list_are_named_once(tmp_path, capsys, cell, separator):
    aliases_in(tmp_path, ["a|b", cell, cell], alias_separator=separator)
    notice = capsys.readouterr().err
    assert "a.csv:3: " in notice and notice.count("is not read as a list") == 1


def test_a_tsv_need_not_quote(tmp_path):
    (tmp_path / "a.tsv").write_text('id\tname\n1\t"Big" Bertha\n2\tSmall\n')
    assert [entity.name for entity in read(tmp_path / "a.tsv")] == ['"Big" Bertha', "Small"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Title\nid,label\n1,A\n", r"a.csv:2: no column 'name' \(found 'id', 'label'\)"),
        ('id,name\n1,"A\nB"\n\n1,C\n', "a.csv:5: the id '1' is used twice"),
        ("id,name\n1,Adler, Zoë\n", "a.csv:2: 3 cells for 2 columns"),
        ('id,name\n1,"A\n2,B\n', "a.csv:2: a double quote opens"),
        ('id,name\n1,"A\n2,B\n3,C 2"\n4,D\n', "a.csv:2: a double quote .* swallows the next rows, up to line 4"),
        ("id;name;popularity\n1;A;1,500\n", "a.csv:2: '1,500' may have thousands"),
        ("id,name,Name\n1,A,B\n", "a.csv:1: two columns are called 'name'"),
        ("", "a.csv:1: no column 'id'"),
    ],
)
def test_a_bad_table_names_its_row(tmp_path, content, message):
    (tmp_path / "a.csv").write_text(content, encoding="utf-8")
    with pytest.raises(JointError, match=message):
        read(tmp_path / "a.csv")


def test_wikipedia_gives_entities_priors_and_documents(tmp_path, joint):
    page = "<page><title>{}</title><ns>{}</ns><id>1</id>{}<revision><id>1</id><text>{}</text></revision></page>"
    pages = [page.format(title, 0, "", text) for title, text in PAGES.items()]
    pages += [page.format("Plumbum", 0, '<redirect title="Lead" />', ""), page.format("Talk:Tin", 1, "", "[[Lead]]")]
    dump = tmp_path / "wiki.xml"
    dump.write_text(DUMP.format("".join(pages)), encoding="utf-8")
    assert joint("kb", "build", dump, "-o", tmp_path / "kb", "--documents", tmp_path / "train.jsonl")[0] == 0
    url = "https://wiki.example/wiki/"
    assert list(EntityStore(tmp_path / "kb")) == [
        Entity("Tin", "Tin", "Tin is a metal.", 1, ["tin"], [1], url=url + "Tin"),
        Entity(
            "Lead",
            "Lead",
            "Lead is a heavy metal, unlike tin or solder.",
            1,
            ["grey lead"],
            [1],
            ["Plumbum"],
            url=url + "Lead",
        ),
        Entity("Metal", "Metal", "A metal conducts.", 3, ["metal", "metals"], [2, 1], url=url + "Metal"),
    ]
    tin = next(read_gold([str(tmp_path / "train.jsonl")]))
    assert tin.text == "Tin (Sn) is a metal. It is softer than grey lead or other metals."
    assert {m.text: m.entity for m in tin.mentions} == {"metal": "Metal", "grey lead": "Plumbum", "metals": "Metal"}

    dump.write_text(DUMP.format("".join(pages))[:-60], encoding="utf-8")
    with pytest.raises(JointError, match="not a whole MediaWiki XML dump"):
        read(dump)


def test_an_elided_article_keeps_its_apostrophe_before_bold_and_italics():
    page = "Iliade", "L''''Iliade''' précède l'''Odyssée'', et le '''plan B''' aussi."
    article = wikitext.parse(page, wikitext.Site(frozenset(), True))
    assert article.text == "L'Iliade précède l'Odyssée, et le plan B aussi."


def test_the_head_of_wikipedias_dump(data):
    entities = {e.id: e for e in read(data / "dumps" / "enwiki-pages-articles-sample.xml.bz2")}
    assert entities["Anarchism"].description.startswith("Anarchism is a political philosophy")
    assert (
        entities["Aristotle"].popularity > 5 and entities["Aristotle"].url == "https://en.wikipedia.org/wiki/Aristotle"
    )
    assert "ANOVA" in entities["Analysis_of_variance"].redirects
    assert not {"AccessibleComputing", "Alien", "Austin_(disambiguation)"} & entities.keys()
    assert not [e.id for e in entities.values() if any(mark in e.description for mark in ("[[", "{{", "''", "<ref"))]


def test_the_head_of_wikidatas_dump(data):
    dump = data / "dumps" / "wikidata-sample.json.bz2"
    belgium = read(dump, language="de")[0]
    assert (belgium.id, belgium.name, belgium.wikidata, belgium.redirects) == ("Q31", "Belgien", "Q31", ["Belgien"])
    items = json.loads(bz2.decompress(dump.read_bytes()).replace(b",\n]", b"]"))
    countries = {item["id"] for item in items if '"Q6256"' in json.dumps(item["claims"].get("P31"))}
    assert {entity.id for entity in read(dump, types=frozenset({"Q6256"}))} == countries != set()


@pytest.mark.parametrize(("language", "wiki"), [("nb", "nowiki"), ("pt-br", "ptwiki"), ("en-gb", "enwiki")])
def test_wikidata_finds_a_languages_wikipedia_and_leaves_out_lists_of_namesakes(write_lines, language, wiki):
    def item(id, kind):
        claims = {"P31": [{"mainsnak": {"datavalue": {"value": {"id": kind}}}}]}
        labels, sitelinks = {language[:2]: {"value": "Berg"}}, {wiki: {"title": "Ida Berg"}}
        return {"type": "item", "id": id, "labels": labels, "claims": claims, "sitelinks": sitelinks}

    entities = read(write_lines("dump.json", [item("Q1", "Q5"), item("Q2", "Q22808320")]), language=language)
    assert [(entity.id, entity.redirects) for entity in entities] == [("Q1", ["Ida_Berg"])]


def test_pictures_and_maps_stay_out_of_descriptions():
    page = '[[Imagem:Vista.JPG|mini|Vista]]<maplink>{"type": 1}</maplink>\nOslo é uma [[cidade]].'
    assert wikitext.parse(("Oslo", page), wikitext.Site(frozenset(), True)).sentence == "Oslo é uma cidade."


def test_articles_in_the_hubs_layout(tmp_path):
    rows = [
        {
            "id": "1",
            "url": "https://wiki.example/wiki/Tin_can",
            "title": "Tin can",
            "text": "A tin can holds food. Or not.",
        },
        {"id": "2", "url": "https://wiki.example/Can", "title": "Can", "text": "Can may refer to:\n\nTin can"},
    ]
    pq.write_table(pa.Table.from_pylist(rows), tmp_path / "train-00000-of-00001.parquet")
    expected = [Entity("Tin_can", "Tin can", "A tin can holds food.", url="https://wiki.example/wiki/Tin_can")]
    for source in (tmp_path / "train-00000-of-00001.parquet", tmp_path, f"hf:{tmp_path}"):
        assert read(source) == expected


def test_unused_columns_are_named(tmp_path, capsys):
    (tmp_path / "a.csv").write_text("SKU,Name,Synonyms\n1,A,B\n")
    assert read(tmp_path / "a.csv", columns={"id": "SKU"}) == [Entity("1", "A", attributes={"Synonyms": "B"})]
    assert "do not affect links: Synonyms." in capsys.readouterr().err
