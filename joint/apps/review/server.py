"""The review page and its routes, which are for that page alone."""

import secrets
import threading
from collections.abc import Awaitable, Callable, Collection, Iterator
from contextlib import contextmanager
from typing import Annotated, Any

from fastapi import Body, FastAPI, Request, Response
from fastapi.responses import HTMLResponse

from joint.apps import viewer
from joint.apps.review.corrections import Correction, NameTaken, Review
from joint.apps.review.linked_file import Change, Conflict
from joint.apps.viewer.people import People
from joint.apps.web import LOOPBACK, json_response, make_app
from joint.document import Document, Mention
from joint.lang import Language, language_of
from joint.review.editing import LinksDiffer
from joint.votes.alignment import head_of

_HEADERS = {
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
}
_LARGEST_BODY = 2_000_000
_NEEDS_AN_ANSWER = 428


def create_app(review: Review, token: str) -> FastAPI:
    """Every request must have the `token` in its query, since all users of the machine can reach loopback."""
    app, file = make_app(LOOPBACK, _LARGEST_BODY, openapi_url=None), review.file
    one_at_a_time = threading.Lock()

    @contextmanager
    def latest() -> Iterator[None]:
        with one_at_a_time, file.latest():
            yield

    people = People()

    def shown(numbers: Collection[int]) -> dict[int, dict[str, Any]]:
        documents = {number: review.document(number) for number in sorted(numbers)}
        is_all = len(documents) == len(file)
        named = people.in_all(list(documents.values())) if is_all else people.in_changed(documents)
        return {
            number: viewer.shown(document) | own | {"dates": _dates(document), "version": file.version(number)}
            for (number, document), own in zip(documents.items(), named, strict=True)
        }

    def outcome(change: Change) -> Response:
        return json_response({"documents": shown(change.versions), "change": change.id})

    @app.middleware("http")
    async def refuse_strangers(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
        """Any page that the user has open can send requests to loopback."""
        own, headers = f"http://{request.headers.get('host')}", request.headers
        opens_page = request.method == "GET" and headers.get("sec-fetch-dest") == "document"
        is_foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site") and not opens_page
        if is_foreign or headers.get("origin", own) != own:
            return json_response({"detail": "requests from other sites' pages are refused"}, 403)
        if not secrets.compare_digest(request.query_params.get("token", "").encode(), token.encode()):
            return json_response({"detail": "open the address that `joint review` printed, with its token"}, 403)
        response = await answer(request)
        response.headers.update(_HEADERS)
        return response

    @app.exception_handler(Conflict)
    def refuse_stale(request: Request, error: Exception) -> Response:
        return json_response({"detail": str(error)}, 409)

    @app.exception_handler(LinksDiffer)
    @app.exception_handler(NameTaken)
    def ask_back(request: Request, error: Exception) -> Response:
        return json_response({"detail": str(error)}, _NEEDS_AN_ANSWER)

    @app.exception_handler(OSError)
    def report(request: Request, error: Exception) -> Response:
        return json_response({"detail": f"{file.path} is left as it was: {error}"}, 500)

    @app.get("/", response_class=HTMLResponse)
    def page() -> str:
        return viewer.page([], mode="review", title=file.path.name, kb=viewer.describe(review.kb_name, len(review.kb)))

    @app.get("/documents")
    def documents() -> Response:
        with latest():
            return json_response({"documents": shown(range(len(file))), "changes": list(file.changes)})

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
            return outcome(review.apply(correction))

    @app.post("/undo")
    def undo(change: Annotated[str, Body(embed=True)]) -> Response:
        with latest():
            return outcome(review.undo(change))

    @app.post("/redo")
    def redo(change: Annotated[str, Body(embed=True)]) -> Response:
        with latest():
            return outcome(review.redo(change))

    return app


def _dates(document: Document) -> list[int]:
    """Return the mentions that need no look, though they are written as names."""
    language = language_of(document.language)
    return [number for number, mention in enumerate(document.mentions) if _is_date(mention, language)]


def _is_date(mention: Mention, language: Language) -> bool:
    """A person may be called April, and a link from "March" to a project needs a look."""
    start, end = (offset - mention.start for offset in head_of(mention, language))
    is_linked_elsewhere = mention.entity and not language.calendar.fullmatch(mention.name or "")
    is_something_else = mention.type == "person" or is_linked_elsewhere
    return bool(language.calendar.fullmatch(mention.text[start:end].rstrip("."))) and not is_something_else
