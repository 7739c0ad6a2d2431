import json
import shutil

import httpx
import pytest
from playwright.sync_api import expect

import joint
from joint import KnowledgeBase, Linker
from joint.apps.review.corrections import Review
from joint.apps.review.linked_file import LinkedFile

STAFF = [
    {"id": "1", "name": "Ida Berg", "description": "An engineer."},
    {"id": "2", "name": "Ida Holm", "description": "A lawyer."},
    {"id": "3", "name": "Omar Haddad", "description": "<b>The</b> chief executive."},
]
TEXTS = ["😀 Ida signed the deal with Quillon. Omar Haddad said that he was glad.", "Ida is in Oslo today."]


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("originals")
    linker = Linker.load(kb=KnowledgeBase.build(STAFF, folder / "kb"))
    documents = [joint.Document(text, f"{n}.txt", extra={"mine": 2**70}) for n, text in enumerate(TEXTS)]
    joint.write(linker(documents), folder / "linked.jsonl")
    return folder


@pytest.fixture(scope="module")
def served(originals, running, tmp_path_factory):
    folder = shutil.copytree(originals, tmp_path_factory.mktemp("review") / "own")
    with running("review", folder / "linked.jsonl", "--kb", folder / "kb") as (address, _):
        yield address, folder


@pytest.fixture
def address(served):
    return served[0]


@pytest.fixture
def file(served, originals):
    """It starts each test as it was linked, which the review must notice."""
    return shutil.copy(originals / "linked.jsonl", served[1] / "linked.jsonl")


def stored(file, number=0):
    return {mention.text: mention for mention in list(joint.read(file))[number].mentions}


def press(page, name, then="Saved"):
    page.locator("#status").evaluate("status => status.replaceChildren()")
    page.get_by_role("button", name=name, exact=True).first.click()
    expect(page.get_by_role("status")).to_contain_text(then, timeout=30_000)


def choose(page, text):
    page.locator(".text").get_by_text(text, exact=True).click()


def test_the_least_sure_link_is_corrected_here_and_elsewhere_and_undone(page, address, file, violations):
    page.goto(address)
    expect(page.locator("nav .item").first).to_contain_text("Ida")
    choose(page, "Ida")
    assert violations(page) == []
    page.get_by_role("searchbox", name="Search the KB").fill("Ida Holm")
    expect(page.locator("aside")).to_contain_text("A lawyer.")
    press(page, "Choose Ida Holm")
    ida = stored(file)["Ida"]
    assert (ida.entity, ida.name, ida.confirmed, stored(file, 1)["Ida"].confirmed) == ("2", "Ida Holm", True, False)
    assert violations(page) == []
    expect(page.locator(":focus")).to_have_text("Next to check")
    expect(page.locator(".offer input")).not_to_be_checked()  # it may as well be the other Ida
    page.locator(".offer input").check()
    press(page, "Apply to the ticked ones")
    assert (stored(file, 1)["Ida"].entity, stored(file, 1)["Ida"].confirmed) == ("2", True)

    page.reload()
    expect(page.locator(".text .confirmed")).to_have_text(["Ida"])
    press(page, "Undo", "Undone")
    assert stored(file)["Ida"].confirmed and not stored(file, 1)["Ida"].confirmed
    press(page, "Redo", "Redone")
    assert stored(file, 1)["Ida"].confirmed
    assert all(d.extra == {"mine": 2**70} and "reviewed" in d.layers for d in joint.read(file))


def test_confirming_saying_none_and_creating_an_entity(page, address, file):
    page.goto(address)
    choose(page, "he")
    press(page, "Confirm")
    assert [(m.entity, m.confirmed) for m in map(stored(file).get, ("Omar Haddad", "he"))] == [("3", True)] * 2
    expect(page.locator(":focus")).to_have_text("Next to check")
    press(page, "No entity")
    assert (stored(file)["he"].entity, stored(file)["he"].name, stored(file)["he"].confirmed) == (None, None, True)
    press(page, "Unconfirm")
    assert not stored(file)["he"].confirmed

    choose(page, "Quillon")
    page.get_by_text("Create an entity").click()
    page.get_by_label("Id (if").fill("3")
    press(page, "Create and link", "is that of Omar Haddad")
    page.get_by_label("Id (if").fill("")
    page.get_by_label("Name", exact=True).fill("ida berg")
    press(page, "Create and link", "has that name already, for Ida Berg (1)")
    page.get_by_label("Name", exact=True).fill("Quillon")
    press(page, "Create and link")
    assert KnowledgeBase.open(file.parent / "kb").get(stored(file)["Quillon"].entity).name == "Quillon"
    press(page, "Undo", "Undone")
    assert len(KnowledgeBase.open(file.parent / "kb")) == 3
    for button, size in (("Redo", 4), ("Undo", 3)):
        press(page, button, f"{button}ne")
        assert len(KnowledgeBase.open(file.parent / "kb")) == size


