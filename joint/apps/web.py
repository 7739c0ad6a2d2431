"""What the server and the review share: whom they answer, and how they refuse."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.trustedhost import TrustedHostMiddleware
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import ClientDisconnect

from joint.errors import JointError
from joint.formats import jsonl

LOOPBACK = ("127.0.0.1", "localhost")
"""On loopback an app answers to no other name, or any web page could reach it through DNS rebinding."""


def make_app(hosts: Sequence[str], largest_body: int, **settings: Any) -> FastAPI:
    # FastAPI's documentation pages load outside assets; /openapi.json does not.
    app = FastAPI(title="joint", docs_url=None, redoc_url=None, **settings)
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=hosts)
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=largest_body)

    @app.middleware("http")
    async def state_the_limit(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
        """The limit's own refusal is a bare line of text."""
        response = await answer(request)
        if response.status_code == 413 and "json" not in response.headers.get("content-type", ""):
            return json_response({"detail": f"a request may hold {largest_body:,} bytes; split the text"}, 413)
        return response

    @app.exception_handler(JointError)
    def refuse(request: Request, error: Exception) -> Response:
        return json_response({"detail": str(error)}, 422)

    @app.exception_handler(ClientDisconnect)
    def answer_nobody(request: Request, error: Exception) -> Response:
        return Response(status_code=400)

    @app.exception_handler(RequestValidationError)
    def refuse_body(request: Request, error: RequestValidationError) -> Response:
        first = error.errors()[0]
        hint = "; send JSON, with Content-Type: application/json" * (len(first["loc"]) == 1)
        return json_response({"detail": f"{'.'.join(map(str, first['loc']))}: {first['msg']}{hint}"}, 422)

    return app


def json_response(value: object, status: int = 200) -> Response:
    return Response(jsonl.json_line(value), status, media_type="application/json")
