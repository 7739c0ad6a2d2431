import json
import sys

import numpy as np
import pytest
import torch

from joint import JointError, Linker
from joint.kb import segment
from joint.kb.build import build
from joint.kb.entities import Entity
from joint.kb.importers.sources import read_entities
from joint.kb.indexes import faiss_index, faiss_process, vector_index
from joint.kb.indexes.aliases import normalize
from joint.kb.store import EntityStore
from joint.kb.vocabulary import quantize

ENTITIES = [
    Entity("007", "Mercury (planet)", aliases=["Mercury"], alias_counts=[6], redirects=["Hermes", "Hg"]),
    Entity("Hg", "Mercury (element)", aliases=["mercury", "Quicksilver"], alias_counts=[3, 1]),
    Entity("Z", "Émile Zola"),
]


@pytest.fixture
def kb(tmp_path, linker):
    build(ENTITIES, linker.network.entity_encoder, tmp_path / "kb")
    return EntityStore(tmp_path / "kb")


def test_ids_resolve_through_redirects(kb):
    assert [kb.resolve(id) for id in ("007", "Hermes", "Hg", "7")] == ["007", "007", "Hg", None]


def test_aliases_have_priors(kb):
    name, entries = kb.lookup([normalize(n) for n in ("MERCURY", "nobody", "emile  zola", "Zola")], 5)
    assert (name.tolist(), entries["row"].tolist()) == ([0, 0, 2, 3], [0, 1, 2, 2])
    assert entries["prior"][:2] == pytest.approx([0.6, 0.3])


def test_an_interrupted_build_leaves_the_old_kb(kb, linker):
    def interrupted():
        yield Entity("new", "New")
        raise KeyboardInterrupt

    before = set(kb.folder.iterdir())
    with pytest.raises(KeyboardInterrupt):
        build(interrupted(), linker.network.entity_encoder, kb.folder)
    assert set(kb.folder.iterdir()) == before
    assert EntityStore(kb.folder).resolve("Z") == "Z"


def test_a_build_never_takes_over_another_folder(tmp_path, linker):
    (tmp_path / "thesis.txt").write_text("mine")
    with pytest.raises(JointError, match="exists and is not a knowledge base"):
        build(ENTITIES, linker.network.entity_encoder, tmp_path)


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({"id": "a", "name": "Again"}, "the id 'a' is used twice"),
        ({"id": "b", "title": "B"}, "an entity needs `name`"),
        ({"id": "b", "name": "B", "aliases": {"Bee": "many"}}, "popularity and alias counts must be numbers"),
    ],
)
def test_a_bad_entity_names_its_line(write_lines, record, message):
    with pytest.raises(JointError, match=f"kb.jsonl:2: {message}"):
        list(read_entities([write_lines("kb.jsonl", [{"id": "a", "name": "A"}, record])]))


@pytest.mark.parametrize("name", ["entities.arrow", "vectors.bin", "index.faiss"])
def test_a_cut_off_kb_is_refused(kb, name):
    path = kb.folder / kb.manifest.data / name
    whole = path.read_bytes()
    path.unlink()
    path.write_bytes(whole[: len(whole) // 2])
    with pytest.raises(JointError, match="damaged"):
        Linker.load(kb=kb.folder)


def test_a_newer_kb_is_refused(kb):
    (kb.folder / "kb.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(JointError, match="newer"):
        EntityStore(kb.folder)


@pytest.mark.parametrize(("size", "is_compressed"), [(32, False), (64, True)])
def test_a_large_kb_gets_an_approximate_index_that_finds_its_vectors(size, is_compressed, tmp_path, monkeypatch):
    monkeypatch.setattr(faiss_index, "EXACT_UP_TO", 100)
    if is_compressed:
        monkeypatch.setattr(faiss_index, "_BYTES_UP_TO", 100)
    vectors = torch.nn.functional.normalize(torch.randn(4000, size, generator=torch.manual_seed(0)))
    vectors.half().numpy().tofile(tmp_path / "vectors")
    vector_index.write_index(tmp_path / "vectors", size, tmp_path / "index")
    assert ((tmp_path / "index").stat().st_size < vectors.numel()) == is_compressed
    opened = vector_index.VectorIndex(tmp_path / "index", vectors.numpy())
    assert len(opened._centroids) > vector_index._PROBES
    assert np.array_equal(opened.search(vectors[:200], 1)[1][:, 0], range(200))


def test_faiss_in_a_process_of_its_own_finds_the_same(kb, linker, tmp_path, monkeypatch):
    queries = torch.randn(5, 192, generator=torch.manual_seed(0))
    monkeypatch.setattr(faiss_process, "IS_NEEDED", True)
    monkeypatch.setitem(sys.modules, "joint.kb.indexes.faiss_index", None)  # so that this process cannot use it
    build(ENTITIES, linker.network.entity_encoder, tmp_path / "Zoë 東京")
    apart = EntityStore(tmp_path / "Zoë 東京")
    assert torch.equal(apart.nearest(queries, 2), kb.nearest(queries, 2))

    remote = apart.base.index._index
    first_child, remote._parent = remote._child, 0  # as in a fork
    assert torch.equal(apart.nearest(queries, 2), kb.nearest(queries, 2)) and remote._child is not first_child
    with pytest.raises(FileNotFoundError):
        faiss_process.new_index().open(tmp_path / "nothing")


def test_features_read_the_same_once_their_pages_are_given_back(kb, monkeypatch):
    rows = np.array([2, 0])
    expected = kb.feature("vectors", rows)
    monkeypatch.setattr(segment, "_RESIDENT_BYTES", 0)
    assert expected.any() and all(np.array_equal(kb.feature("vectors", rows), expected) for _ in range(2))


def test_quantizing_twice_changes_nothing():
    codes, scales = quantize(torch.randn(5000, 64, generator=torch.manual_seed(0)) / 20)
    again = quantize(codes * scales.float())
    assert torch.equal(codes, again[0]) and torch.equal(scales, again[1])
