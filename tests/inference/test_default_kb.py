"""Linking with no KB of one's own. The texts are made up."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from joint import KnowledgeBase, Linker
from joint.kb import build


@pytest.fixture(scope="module")
def default():
    return Linker.load()


def links(document):
    return {mention.text: mention.entity for mention in document.mentions}


@pytest.mark.parametrize(
    ("text", "name", "entity"),
    [
        ("Georgia shares a border with Armenia and Turkey.", "Georgia", "Georgia_(country)"),
        pytest.param(
            *("Savannah is the oldest city in Georgia.", "Georgia", "Georgia_(U.S._state)"),
            marks=pytest.mark.xfail(reason="no feature says which region a nearby town lies in", strict=True),
        ),
        ("Jaguar recalled its electric cars.", "Jaguar", "Jaguar_Cars"),
        ("Apollo 11 landed, and Apollo 13 did not.", "Apollo 13", "Apollo_13"),
        ("He fought in World War I and wrote about World War II.", "World War I", "World_War_I"),
        ("The Norfolk Angling and Sailing Association (NASA) met. Then NASA held a raffle.", "NASA", None),
    ],
)
def test_context_and_numbers_choose_the_entity(default, text, name, entity):
    assert links(default(text))[name] == entity


@pytest.mark.parametrize(
    ("person", "entity"),
    [
        ("French president Emmanuel Macron", "Emmanuel_Macron"),
        ("New York mayor Michael Bloomberg", "Michael_Bloomberg"),
    ],
)
def test_a_person_is_not_linked_to_their_office(default, person, entity):
    linked = links(default(f"{person} opened the park. He spoke for an hour."))
    assert linked[person] == linked["He"] == entity


def test_concepts_are_linked_on_request(default):
    text = "Farmers in Kenya grow coffee."
    assert [links(default(text, link=link))["coffee"] for link in (None, "all")] == [None, "Coffee"]


def test_links_have_wikipedias_urls(default):
    assert default("She flew to Warsaw.").mentions[-1].url == "https://en.wikipedia.org/wiki/Warsaw"


def test_scores_do_not_depend_on_the_scale_of_the_counts(default, tmp_path):
    entities = [e for name in ("Georgia", "Paris", "Jordan", "Lincoln") for e in default.kb.search(name, 40)]

    def scores(scale):
        scaled = {
            e.id: replace(e, popularity=scale * e.popularity, alias_counts=[scale * n for n in e.alias_counts])
            for e in entities
        }
        linker = Linker.load(kb=KnowledgeBase.build(scaled.values(), tmp_path / str(scale)))
        chains = linker("Jordan flew from Paris to Georgia with Lincoln.").chains
        return {
            (chain.id, link.entity): link.score for chain in chains for link in chain.options() if link.score > 0.01
        }

    plain = scores(1)
    assert len(plain) > 6 and scores(300) == pytest.approx(plain, abs=5e-3)


def test_two_first_uses_build_it_once(linker, tmp_path, monkeypatch):
    monkeypatch.setenv("JOINT_CACHE", str(tmp_path))
    builds, real = [], build.build
    monkeypatch.setattr(build, "build", lambda *arguments, **options: builds.append(real(*arguments, **options)))
    with ThreadPoolExecutor(2) as pool:
        one, other = pool.map(build.build_bundled, ["sample"] * 2, [linker.network.entity_encoder] * 2)
    assert one == other and builds == [len(linker.kb)]


def test_changes_to_a_bundled_kb_stay_with_their_object(joint, tmp_path, write_lines):
    kb = KnowledgeBase.open("sample")
    kb.remove("Warsaw")
    assert "Warsaw" not in kb and "Warsaw" in KnowledgeBase.open("sample")
    status, _, message = joint("kb", "remove", "sample", "Warsaw")
    assert status == 1 and "joint kb build sample" in message
    mine = write_lines("mine.jsonl", [{"id": "x", "name": "Norvane"}])
    assert joint("kb", "build", "sample", mine, "-o", tmp_path / "kb")[0] == 0
    assert len(KnowledgeBase.open(tmp_path / "kb")) == len(kb) + 2