def test_chains_and_mentions_are_edited(page, address, file):
    page.goto(address)
    choose(page, "he")
    press(page, "Split off")
    assert stored(file)["he"].chain != stored(file)["Omar Haddad"].chain and stored(file)["he"].entity is None
    expect(page.locator(":focus")).to_have_text("Confirm: no entity")
    page.get_by_label("Another chain").select_option(label="Omar Haddad → Omar Haddad (1)")
    press(page, "Merge")
    assert (stored(file)["he"].entity, stored(file)["he"].placed) == ("3", True)
    page.get_by_label("Another chain").select_option(label="Quillon (1)")
    press(page, "Move there")
    assert stored(file)["he"].chain == stored(file)["Quillon"].chain
    press(page, "Remove")
    assert "he" not in stored(file)
    expect(page.locator(":focus")).to_have_text("Next to check")

    page.get_by_role("searchbox").first.fill("glad")
    page.locator("nav .item").click()
    press(page, "Add mention")
    assert "glad" in stored(file)
    expect(page.locator(".current")).to_have_text("glad")


def test_a_second_tab_cannot_overwrite_the_first(page, browser, address, file):
    other = browser.new_page()
    for tab in (page, other):
        tab.goto(address)
        choose(tab, "Omar Haddad")
    press(page, "Confirm")
    press(other, "No entity", "changed in another tab")
    assert stored(file)["he"].entity == "3"
    expect(other.locator(".text .confirmed")).to_have_count(2)
    other.close()


def test_undo_takes_back_only_this_tabs_changes_and_passes_over_a_conflict(page, browser, address, file):
    page.goto(address)
    page.get_by_role("button", name="Next document").click()
    choose(page, "Oslo")
    press(page, "Confirm: no entity")
    page.get_by_role("button", name="Previous document").click()
    choose(page, "Omar Haddad")
    press(page, "Confirm")
    other = browser.new_page()
    other.goto(address)
    choose(other, "Quillon")
    press(other, "Confirm: no entity")
    other.close()

    press(page, "Undo", "Not undone: “Omar Haddad” is Omar Haddad")
    press(page, "Undo", "Undone: “Oslo” has no entity")
    expect(page.locator(".current")).to_have_text("Oslo")
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()
    assert stored(file)["Quillon"].confirmed and stored(file)["he"].confirmed and not stored(file, 1)["Oslo"].confirmed


def test_undo_passes_over_a_document_that_another_program_has_changed(page, address, file):
    page.goto(f"{address}#2")
    choose(page, "Oslo")
    press(page, "Confirm: no entity")
    page.get_by_role("button", name="Previous document").click()
    choose(page, "he")
    press(page, "Confirm")
    first, second = joint.read(file)
    first.extra["note"] = "edited"
    joint.write([first, second], file)

    press(page, "Undo", "Not undone")
    press(page, "Undo", "Undone: “Oslo” has no entity")
    assert next(joint.read(file)).extra["note"] == "edited" and not stored(file, 1)["Oslo"].confirmed


def test_a_change_with_no_answer_is_not_said_to_be_lost(page, address, file):
    page.goto(address)
    choose(page, "he")
    page.evaluate("""() => {
        const send = fetch;
        window.fetch = (...request) => send(...request).then(() => Promise.reject(new TypeError("Failed to fetch")));
    }""")
    press(page, "Confirm", "may or may not be saved")
    assert stored(file)["he"].confirmed


def test_the_results_of_an_earlier_search_cannot_be_chosen(page, address, file):
    page.goto(address)
    choose(page, "Quillon")
    search, result = (
        page.get_by_role("searchbox", name="Search the KB"),
        page.get_by_role("button", name="Choose Ida H"),
    )
    search.fill("Holm")
    expect(result).to_be_visible()
    page.evaluate("() => { window.fetch = () => new Promise(() => {}); }")
    search.fill("Omar")
    expect(result).to_have_count(0)


def test_the_kb_is_opened_again_only_after_it_has_changed(originals, tmp_path):
    folder = shutil.copytree(originals, tmp_path / "own")
    review = Review(LinkedFile(folder / "linked.jsonl"), str(folder / "kb"))
    assert review.kb is review.kb
    KnowledgeBase.open(folder / "kb").add({"id": "4", "name": "Zoë Álvarez"})
    assert review.kb.search("Alv")[0].id == "4"


