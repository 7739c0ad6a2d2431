"""The review page and its routes, which are for that page alone."""

import threading
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Annotated, Any

from fastapi import Body, FastAPI, Request, Response
from fastapi.responses import HTMLResponse

from joint.apps import viewer
from joint.apps.review.corrections import Correction, Review
from joint.apps.review.linked_file import Conflict
from joint.apps.web import LOOPBACK, json_response, make_app

_HEADERS = {"Content-Security-Policy": "frame-ancestors 'none'", "Cache-Control": "no-store"}
_LARGEST_BODY = 2_000_000


def create_app(review: Review) -> FastAPI:
    app, file = make_app(LOOPBACK, _LARGEST_BODY, openapi_url=None), review.file
    one_at_a_time = threading.Lock()

    @contextmanager
    def latest() -> Iterator[None]:
        with one_at_a_time, file.latest():
            yield

    def state(numbers: Iterable[int]) -> dict[str, Any]:
        documents = {
            number: viewer.shown(file.document(number)) | {"version": file.version(number)} for number in numbers
        }
        return {"documents": documents, "changes": [{"id": each.id, "label": each.label} for each in file.changes]}

    @app.middleware("http")
    async def refuse_other_sites(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
        """Any page that the user has open can send requests to loopback."""
        own, headers = f"http://{request.headers.get('host')}", request.headers
        opens_page = request.method == "GET" and headers.get("sec-fetch-dest") == "document"
        is_foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site") and not opens_page
        if is_foreign or headers.get("origin", own) != own:
            return json_response({"detail": "requests from other sites' pages are refused"}, 403)
        response = await answer(request)
        response.headers.update(_HEADERS)
        return response

    @app.exception_handler(Conflict)
    def refuse_stale(request: Request, error: Exception) -> Response:
        return json_response({"detail": str(error)}, 409)

    @app.exception_handler(OSError)
    def report(request: Request, error: Exception) -> Response:
        return json_response({"detail": f"{file.path} is left as it was: {error}"}, 500)

    @app.get("/", response_class=HTMLResponse)
    def page() -> str:
        return viewer.page([], mode="review", title=file.path.name, kb=viewer.describe(review.kb_name, len(review.kb)))

    @app.get("/documents")
    def documents() -> Response:
        with latest():
            return json_response(state(range(len(file))))

    @app.get("/download")
    def download() -> Response:
        with latest():
            return Response("".join(file.lines), media_type="application/jsonl")

    @app.get("/entities")
    def search(query: str) -> Response:
        found = review.kb.search(query, 8)
        return json_response([{"entity": e.id, "name": e.name, "description": e.description} for e in found])

    @app.post("/corrections")
    def correct(correction: Correction) -> Response:
        with latest():
            return json_response(state(review.apply(correction).after))

    @app.post("/undo")
    def undo(change: Annotated[str, Body(embed=True)]) -> Response:
        with latest():
            return json_response(state(review.undo(change).after))

    return app
