"""The page as a file and in a notebook."""

import html
import json
import re
from itertools import pairwise

import pytest
from playwright.sync_api import expect

import joint
from joint import Candidate, Chain, Document, Mention
from tests.marked import marked

TRAP = "<script>window.sprung = 1</script><img src=x onerror='window.sprung = 1'> 🐍"
PEOPLE = {"Ida Berg": "1", "Omar Haddad": "2", "Wei Chen": "3"}


def linked(text, id=None):
    """Each of PEOPLE is a chain, and "She" is Ida."""
    names = {**{name: name for name in PEOPLE}, "She": "Ida Berg"}
    chains = {
        name: Chain(number, entity, 0.9, name=name, url=f"https://example.com/{entity}")
        for number, (name, entity) in enumerate(PEOPLE.items())
    }
    found = [(match.span(), chains[names[match[0]]]) for match in re.finditer("|".join(names), text)]
    mentions = [Mention(*span, chain=c.id, entity=c.entity, name=c.name, url=c.url) for span, c in found]
    return Document(text, id, mentions, list(chains.values()))


@pytest.fixture
def show(page, tmp_path):
    def show(*documents):
        joint.write(documents, tmp_path / "a.html")
        page.goto((tmp_path / "a.html").as_uri())

    return show


def test_users_text_stays_text_and_crossing_mentions_are_drawn_in_pieces(page, show):
    text = f"😀 a b c {TRAP}"
    show(Document(text, TRAP, [Mention(2, 5), Mention(4, 7, entity=html.escape(TRAP), url="javascript:alert(1)")]))
    assert page.locator(".mention").all_text_contents() == ["a b", "b", " c"]
    page.locator(".mention").last.click()
    page.get_by_role("searchbox").fill("<img")
    assert page.locator("#title").text_content() == TRAP and page.evaluate("window.sprung") is None
    assert page.locator("img, a").count() == 0


def test_in_a_notebook(page):
    page.set_content(linked(f"Ida Berg {TRAP}")._repr_html_())
    frame = page.frame_locator("iframe")
    expect(frame.locator(".text")).to_have_text(f"Ida Berg {TRAP}")
    frame.locator(".mention").click()
    expect(frame.locator("aside h2")).to_have_text("Ida Berg")


def test_a_dozen_documents_have_an_index_counts_a_search_and_a_download(page, show, violations, download):
    documents = [
        linked(f"Note {n}. Ida Berg met Omar Haddad. She left." + " Wei Chen" * (n == 11), f"in/{n}.txt")
        for n in range(12)
    ]
    show(*documents)
    assert page.locator("[id^=document-]").all_text_contents() == [f"{n}.txt" for n in range(12)]
    assert page.locator("[id^=entity-]").all_text_contents() == ["Ida Berg24", "Omar Haddad12", "Wei Chen1"]
    page.locator("#entity-2").click()
    page.get_by_role("button", name="Previous", exact=True).click()
    expect(page.locator("#title")).to_have_text("in/11.txt")
    expect(page.locator("aside")).to_contain_text("12 of 12 mentions")
    assert violations(page) == []

    page.get_by_role("searchbox").fill("wei")
    assert page.locator("[id^=entity-]").all_text_contents() == ["Wei Chen1"]
    page.get_by_role("searchbox").fill("note 7")
    page.locator("nav .item").click()
    assert (page.locator("#title").text_content(), page.evaluate("`${getSelection()}`")) == ("in/7.txt", "Note 7")
    assert download() == documents


def test_long_numeric_ids_are_shown_and_downloaded_whole(page, show, download):
    ids = [1234567890123456789, 1234567890123456790]
    show(*(Document("Oslo", id) for id in ids))
    expect(page.locator("#title")).to_have_text(str(ids[0]))
    assert [document.id for document in download()] == ids


def test_by_keyboard(page, show):
    show(linked("Omar Haddad met Ida Berg. " * 20))
    page.get_by_role("button", name="Download").focus()
    for key in ("Tab", "ArrowRight", "Space", "n"):
        page.keyboard.press(key)
    expect(page.locator("aside")).to_contain_text("2 of 20 mentions")
    assert page.evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid"
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Ida Berg").first).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.locator(".chosen")).to_have_count(0)
    expect(page.locator(".mention").nth(3)).to_be_focused()


def test_on_a_phone_the_panel_is_on_screen_and_starts_at_its_top(page, show, violations):
    page.set_viewport_size({"width": 380, "height": 700})
    show(linked("Ida Berg met Omar Haddad. " * 200))
    page.locator(".mention").nth(100).click()
    panel, chosen = page.locator("aside").bounding_box(), page.locator(".current").bounding_box()
    assert chosen["y"] >= 0 and chosen["y"] + chosen["height"] <= panel["y"] < 500
    page.locator("aside").evaluate("panel => panel.scrollTo(0, 300)")
    page.locator(".mention").nth(99).click()
    assert page.locator("aside").evaluate("panel => panel.scrollTop") == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 380 and violations(page) == []


