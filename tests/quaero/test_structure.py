import io
from dataclasses import asdict, replace

import pytest
import torch

from joint import Document, JointError, Mention, formats
from joint.formats.taxonomy import load_taxonomy
from joint.formats.validation import validate
from joint.formats.writing import write
from joint.inference.predictor import predict
from joint.model.config import ModelConfig
from joint.model.labels import Labels
from joint.model.network import Network
from joint.quaero.levels import levels
from joint.training.cli import train
from joint.training.data.passages import passages

TAGGED = (
    "le <func.ind> <kind> ministre </kind> du <org.adm> <name> Budget </name> </org.adm> </func.ind> parle\n"
    "la <org.adm> <loc.adm.nat> <name> Suisse </name> </loc.adm.nat> </org.adm> vote &lt; 3\n"
)
QUAERO = load_taxonomy("quaero")


@pytest.fixture
def inline(tmp_path):
    def read(text):
        (tmp_path / "a.ne").write_text(text, encoding="utf-8")
        return next(formats.read(tmp_path / "a.ne"))

    return read


def written(documents, format):
    stream = io.StringIO()
    write(documents, format, stream)
    return stream.getvalue()


def test_inline_tags(inline, tmp_path):
    document = inline(TAGGED)
    assert [(m.text, m.type, m.intended) for m in document.mentions] == [
        ("ministre du Budget", "func.ind", None),
        ("Budget", "org.adm", None),
        ("Suisse", "loc.adm.nat", "org.adm"),
    ]
    assert [c.type for c in document.components] == ["kind", "name", "name"] and not validate(document, QUAERO)
    assert inline(TAGGED.replace("> ", ">").replace(" <", "<")) == document
    for name, format in (("b.jsonl", "jsonl"), ("b.tsv", "hipe")):
        (tmp_path / name).write_text(written([document], format), encoding="utf-8")
        assert written(formats.read(tmp_path / name), "inline") == TAGGED


@pytest.mark.parametrize(
    ("text", "message"),
    [("a\n<event> b\nc", ":2: <event> is never closed"), ("a\n<name> b </kind>", ":2: </kind> closes nothing")],
)
def test_unbalanced_tags_name_their_line(inline, text, message):
    with pytest.raises(JointError, match=message):
        inline(text)


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("<pers.alien> <name> a </name> </pers.alien>", "unknown tag"),
        ("<event> <kind> a <name> b </kind> c </name> </event>", "crossing spans"),
        ("<name> a </name>", "component outside an entity"),
        ("<org.ent> <name.first> a </name.first> </org.ent>", "component under the wrong type"),
        ("<event> a </event>", "entity with no component"),
    ],
)
def test_a_fault_is_a_warning(inline, joint, tmp_path, text, problem):
    assert [fault.problem for fault in validate(inline(text), QUAERO)] == [problem]
    status, output, messages = joint("convert", tmp_path / "a.ne")
    assert status == 0 and output and problem in messages


def test_a_component_may_hold_an_entity(inline):
    text = "<amount> <val> 3 </val> <object> <pers.coll> <kind> hommes </kind> </pers.coll> </object> </amount>\n"
    assert written([inline(text)], "inline") == text


def test_hipes_components_are_optional():
    assert not validate(Document("Bern", mentions=[Mention(0, 4, type="loc.adm.town")]), load_taxonomy("hipe"))


def test_hipe_round_trip_and_passages(data, tmp_path):
    documents = list(formats.read(data / "hipe" / "HIPE-2022-v2.1-hipe2020-test-fr.tsv"))
    assert [sum(map(len, level)) for level in zip(*map(levels, documents), strict=True)][:2] == [1600, 1600]
    (tmp_path / "a.tsv").write_text(written(documents, "hipe"), encoding="utf-8")
    for back, document in zip(formats.read(tmp_path / "a.tsv"), documents, strict=True):
        assert replace(back, sentences=None) == replace(document, sentences=None)  # none may end inside a mention
    parts = [passage for document in documents for passage in passages(document, 300)]
    assert len(parts) > 100 and "".join(p.text for p in parts) == "".join(d.text for d in documents)
    assert [m.text for p in parts for m in p.mentions] == [m.text for d in documents for m in d.mentions]


@pytest.mark.parametrize("seed", range(3))
def test_even_random_weights_give_a_well_formed_tree(linker, seed):
    torch.manual_seed(seed)
    labels = Labels(QUAERO.types, [c for tags in QUAERO.components.values() for c in tags], taxonomy=asdict(QUAERO))
    network = Network(ModelConfig(size=32), linker.network.encoder, linker.store.vocabulary, labels).eval()
    with torch.no_grad():
        network.detector.proposer.width.normal_(2)
        network.detector.mention_encoder.classify[-1].bias[0] = 0.1
        network.detector.structure.component[-1].bias[0] = 3.2
    document = predict(network, linker.store, Document("Le ministre du Budget parle à Berne. " * 20)).joint()
    assert len(document.mentions) > 3 and document.components and not validate(document, QUAERO)
    assert all(len(cluster) == 1 and not cluster[0].entity for cluster in document.clusters())


@pytest.mark.slow
def test_the_structure_is_learnt(tiny_encoder, joint, tmp_path):
    text = TAGGED.replace("ministre", "river").replace("Budget", "Paris").replace("Suisse", "Canada")
    (tmp_path / "a.ne").write_text(text, encoding="utf-8")
    data = [
        "--data.train",
        str(tmp_path / "a.ne"),
        "--data.dev",
        str(tmp_path / "a.ne"),
        "--run_dir",
        str(tmp_path / "run"),
    ]
    model = ["--model.encoder", str(tiny_encoder), "--model.size", "32", "--model.taxonomy", "quaero"]
    pace = ["--trainer.max_epochs", "60", "--trainer.check_val_every_n_epoch", "60", "--training.head_lr", "1e-2"]
    train([*data, *model, *pace, "--training.raw_text", "0", "--trainer.logger", "false", "--trainer.precision", "32"])
    assert (
        joint("predict", tmp_path / "a.ne", "--checkpoint", tmp_path / "run" / "model.ckpt", "--to", "inline")[1]
        == text
    )
