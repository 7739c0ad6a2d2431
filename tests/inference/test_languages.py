import pickle
import warnings

import pytest

from joint import Document, JointError, Linker
from joint.checkpoints.checkpoint import read, write
from joint.paths import BUNDLED_CHECKPOINTS, RELEASED_CHECKPOINT
from joint.text.identification import identify_language

ENGLISH = "Marie Curie was born in Warsaw, and she spent most of her life in France."
FRENCH = "Marie Curie est née à Varsovie, et l'histoire retient qu'elle a vécu en France."
GERMAN = "Marie Curie wurde in Warschau geboren, und sie hat lange in Frankreich gelebt."


@pytest.fixture(scope="module")
def stand_in(tmp_path_factory):
    """The default model with a threshold at which it links nothing, so that its output can be told apart."""
    checkpoint, path = read(RELEASED_CHECKPOINT), tmp_path_factory.mktemp("french") / "french.ckpt"
    checkpoint["joint"]["config"] |= {"language": "fr", "link_threshold": 1.0}
    write(checkpoint, path)
    return path


@pytest.fixture
def with_french(stand_in, monkeypatch):
    monkeypatch.setitem(BUNDLED_CHECKPOINTS, "french", stand_in)


@pytest.mark.parametrize(
    ("text", "code"),
    [(ENGLISH, "en"), (f"\0{FRENCH}\ud800\uffff", "fr"), (GERMAN, "de"), ("Tokyo hotels", None), ("12 " * 30, None)],
)
def test_only_a_sure_language_is_told(text, code):
    assert identify_language(text) == code


def test_each_document_goes_to_the_model_of_its_language(with_french, capsys):
    linker = pickle.loads(pickle.dumps(Linker.load(kb="sample")))
    assert linker(ENGLISH).language == "en" and "french" not in capsys.readouterr().err
    documents = linker([FRENCH, ENGLISH, "Marie Curie", Document(ENGLISH, language="fr")])
    assert [document.language for document in documents] == ["fr", "en", "en", "fr"]
    assert [any(m.entity for m in document.mentions) for document in documents] == [False, True, True, False]
    assert capsys.readouterr().err.count("french") == 1


def test_a_given_language_counts_for_every_document(with_french):
    linker = Linker.load(kb="sample", language="fr")
    assert linker.network.languages == ["fr"] and linker(Document(ENGLISH, language="en")).language == "fr"
    with pytest.raises(JointError, match="such as en or fr, not 'French'"):
        Linker.load(language="French")


def test_a_document_in_a_language_that_the_model_lacks_is_named(with_french):
    linker = Linker.load("released", "sample")
    with warnings.catch_warnings(record=True) as given:
        warnings.simplefilter("always")
        documents = linker([Document(text, id) for id, text in enumerate([ENGLISH, GERMAN, FRENCH])])
    assert [document.language for document in documents] == ["en", "de", "fr"]
    assert [str(warning.message).partition(",")[0] for warning in given] == [
        "document 1 is in the language 'de'",
        "document 2 is in the language 'fr'",
    ]


@pytest.mark.parametrize("own", ["English", "en", 3])
def test_a_users_own_language_field_passes_through(linker, own):
    linked = linker(Document.from_dict({"text": ENGLISH, "language": own}))
    assert linked.extra == {"language": own} and linked.to_dict()["language"] == own
