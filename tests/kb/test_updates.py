import json
import random
from itertools import count

import pytest
import torch

from joint import JointError, KnowledgeBase
from joint.kb import segment
from joint.kb import update as updating
from joint.kb.build import build, reindex
from joint.kb.entities import Entity
from joint.kb.indexes.aliases import normalize
from joint.kb.store import EntityStore
from joint.kb.update import update

WORDS = ["Amber", "Birch", "Cedar", "Delta", "Ember"]


def random_entity(id, draw):
    name, alias = " ".join(draw.sample(WORDS, 2)), draw.choice(WORDS)
    about = " ".join(draw.choices(["river", "town", "song", "ship", "firm", "old", "new"], k=5))
    return Entity(id, name, about, draw.randrange(1, 500), [alias], [draw.randrange(9)], [f"old-{id}"])


def seen_by_the_model(kb, queries):
    name, entries = kb.lookup([normalize(f"{a} {b}") for a in WORDS for b in ("", *WORDS)], 100)
    facts = [entries[column].round(5).tolist() for column in ("source", "count", "prior", "rivals")]
    aliases = sorted(zip(name.tolist(), kb.column("id", entries["row"].tolist()), *facts, strict=True))
    nearest = kb.feature("vectors", kb.nearest(queries, 3).flatten().numpy()).tolist()
    return len(kb), aliases, nearest, [kb.resolve(f"{old}{id}") for old in ("", "old-") for id in range(20)]


@pytest.mark.parametrize("seed", range(2))
def test_a_changed_kb_equals_one_built_afresh(tmp_path, linker, seed):
    draw, encoder = random.Random(seed), linker.network.entity_encoder
    entities = {str(id): random_entity(str(id), draw) for id in range(12)}
    build(entities.values(), encoder, tmp_path / "changed")
    queries = torch.randn(5, 192, generator=torch.manual_seed(seed))
    for number in (0, 4, 4):
        added = [random_entity(str(id), draw) for id in draw.sample(range(20), number)]
        removed = draw.sample(sorted(entities.keys() - {entity.id for entity in added}), 2)
        entities = {id: e for id, e in entities.items() if id not in removed} | {e.id: e for e in added}
        update(tmp_path / "changed", encoder, added, removed)
        build(entities.values(), encoder, tmp_path / "fresh")
        expected = seen_by_the_model(EntityStore(tmp_path / "fresh"), queries)
        assert seen_by_the_model(EntityStore(tmp_path / "changed"), queries) == expected
    reindex(tmp_path / "changed", encoder)
    assert seen_by_the_model(EntityStore(tmp_path / "changed"), queries) == expected


def test_an_update_that_fails_changes_nothing(tmp_path, linker, monkeypatch):
    build([Entity("a", "Amber", redirects=["alpha"])], linker.network.entity_encoder, tmp_path / "kb")
    before = {path: path.read_bytes() for path in (tmp_path / "kb").rglob("*") if path.is_file()}
    for ids, message in ((["b"], "has no entity 'b'"), (["alpha"], "redirects to 'a'"), (["a"], "at least one")):
        with pytest.raises(JointError, match=message):
            update(tmp_path / "kb", linker.network.entity_encoder, removed=ids)
    monkeypatch.setattr(updating, "write_aliases", lambda *_: (_ for _ in ()).throw(KeyboardInterrupt))
    with pytest.raises(KeyboardInterrupt):
        update(tmp_path / "kb", linker.network.entity_encoder, [Entity("b", "Birch")])
    assert {path: path.read_bytes() for path in (tmp_path / "kb").rglob("*") if path.is_file()} == before


@pytest.mark.parametrize("step", ["_read_table", "read_derived"])
@pytest.mark.parametrize("moment", [1, 2])
def test_a_kb_that_changes_while_it_is_opened_is_opened_again(tmp_path, linker, monkeypatch, step, moment):
    folder, encoder, calls, read = tmp_path / "kb", linker.network.entity_encoder, count(1), getattr(segment, step)
    build([Entity("a", "Amber")], encoder, folder)
    update(folder, encoder, [Entity("b", "Birch")])

    def overtaken(*arguments):
        if next(calls) == moment:
            update(folder, encoder, [Entity("c", "Cedar")])
        return read(*arguments)

    monkeypatch.setattr(segment, step, overtaken)
    assert [entity.id for entity in EntityStore(folder)] == ["a", "b", "c"]


def test_an_open_kb_outlasts_its_rebuilding(tmp_path, linker):
    build([Entity("a", "Amber")], linker.network.entity_encoder, tmp_path / "kb")
    opened = KnowledgeBase.open(tmp_path / "kb")
    build([Entity("b", "Birch")], linker.network.entity_encoder, tmp_path / "kb")
    assert [entity.id for entity in opened.search("amber")] == ["a"]


def test_the_commands(joint, tmp_path):
    kb = tmp_path / "kb"
    (tmp_path / "a.csv").write_text("id,name,description\n1,Harbour Bakery,Bakes bread\n2,Zephyr,Makes wind turbines\n")
    (tmp_path / "b.csv").write_text("id,name\n1,Quay Bakery\n3 x,Lantern\n")
    joint("kb", "build", tmp_path / "a.csv", "-o", kb)
    assert (
        "Added 1 and updated 1" in joint("kb", "add", kb, tmp_path / "b.csv", "--url-prefix", "https://a.example/")[2]
    )
    assert (
        json.loads(joint("kb", "search", kb, "lantern", "--json", "--limit", 1)[1])["url"] == "https://a.example/3%20x"
    )
    assert "Zephyr" in joint("kb", "search", kb, "turbines", "--limit", 1)[1]
    assert "Removed 1" in joint("kb", "remove", kb, "3 x")[2]
    info = json.loads(joint("kb", "info", kb, "--json")[1])
    assert (info["entities"], info["with_a_description"], info["with_a_url"]) == (2, 2, 1)
