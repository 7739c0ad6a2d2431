from dataclasses import replace

import pytest

import joint as library
from joint import JointError, KnowledgeBase
from joint.apps.review.corrections import Review
from joint.apps.review.linked_file import LinkedFile
from tests.marked import marked

ROWS = [
    {"id": "1", "name": "Ida Berg", "team": "Audit"},
    {"id": "2", "name": "Ida Holm", "description": "An auditor.", "aliases": ["Holmie"], "team": "Old", "desk": "4"},
    {"id": "3", "name": "Omar Haddad", "redirects": ["03"]},
]


@pytest.fixture
def kb(tmp_path):
    return KnowledgeBase.build(ROWS, tmp_path / "kb")


def test_two_rows_become_one_and_the_old_id_a_redirect(joint, kb):
    assert joint("kb", "merge", kb.folder, "1", "2")[0] == 0
    merged = KnowledgeBase.open(kb.folder)
    ida = merged.get("2")
    assert (len(merged), ida.id, ida.name, ida.description) == (2, "1", "Ida Berg", "An auditor.")
    assert set(ida.aliases) == {"Ida Holm", "Holmie"} and ida.attributes == {"team": "Audit", "desk": "4"}
    assert merged.search("Holmie")[0].id == "1"
    merged.merge("03", "1")
    merged.reindex()
    assert {merged.get(id).id for id in ("1", "2", "3", "03")} == {"3"}


@pytest.mark.parametrize(("others", "cause"), [(["2", "9"], "has no entity '9'"), ("1", "needs two entities")])
def test_a_bad_merger_changes_nothing(kb, others, cause):
    with pytest.raises(JointError, match=cause):
        kb.merge("1", others)
    assert len(KnowledgeBase.open(kb.folder)) == 3


def test_a_review_follows_the_redirect(joint, kb, tmp_path):
    document, path = marked("[Ida Berg|a=1] rang. Later [Ida Holm|b=2] wrote.", "note"), tmp_path / "linked.jsonl"
    library.write(replace(document, mentions=[replace(m, confirmed=True) for m in document.mentions]), path)
    kb.merge("1", "2")
    assert [mention.entity for mention in Review(LinkedFile(path), str(kb.folder)).document(0).mentions] == ["1", "1"]
    status, _, message = joint("predict", path, "--kb", kb.folder, "-o", path)
    assert status == 0, message
    [again] = library.read(path)
    assert [(m.entity, m.name, m.confirmed) for m in again.mentions] == [("1", "Ida Berg", True)] * 2
    assert library.evaluate(path, [again], kb=kb)["link_f1"] == 1