def test_a_merger_of_two_confirmed_links_asks_which(page, address, file):
    page.goto(address)
    for text, answer in (("Omar Haddad", "Confirm"), ("Quillon", "Confirm: no entity")):
        choose(page, text)
        press(page, answer)
    page.get_by_label("Another chain").select_option(label="Omar Haddad → Omar Haddad (2)")
    press(page, "Merge", "choose the one to keep")
    press(page, "Keep Omar Haddad (3)", "That chain’s link: Omar Haddad")
    assert stored(file)["Quillon"].entity == "3"


def test_a_change_that_is_made_during_a_save_follows_it(page, address, file):
    page.goto(address)
    choose(page, "he")
    page.evaluate("""() => {
        byId("confirm").click();
        viewer.choose(viewer.doc.mentions.find(({ text }) => text === "Quillon"));
        byId("confirm").click();
    }""")
    expect(page.get_by_role("status")).to_contain_text("Saved: “Quillon”")
    assert stored(file)["he"].confirmed and stored(file)["Quillon"].confirmed


def test_the_queue_leaves_out_dates_and_what_was_skipped_and_ignores_a_held_key(page, address, file):
    def name(start, end, score):
        return {"start": start, "end": end, "kind": "name", "chain": start, "entity": None, "score": score}

    mentions = [name(0, 4, 0.1), name(5, 11, 0.2), name(12, 16, 0.3), name(17, 21, 0.4)]
    file.write_text(json.dumps({"text": "Oslo Friday Lima Rome", "mentions": mentions}))
    page.goto(address)
    expect(page.locator("#progress")).to_have_text("0 of 3 checked")
    for _ in range(2):
        page.get_by_role("button", name="Next to check").click()
    page.keyboard.down("Enter")
    expect(page.locator("#progress")).to_have_text("1 of 3 checked")
    page.keyboard.down("Enter")  # again, as a held key repeats
    page.keyboard.up("Enter")
    expect(page.locator(".current")).to_have_text("Lima")
    page.keyboard.press("Enter")
    expect(page.locator(".current")).to_have_text("Rome")


def test_a_name_that_was_confirmed_as_no_entity_is_offered_a_link(page, address, file):
    page.goto(f"{address}#2")
    choose(page, "Ida")
    press(page, "No entity" if stored(file, 1)["Ida"].entity else "Confirm: no entity")
    page.get_by_role("button", name="Previous document").click()
    choose(page, "Ida")
    page.get_by_role("searchbox", name="Search the KB").fill("Hol")
    press(page, "Choose Ida Holm")
    expect(page.locator(".offer")).to_contain_text("confirmed: No entity")


def client_of(address):
    site, token = address.split("/?token=")
    return httpx.Client(base_url=site, params={"token": token}, trust_env=False, timeout=60)


def test_nothing_is_answered_without_the_token(address):
    with client_of(address) as client:
        for route in ("/", "/documents", "/download", "/entities", "/corrections", "/undo"):
            for token in ("", "guessé"):
                assert client.get(route, params={"token": token}).status_code == 403


def confirmation(client):
    version = client.get("/documents").json()["documents"]["1"]["version"]
    targets = [{"document": 1, "version": version, "mentions": [0]}]
    return {"action": "link", "entity": "1", "targets": targets}


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "https://elsewhere.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Host": "rebound.example", "Origin": "http://rebound.example"}, 400),
        ({"Content-Type": "text/plain"}, 422),
    ],
)
def test_other_sites_pages_are_refused(address, file, headers, status):
    before = file.read_bytes()
    with client_of(address) as client:
        body, own = (
            json.dumps(confirmation(client)),
            {"Content-Type": "application/json", "Origin": str(client.base_url)},
        )
        assert client.post("/corrections", content=body, headers=own | headers).status_code == status
        assert file.read_bytes() == before
        assert client.post("/corrections", content=body, headers=own).status_code == 200
        assert client.get("/").headers["content-security-policy"] == "frame-ancestors 'none'"


def test_a_change_survives_a_kill_and_the_file_keeps_its_permissions(originals, running, tmp_path):
    file = shutil.copy(originals / "linked.jsonl", tmp_path / "a.jsonl")
    file.chmod(0o600)
    with running("review", file, "--kb", originals / "kb") as (address, process):
        client = client_of(address)
        client.post("/corrections", json=confirmation(client)).raise_for_status()
        process.kill()
    assert stored(file, 1)["Ida"].confirmed and file.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [("a.txt", "Oslo", "needs JSON Lines"), ("a.jsonl", '{"text": "Oslo"}', "a.jsonl:1: the document has no mentions")],
)
def test_what_cannot_be_reviewed(joint, tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    status, _, message = joint("review", tmp_path / name, "--port", "0")
    assert status == 1 and cause in message
