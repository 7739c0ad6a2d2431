"""The bundled French model, as a user meets it: with no option."""

import pytest

import joint
from joint import KnowledgeBase, Linker
from joint.paths import BUNDLED_CHECKPOINTS

pytestmark = pytest.mark.slow

ENGLISH = "Marie Curie left Warsaw in 1891, and she never lived in Poland again."
FRENCH = "Marie Curie a quitté Varsovie en 1891. Elle a ensuite vécu à Londres et en Allemagne."


@pytest.fixture(scope="module")
def default():
    return Linker.load()


def links(document):
    return {mention.text: mention.entity for mention in document.mentions}


def test_french_names_get_the_default_kbs_english_ids(default):
    english, french = default([ENGLISH, FRENCH])
    assert (english.language, french.language, links(english)["she"]) == ("en", "fr", "Marie_Curie")
    assert [links(french)[text] for text in ("Elle", "Varsovie", "Londres")] == ["Marie_Curie", "Warsaw", "London"]
    assert "Marie Curie a ensuite" in french.resolved_text()


def test_a_later_description_overrules_the_famous_bearer_of_a_name(default):
    sequels = ["Cette petite ville du Texas a été fondée en 1845.", "Cette grande ville attire beaucoup de visiteurs."]
    documents = default([f"Il habite à Paris. {sequel}" for sequel in sequels])
    assert [document.language for document in documents] == ["fr", "fr"]
    assert [links(document)["Paris"] for document in documents] == ["Paris,_Texas", "Paris"]
    assert "ville" in KnowledgeBase.open("wikipedia-fr").get("Paris,_Texas").description.split()


def test_one_table_serves_both_languages(tmp_path):
    kb = KnowledgeBase.build([{"id": "1", "name": "Hélène Fabre"}, {"id": "2", "name": "Marc Lenoir"}], tmp_path / "kb")
    mail = "De : Helene Fabre\nÀ : Marc Lenoir\n\nBonjour Marc,\n\nJe pars demain. Peux-tu signer le contrat ?"
    french, english = Linker.load(kb=kb)([mail, "Marc Lenoir said that he would sign the contract on Monday."])
    assert [links(french)[text] for text in ("Helene Fabre", "Je", "tu")] == ["1", "1", "2"]
    assert links(english)["he"] == "2" and BUNDLED_CHECKPOINTS["french"].stat().st_size < 30e6


def test_its_chains_on_democrats_short_texts(data, default):
    documents = [each for each in joint.read(data / "french" / "democrat" / "dev.jsonl.gz") if len(each.text) < 1500]
    gold = [document.unsegmented() for document in documents]
    assert joint.evaluate(gold, default([document.unannotated() for document in gold]))["conll_f1"] > 0.68
