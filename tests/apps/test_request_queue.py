"""The queue by itself, and behind the routes with a linker that waits to be told."""

import asyncio
import json
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed

import pytest
from fastapi.testclient import TestClient

from joint.apps import request_queue
from joint.apps.request_queue import Job, Lanes
from joint.apps.server import create_app

PATIENCE = 60


class Held:
    """Work that notes each batch, and stops at the item "hold" until it is released."""

    def __init__(self):
        self.batches, self.has_begun, self.release = [], threading.Event(), threading.Event()

    def __call__(self, items, **_):
        self.batches.append([])
        for item in items:
            self.batches[-1].append(text := getattr(item, "text", item))
            if text == "hold":
                self.has_begun.set()
                self.release.wait(PATIENCE)
            if text == "bad":
                raise ValueError(text)
            yield item

    pipe = __call__


@pytest.fixture
def work():
    yield (work := Held())
    work.release.set()


def submit(queue, work, *items, size=1):
    queue.submit(job := Job(work, list(items), size))
    return job.answer


def test_waiting_requests_share_a_batch_and_not_a_fault(work):
    queue = Lanes()
    submit(queue, work, "hold")
    work.has_begun.wait(PATIENCE)
    first, bad, other, last = (
        submit(queue, own, item) for own, item in zip([work, work, list, work], ["a", "bad", "b", "c"], strict=True)
    )
    work.release.set()
    assert [answer.result(PATIENCE) for answer in (first, other, last)] == [["a"], ["b"], ["c"]]
    assert isinstance(bad.exception(), ValueError) and work.batches[1] == ["a", "bad"]


def test_a_small_request_passes_a_large_one(work):
    queue = Lanes()
    large = submit(queue, work, "hold", size=100_000)
    work.has_begun.wait(PATIENCE)
    assert submit(queue, work, "a").result(PATIENCE) == ["a"] and not large.done()


def test_a_withdrawn_request_stops_at_its_next_text(work):
    queue = Lanes()
    running = submit(queue, work, "hold", "a")
    work.has_begun.wait(PATIENCE)
    running.cancel()
    last = submit(queue, work, "b")
    work.release.set()
    assert last.result(PATIENCE) == ["b"] and work.batches == [["hold"], ["b"]]


def test_a_full_queue_answers_503(work, monkeypatch):
    monkeypatch.setattr(request_queue, "LANES", [(100, 1)])
    with TestClient(create_app(work)) as client, ThreadPoolExecutor(3) as pool:
        pool.submit(client.post, "/link", json={"text": "hold"})
        work.has_begun.wait(PATIENCE)
        answers = as_completed([pool.submit(client.post, "/link", json={"text": text}) for text in "ab"], PATIENCE)
        refusal = next(answers).result()
        assert (refusal.status_code, refusal.headers["Retry-After"]) == (503, "1")
        work.release.set()
        assert next(answers).result().is_success


def test_a_request_whose_client_has_gone_is_not_run(work):
    headers = [(b"host", b"localhost"), (b"content-type", b"application/json")]
    scope = {"type": "http", "method": "POST", "path": "/link", "headers": headers, "query_string": b""}
    messages = [{"type": "http.request", "body": json.dumps({"text": "gone"}).encode()}]

    async def receive():
        return messages.pop() if messages else {"type": "http.disconnect"}

    app = create_app(work)
    with TestClient(app) as client, ThreadPoolExecutor() as pool:
        pool.submit(client.post, "/link", json={"text": "hold"})
        work.has_begun.wait(PATIENCE)
        asyncio.run(app(scope, receive, lambda _: asyncio.sleep(0)))
        work.release.set()
        client.post("/link", json={"text": "last"})
    assert [text for batch in work.batches for text in batch] == ["hold", "last"]
