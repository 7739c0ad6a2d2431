from copy import deepcopy
from dataclasses import replace

import pytest
import torch

import joint as library
from joint import Document, JointError, KnowledgeBase, Linker, Mention
from joint.checkpoints.checkpoint import load_network
from joint.paths import RELEASED_CHECKPOINT, SAMPLE, SAMPLE_KB
from joint.training.cli import train
from joint.training.data.datamodule import JointData
from joint.training.data.held_out import HeldOut
from joint.training.finetune.rehearsal import Rehearsal
from joint.training.finetune.retention import Retention

pytestmark = pytest.mark.slow

FINE_TUNE = ["--config=configs/finetune.yaml", "--trainer.logger=false", "--data.workers=0"]
STAFF = {"1": "Ida Berg", "2": "Omar Haddad", "3": "Wei Chen", "4": "Lucia Rossi"}
STRANGERS = ["Peter Novak", "Grace Adeyemi", "Hans Keller"]


@pytest.mark.parametrize("chain", [None, 0])
def test_a_table_is_learnt_and_strangers_and_other_names_stay(joint, tmp_path, linker, chain):
    kb = KnowledgeBase.build([{"id": id, "name": name} for id, name in STAFF.items()], tmp_path / "kb")
    documents = [
        Document(f"{name} met {stranger} in Oslo on Monday.", mentions=[Mention(0, len(name), chain=chain, entity=id)])
        for id, name in STAFF.items()
        for stranger in STRANGERS
    ]
    library.write(documents, tmp_path / "mine.jsonl")
    data = ["--data.train", tmp_path / "mine.jsonl", "--data.kb", kb.folder, "--run_dir", tmp_path / "run"]
    status, output, messages = joint("train", *FINE_TUNE, *data, "--trainer.max_epochs=2")
    assert status == 0 and "scoring on 3 that are held out" in messages and "only links are tuned" in messages
    assert "Before" in output and "Dictionary" in output

    tuned = Linker.load(tmp_path / "run" / "model.ckpt", kb)
    assert not torch.equal(*(one.network.chain_scorer.rivals.weight for one in (tuned, linker)))
    torch.testing.assert_close(*(one.network.antecedent_scorer.state_dict() for one in (tuned, linker)))
    found = tuned("Marta Silva said that she would visit Wei Chen in Lisbon.").mentions
    assert {m.text: m.entity for m in found} == {"Marta Silva": None, "she": None, "Wei Chen": "3", "Lisbon": None}


def test_new_types_are_learnt_beside_the_old(tmp_path, write_lines, linker):
    record = {
        "text": "Marie Curie flew the Kestrel to Warsaw.",
        "mentions": [{"start": 17, "end": 28, "type": "drone"}],
    }
    names = {"text": "Paris fell.", "mentions": [{"start": 0, "end": 5, "entity": "Paris"}]}
    mine = write_lines("mine.jsonl", [record, names | {"layers": ["mentions", "names-only", "links"]}])
    data = [f"--data.train={mine}", f"--data.dev={mine}", f"--data.kb={SAMPLE_KB}", f"--run_dir={tmp_path / 'run'}"]
    cli = train([*FINE_TUNE, *data, "--trainer.max_epochs=1"])
    taught = {mention.text: mention.type for mention in cli.datamodule.train[0].mentions}
    assert taught == {"the Kestrel": "drone", "Marie Curie": "person", "Warsaw": "place"}
    tuned = Linker.load(tmp_path / "run" / "model.ckpt", "sample")
    assert tuned.network.labels.types == [*linker.network.labels.types, "drone"]
    networks = map(load_network, (tmp_path / "run" / "model.ckpt", RELEASED_CHECKPOINT))
    assert not torch.equal(*(network.detector.proposer.start[0].bias for network in networks))
    assert [m.entity for m in tuned("Marie Curie said that she won.").mentions] == ["Marie_Curie", "Marie_Curie"]


@pytest.mark.parametrize(("chain", "layers"), [(None, set()), (1, {"chains"})])
def test_an_unmarked_name_is_taught_as_nil_unless_it_is_chained_to_a_marked_one(tmp_path, linker, chain, layers):
    kb = KnowledgeBase.build([{"id": id, "name": name} for id, name in STAFF.items()], tmp_path / "kb")
    text = "Ida Berg met Peter Novak in the morning. Berg then left."
    document = Document(text, mentions=[Mention(0, 8, chain=chain, entity="1")], layers={"partial", "links", *layers})
    taught = Retention(linker.network, Linker.load(kb=kb).store).for_training(document)
    assert {m.text: m.entity for m in taught.mentions} == {"Ida Berg": "1", "Peter Novak": None}
    assert len(taught.clusters()) == 2


def test_a_document_that_marks_all_its_mentions_is_taken_at_its_word(linker):
    document = next(library.read(SAMPLE / "dev.jsonl"))
    assert Retention(linker.network, linker.store).for_training(document) == document


def test_a_reviewed_file_teaches_only_what_was_checked(tmp_path, linker):
    documents = linker(["Marie Curie left Warsaw.", "Paris fell.", "Warsaw rose.", "Nobody looked at Paris."])
    for document in documents[:3]:
        document.mentions[0].confirmed = True
    library.write([replace(d, layers=d.layers | {"reviewed"}) for d in documents], tmp_path / "a.jsonl")
    data = JointData(str(tmp_path / "a.jsonl"), kb="sample")
    data.setup("fit")
    data.retain(Retention(linker.network, linker.store))
    assert [[m.text for m in d.mentions] for d in (*data.train, *data.dev)] == [["Marie Curie"], ["Warsaw"], ["Paris"]]
    assert "Warsaw" in [chain.entity for chain in data.train[0].chains]  # so its unchecked link is not taught as wrong


def test_a_repeated_text_is_never_on_both_sides():
    held_out = HeldOut()
    kept = list(held_out.take_from([Document(str(number % 20)) for number in range(40)]))
    assert len(held_out.documents) == 4 and len(kept) == 32
    assert not {document.text for document in kept} & {document.text for document in held_out.documents}


@pytest.mark.parametrize(
    ("layers", "cause"), [([], "too few"), (["reviewed"], "nothing in --data.train has been checked")]
)
def test_too_little_data_is_refused(write_lines, layers, cause):
    record = {"text": "Paris fell.", "mentions": [{"start": 0, "end": 5}], "layers": ["mentions", *layers]}
    with pytest.raises(JointError, match=cause):
        JointData(str(write_lines("a.jsonl", [record]))).setup("fit")


def test_rehearsal_pulls_only_as_far_as_the_linker_has_drifted():
    start = load_network(RELEASED_CHECKPOINT)
    rehearsal, drifted = Rehearsal(start), deepcopy(start)
    assert all(abs(rehearsal.loss(drifted, seed).item()) < 1e-3 for seed in range(3))
    bias = drifted.chain_scorer.nil[-1].bias
    bias.data += 2
    rehearsal.loss(drifted, 0).backward()
    assert bias.grad.item() > 0.1
