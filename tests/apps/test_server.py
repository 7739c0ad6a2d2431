import json
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import product

import httpx
import pytest
from playwright.sync_api import expect

from joint import Document, Mention
from joint.apps.server import LIMITS
from joint.cli import main
from joint.cli.listening import listen
from joint.formats.corpora import nif

TRAP = "<script>window.sprung = 1</script><img src=x onerror='window.sprung = 1'> 🐍"
TEXT = f"😀 {TRAP}\n\nMarie Curie was born in Warsaw. She won the Nobel Prize twice."
ENTITIES = [
    {"id": "<b>1", "name": "Marie Curie", "description": f"A Polish physicist. {TRAP}", "url": "javascript:alert(1)"},
    {"id": "2", "name": "Warsaw", "description": "The capital city of Poland.", "wikidata": "Q270"},
]


@pytest.fixture(scope="module")
def client(tmp_path_factory, running):
    folder = tmp_path_factory.mktemp("served")
    (folder / "kb.json").write_text(json.dumps(ENTITIES))
    main(["kb", "build", str(folder / "kb.json"), "-o", str(folder / "kb")])
    with running("serve", "--kb", folder / "kb") as (address, _):
        yield httpx.Client(base_url=address, timeout=120, trust_env=False)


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


def test_only_a_confirmed_link_stays(client):
    for confirmed, entity in ((True, "<b>1"), ("maybe", "2")):
        mention = {"start": 3, "end": 9, "entity": "<b>1", "confirmed": confirmed}
        assert (
            client.post("/link", json={"text": "In Warsaw.", "mentions": [mention]}).json()["mentions"][0]["entity"]
            == entity
        )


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
        ({"text": "a" * LIMITS["bytes"]}, 413, "2,000,000 bytes"),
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
        return client.post("/link", json={"text": "It rained. " * count + TEXT})

    def but_for_the_last_digit(score):
        return pytest.approx(float(score), abs=1.5e-4)

    with ThreadPoolExecutor(8) as clients:
        together = [answer.json() for answer in clients.map(ask, range(16))]
    assert together == [ask(count).json(parse_float=but_for_the_last_digit) for count in range(16)]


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


def test_nif_with_a_bad_iri_or_a_repeated_span(client):
    turtle = "".join(nif.write([Document("Warsaw" + " and so on" * 100, mentions=[Mention(0, 6)] * 300)]))
    refusal = client.post("/nif", content=turtle + "<urn:a b> <urn:p> 1 .")
    assert refusal.status_code == 422 and "urn:a b" in refusal.text
    answer = client.post("/nif", content=turtle).text
    assert answer.count("Q270") == 300 and len(answer) < 2 * len(turtle)


@pytest.mark.slow
def test_sigterm_ends_it_quietly_while_uploads_stall_or_break_off(running):
    head = "POST {} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: 99\r\n\r\n{{"
    with running("serve", "--kb", "sample") as (address, process), ExitStack() as stack:
        for route, stalls in product(("/link", "/nif"), (True, False)):
            connection = stack.enter_context(socket.create_connection(("127.0.0.1", httpx.URL(address).port)))
            connection.sendall(head.format(route).encode())
            if not stalls:
                connection.close()
        assert httpx.get(f"{address}/health", trust_env=False).is_success
        process.terminate()
        assert "Traceback" not in process.communicate(timeout=60)[1]


def test_connections_send_without_delay():
    with listen("127.0.0.1", 0) as listener, socket.create_connection(listener.getsockname()):
        connection, _ = listener.accept()
        with connection:
            assert connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


def test_the_page(client, page, violations):
    page.goto(str(client.base_url))
    expect(page.locator("header")).to_contain_text("KB: kb (2 entities)")
    assert violations(page) == []
    page.get_by_label("Text to link").fill(TEXT)
    page.get_by_role("button", name="Try an example").click()
    expect(page.locator(".text .linked")).to_have_text(["Marie Curie", "Warsaw"], timeout=120_000)
    expect(page.get_by_label("Text to link")).to_have_value(TEXT)
    page.get_by_role("button", name="Link", exact=True).click()
    page.get_by_role("button", name="She", exact=True).click(timeout=120_000)
    assert page.locator(".text").text_content() == TEXT
    assert page.locator(".chosen").all_text_contents() == ["Marie Curie", "She"]
    expect(page.locator("aside")).to_contain_text(ENTITIES[0]["description"])
    assert page.locator("aside tr:has(td)").first.locator("td").all_text_contents()[0] == "Marie Curie"
    assert page.evaluate("window.sprung") is None and page.locator("img, a[href^=javascript]").count() == 0
    assert violations(page) == []

    page.get_by_label("Text to link").evaluate("box => box.value = 'ab '.repeat(1e6)")
    page.get_by_role("button", name="Link", exact=True).click()
    expect(page.get_by_role("status")).to_contain_text("3,000,000 characters, and the server takes 200,000")
    expect(page.locator(".text")).to_have_count(0)


def test_pasted_html_is_linked_as_its_text_and_an_old_search_is_cleared(client, page):
    page.goto(str(client.base_url))
    page.get_by_role("button", name="Try an example").click()
    page.get_by_role("searchbox").fill("Paris", timeout=120_000)
    page.get_by_label("Text to link").fill("<p>She left <b>Warsaw</b> &amp; wept.</p><script>var x</script>")
    page.get_by_role("button", name="Link", exact=True).click()
    expect(page.locator(".text")).to_have_text("She left Warsaw & wept.", timeout=120_000)
    expect(page.locator("[id^=entity-]")).to_have_text(["Warsaw1"])


def test_a_request_is_sent_once_and_can_be_cancelled(client, page):
    waiting = []
    page.route("**/view", lambda route: waiting.append(route))
    page.goto(str(client.base_url))
    page.get_by_label("Text to link").fill(TEXT)
    for _ in range(2):
        page.get_by_label("Text to link").press("Control+Enter")
    expect(page.get_by_role("button", name="Link", exact=True)).to_be_disabled()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("status")).to_have_text("Cancelled.")
    assert len(waiting) == 1
