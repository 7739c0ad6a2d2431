import html
import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from joint import Document, Mention
from joint.apps.server import LIMITS
from joint.cli import main
from joint.formats import nif

TRAP = "<script>window.sprung = 1</script><img src=x onerror='window.sprung = 1'> 🐍"
TEXT = f"😀 {TRAP}\n\nMarie Curie was born in Warsaw. She won the Nobel Prize twice."
ENTITIES = [
    {"id": "<b>1", "name": "Marie Curie", "description": f"A Polish physicist. {TRAP}", "url": "javascript:alert(1)"},
    {"id": "2", "name": "Warsaw", "description": "The capital city of Poland.", "wikidata": "Q270"},
]


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    (folder / "kb.json").write_text(json.dumps(ENTITIES))
    main(["kb", "build", str(folder / "kb.json"), "-o", str(folder / "kb")])
    command = [sys.executable, "-m", "joint", "serve", "--kb", folder / "kb", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = next(line.split()[-1] for line in server.stderr if line.startswith("Serving on"))
            with httpx.Client(base_url=address, timeout=120, trust_env=False) as client:
                yield client
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


def test_one_text_many_texts_and_given_mentions(client):
    one = client.post("/link", json={"text": TEXT}).json()
    assert {m["text"]: m.get("wikidata") for m in one["mentions"]}["Warsaw"] == "Q270"
    assert client.post("/link", json={"texts": [TEXT, ""]}).json()[0] == one
    given = client.post("/link", json={"id": "a", "text": "In Warsaw.", "mentions": [{"start": 3, "end": 9}]}).json()
    assert (given["id"], [m["entity"] for m in given["mentions"]]) == ("a", ["2"])


def test_types_and_candidates_narrow_what_is_linked(client):
    places = client.post("/link", json={"text": TEXT, "link": "names", "types": ["place"]}).json()
    assert [TEXT[slice(*m["anchor"])] for m in places["mentions"] if m["entity"]] == ["Warsaw"]
    given = {"text": "In Warsaw.", "mentions": [{"start": 3, "end": 9, "candidates": ["<b>1"]}]}
    assert client.post("/link", json=given).json()["mentions"][0]["entity"] != "2"
    assert client.post("/link", json={"text": TEXT, "link": "some"}).status_code == 422


def test_health_and_openapi_state_the_limits(client):
    assert client.base_url.host == "127.0.0.1"
    assert client.get("/health").json() == {"status": "ok", "entities": 2, "limits": LIMITS}
    spec = client.get("/openapi.json").json()
    assert {"/link", "/nif"} <= spec["paths"].keys() and "200,000 characters" in spec["info"]["description"]


@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        ({"text": "a" * (LIMITS["characters"] + 1)}, 413, "200,000 characters"),
        ({"texts": [""] * (LIMITS["texts"] + 1)}, 413, "100 texts"),
        ({"text": "a" * LIMITS["bytes"]}, 413, "Too Large"),
        ({}, 422, "give either"),
        ({"text": "a", "strategy": "\ud83d"}, 422, "strategy"),
        ({"text": "a", "mentions": [{"start": 0, "end": 2}]}, 422, "outside the text"),
    ],
    ids=range(6),
)
def test_refusals(client, body, status, message):
    response = client.post("/link", content=json.dumps(body), headers={"Content-Type": "application/json"})
    assert response.status_code == status and message in response.text


def test_loopback_answers_to_no_other_name(client):
    assert client.get("/health", headers={"Host": "rebound.example"}).status_code == 400


def test_eight_clients_get_the_answers_of_one(client):
    def ask(count):
        return client.post("/link", json={"text": "It rained. " * count + TEXT}).json()

    with ThreadPoolExecutor(8) as clients:
        assert list(clients.map(ask, range(16))) == list(map(ask, range(16)))


def test_nif(client):
    def ask(document, **parameters):
        response = client.post("/nif", content="".join(nif.write([document])), params=parameters)
        (answer,) = nif.documents_of(nif.parse(response.text)).values()
        return {mention.text: mention.url or mention.entity for mention in answer.mentions}

    assert ask(Document(TEXT))["Warsaw"] == "http://www.wikidata.org/entity/Q270"
    assert ask(Document(TEXT)).keys() - ask(Document(TEXT), names_only=True).keys() == {"She"}
    given = [Mention(0, 6, entity="wrong"), Mention(11, 15)]
    assert ask(Document("Warsaw and Lima", mentions=given)) == {
        "Warsaw": "http://www.wikidata.org/entity/Q270",
        "Lima": None,
    }
    assert client.post("/nif", content="not turtle").status_code == 422


def test_the_page(client, browser):
    page, requests = browser.new_page(), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(str(client.base_url))
    page.get_by_label("Text to link").fill(TEXT)
    page.get_by_role("button", name="Link").click()
    page.get_by_role("button", name="She", exact=True).click(timeout=120_000)
    assert page.locator(".text").text_content() == TEXT
    assert page.locator(".chosen").all_text_contents() == ["Marie Curie", "She"]
    expect(page.locator("aside")).to_contain_text(ENTITIES[0]["description"])
    rows = [row.locator("td").all_text_contents()[::2] for row in page.locator("aside tr:has(td)").all()]
    assert rows[0][0] == "Marie Curie" and rows[0][1].startswith("Marie Curie")
    assert rows[-2:] == [["Marie Curie", "Marie Curie"], ["She", "NIL"]]
    assert page.evaluate("window.sprung") is None and page.locator("img, aside b, a[href^=javascript]").count() == 0
    assert all(url.startswith(str(client.base_url)) for url in requests)


def test_the_file_and_the_notebook_view(browser, joint, write_lines, tmp_path):
    text = f"😀 a b c {TRAP}"
    mentions = [{"start": 2, "end": 5}, {"start": 4, "end": 7, "entity": html.escape(TRAP)}]
    joint(
        "convert", write_lines("a.jsonl", [{"id": TRAP, "text": text, "mentions": mentions}]), "-o", tmp_path / "a.html"
    )
    page = browser.new_page()
    page.goto((tmp_path / "a.html").as_uri())
    assert page.locator(".mention").all_text_contents() == ["a b", "b", " c"]
    assert page.locator("h2").text_content() == TRAP and page.evaluate("window.sprung") is None
    page = browser.new_page()
    page.set_content(Document(text)._repr_html_())
    assert page.frame_locator("iframe").locator(".text").text_content() == text