def test_a_long_text_draws_only_the_marks_in_view(page, show):
    text = "😀 Ida Berg met Omar Haddad at noon, and then left.\n" * 10_000 + "Wei Chen"
    show(linked(text))
    page.locator("#entity-3").click()
    expect(page.locator(".current")).to_be_in_viewport()
    assert page.locator(".text").text_content() == text and page.locator(".mention").count() < 1000


def test_direction_follows_most_of_a_line(page, show):
    show(Document("שלום is how the letter starts.\nהמכתב נכתב אתמול בבוקר by Ida"))
    assert page.locator(".text > div").evaluate_all("blocks => blocks.map(block => block.dir)") == ["ltr", "rtl"]


def test_neighbouring_chains_differ_in_colour(page, show):
    show(
        Document("x " * 60, mentions=[Mention(2 * n, 2 * n + 1, chain=n % 23, entity=f"e{n % 23}") for n in range(60)])
    )
    colours = page.locator(".mention").evaluate_all("nodes => nodes.map(n => n.style.getPropertyValue('--colour'))")
    assert len(colours) == 60 and all(a != b for a, b in pairwise(colours))


@pytest.mark.parametrize(("second", "cause"), [(0.3, "too close to Ida Holm"), (0.01, "not sure enough")])
def test_a_nil_below_its_best_candidate_is_explained(page, show, second, cause):
    candidates = [Candidate("1", 0.34, name="Ida Berg"), Candidate("2", second, name="Ida Holm")]
    show(Document("Ida", mentions=[Mention(0, 3, chain=0)], chains=[Chain(0, score=0.31, candidates=candidates)]))
    page.locator(".mention").click()
    expect(page.locator("aside")).to_contain_text(f"Ida Berg leads with 34%, which is {cause}")


def test_a_hand_edited_link_shows_no_stale_name_or_url(page, show):
    record = json.loads(json.dumps(linked("Ida Berg rang.").to_dict()))
    record["mentions"][0]["entity"] = "99"
    show(Document.from_dict(record))
    page.locator(".mention").click()
    expect(page.locator("aside h2")).to_have_text("99")
    assert page.locator("a").count() == 0 and page.locator("[id^=entity-]").all_text_contents() == ["991"]


def test_everyone_named_is_listed_with_their_connections(page, show, violations):
    novel = marked("[Ida Berg|a] met [Omar Haddad|b] in [London|c:place=L]. [She|a] left.", "one")
    show(novel, marked("[Wei Chen|a] rang [Ida Berg|b].", "two"))
    entities = page.locator("[id^=entity-]")
    assert entities.all_text_contents()[0] == "Ida Berg not in the KB3" and entities.count() == 4
    entities.first.click()
    expect(page.locator("[id^=connection-]")).to_have_text(["Omar Haddad appears with1", "Wei Chen appears with1"])
    assert violations(page) == []
    page.locator("#scope").select_option("this")
    assert (entities.count(), page.locator("[id^=connection-]").count()) == (3, 1)


def test_a_pronouns_panel_says_how_sure_it_is_and_what_it_follows(page, show):
    document = marked("[Ida Berg|a=1] rang. [She|a] left.")
    document.mentions[1].chain_score, document.chains[0].description = 0.62, "audit danish oslo partner"
    show(document)
    page.locator(".mention").last.click()
    expect(page.locator("#antecedent")).to_have_text(
        "It is 62% sure that “She” belongs in this chain. It follows “Ida Berg”."
    )
    expect(page.locator("aside")).to_contain_text("Keywords in the KB: audit, danish")
    page.locator("#follows").click()
    expect(page.locator(".current")).to_have_text("Ida Berg")


@pytest.mark.parametrize(("query", "found"), [("berg's", "Berg’s"), ("Zurich", "Zürich"), ("malmö", "Malmo\u0308")])
def test_search_passes_over_accents_and_apostrophes(page, show, query, found):
    show(linked("Wei Chen rang.", "one"), linked("😀 Ida Berg’s desk is in Zürich or Malmo\u0308 now.", "two"))
    page.get_by_role("searchbox").press_sequentially(query)
    expect(page.locator("[id^=hit-] .place")).to_have_text("two")
    page.locator("[id^=hit-]").click()
    assert page.evaluate("`${[...CSS.highlights.get('hit')][0]}`") == found
    page.keyboard.press("Escape")
    expect(page.locator("[id^=entity-]")).to_have_count(2)


def test_a_list_stays_expanded_and_its_keys_follow_the_entity(page, show):
    mentions = [Mention(2 * n, 2 * n + 1, chain=n % 40, entity=f"e{n % 40}") for n in range(80)]
    show(Document("x " * 80, mentions=mentions))
    page.locator("nav").get_by_role("button", name="10 others").click()
    page.locator("#entity-e39").click()
    page.keyboard.press("n")
    expect(page.locator("aside")).to_contain_text("2 of 2 mentions")
    expect(page.locator("#entity-e39")).to_be_focused()
