"""The HTTP service behind `joint serve`."""

import asyncio
import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Annotated, Any, Literal

from fastapi import FastAPI, HTTPException, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, ConfigDict, Field
from starlette.requests import ClientDisconnect

from joint.apps import viewer
from joint.apps.request_queue import Busy, Job, Lanes
from joint.apps.web import json_response, make_app
from joint.document import LINKS, Chain, Document, Layer, Mention
from joint.errors import JointError
from joint.formats import jsonl
from joint.formats.corpora import nif
from joint.formats.documents import html
from joint.inference.failures import LinkingFailure
from joint.inference.knowledge_base import KnowledgeBase
from joint.inference.linker import Linker
from joint.inference.strategies import STRATEGIES

LIMITS = {"bytes": 2_000_000, "characters": 200_000, "texts": 100, "mentions": 50_000}
"""For one request."""

Strategy = Literal[STRATEGIES]  # type: ignore[valid-type]
Link = Literal[LINKS]  # type: ignore[valid-type]
_LIKE_A_WORD = 5  # characters
_TURTLE = "application/x-turtle"
_TURTLE_BODY = {"content": {_TURTLE: {"schema": {"type": "string"}}}}


class Offsets(BaseModel):
    """With `"confirmed": true` its `entity` stays, and with that or `"placed": true` its `chain`."""

    model_config = ConfigDict(extra="allow")

    start: int
    end: int
    candidates: list[str | int] | None = Field(None, description="The ids of the only entities that it may link to.")

    def mention(self) -> Mention:
        candidates = None if self.candidates is None else list(map(str, self.candidates))
        mention, others = Mention(self.start, self.end, candidates=candidates), self.model_extra or {}
        mention.confirmed, mention.placed = (others.get(mark) is True for mark in ("confirmed", "placed"))
        mention.added = mention.placed and others.get("added") is True
        if mention.confirmed and others.get("entity") is not None:
            mention.entity = str(others["entity"])
        if isinstance(others.get("chain"), int):
            mention.chain = others["chain"]
        return mention


class LinkRequest(BaseModel):
    """Give `text`, for one document back, or `texts`, for a list."""

    model_config = ConfigDict(extra="forbid")

    text: str | None = None
    texts: list[str] | None = None
    id: str | int | None = Field(None, description="Comes back with `text`.")
    mentions: list[Offsets] | None = Field(None, description="Link exactly these spans of `text`, in code points.")
    strategy: Strategy = "joint"
    link: Link | None = Field(None, description="Named things alone, or concepts too. By default the KB's choice.")
    types: list[str] | None = Field(None, description="Keep only the chains of these types.")
    language: str | None = Field(None, description="A code such as `fr`. By default it is told from each text.")

    def documents(self) -> list[Document]:
        if self.text is not None and self.texts is None:
            mentions = [span.mention() for span in self.mentions or ()]
            layers = frozenset(() if self.mentions is None else {Layer.MENTIONS})
            return [Document(self.text, self.id, mentions, layers=layers, language=self.language)]
        if self.texts is not None and (self.text, self.id, self.mentions) == (None, None, None):
            return [Document(text, language=self.language) for text in self.texts]
        raise JointError("give either `text`, with any `id` and `mentions`, or `texts`")


class Pasted(BaseModel):
    """What the page sends."""

    text: str
    is_html: bool = False

    def document(self) -> Document:
        return Document(html.text_of(self.text) if self.is_html else self.text)


class Linked(BaseModel):
    """Offsets count code points, end exclusive. `entity` is null for NIL."""

    id: str | int | None
    text: str
    mentions: list[Mention]
    chains: list[Chain]
    layers: list[Layer]
    language: str


def create_app(linker: Linker, hosts: Sequence[str] = ("*",), kb_name: str = "") -> FastAPI:
    """`hosts` are the names that it answers to."""
    limits = ", ".join(f"{limit:,} {name}" for name, limit in LIMITS.items())
    app = make_app(hosts, LIMITS["bytes"], description=f"A request may hold {limits}.")
    lanes = Lanes()
    logging.getLogger("rdflib.term").setLevel(logging.ERROR)  # it would log a traceback for a client's odd literal

    async def answer(job: Job, request: Request) -> list[Any]:
        """The job is withdrawn if its client leaves."""
        lanes.submit(job)
        done, left = asyncio.wrap_future(job.answer), asyncio.create_task(_departure(request))
        try:
            either: list[asyncio.Future] = [done, left]
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
            if not done.done():
                raise ClientDisconnect
            return done.result()
        finally:
            left.cancel()
            done.cancel()

    @app.exception_handler(LinkingFailure)
    def report(request: Request, error: Exception) -> Response:
        logging.getLogger("uvicorn.error").error("%s", error, exc_info=error.__cause__)
        return json_response({"detail": str(error)}, 500)

    @app.exception_handler(Busy)
    def refuse_for_now(request: Request, error: Busy) -> Response:
        response = json_response({"detail": str(error)}, 503)
        response.headers["Retry-After"] = str(error.seconds)
        return response

    @app.get("/", response_class=HTMLResponse, include_in_schema=False)
    async def page() -> str:
        kb = viewer.describe(kb_name or linker.kb.folder, len(linker.kb))
        return viewer.page(
            [], mode="serve", kb=kb, example=_example(linker.kb), limits=LIMITS, languages=linker.languages
        )

    @app.get("/health")
    async def health() -> dict[str, str | int | dict[str, int]]:
        return {"status": "ok", "entities": len(linker.kb), "limits": LIMITS}

    @app.post("/link", response_model=Linked | list[Linked])
    async def link(asked: LinkRequest, request: Request) -> Response:
        documents = await run_in_threadpool(asked.documents)
        linking = _Linking(linker, asked.strategy, asked.link, asked.types)
        records = await answer(Job(linking, documents, _checked_size(documents)), request)
        return json_response(records if asked.text is None else records[0])

    @app.post("/view", include_in_schema=False)
    async def view(pasted: Pasted, request: Request) -> Response:
        documents = [await run_in_threadpool(pasted.document)]
        (record,) = await answer(Job(partial(_for_viewer, linker), documents, _checked_size(documents)), request)
        return json_response(record)

    @app.post(
        "/nif", response_class=Response, openapi_extra={"requestBody": _TURTLE_BODY}, responses={200: _TURTLE_BODY}
    )
    async def link_nif(
        request: Request,
        strategy: Strategy = "joint",
        names_only: Annotated[bool, Query(description="Leave out pronouns and descriptions.")] = False,
    ) -> Response:
        """Link the phrases of each NIF context or, if it has none, add those that have a link."""
        body, annotate = await request.body(), partial(_annotated, linker, strategy, names_only)
        (turtle,) = await answer(Job(partial(map, annotate), [body], len(body)), request)
        return Response(turtle, media_type=f"{_TURTLE}; charset=utf-8")

    return app


@dataclass
class _Linking:
    linker: Linker
    strategy: str
    link: str | None
    types: list[str] | None

    def __call__(self, documents: Iterable[Document]) -> Iterator[dict[str, Any] | JointError]:
        outcomes = self.linker.pipe(
            documents, strategy=self.strategy, link=self.link, types=self.types, return_errors=True
        )
        return (outcome if isinstance(outcome, JointError) else jsonl.to_record(outcome) for outcome in outcomes)


def _for_viewer(linker: Linker, documents: Iterable[Document]) -> Iterator[dict[str, Any]]:
    return (record for document in documents for record in viewer.with_lines([linker(document)]))


def _annotated(linker: Linker, strategy: str, names_only: bool, turtle: bytes) -> str:
    try:
        graph = nif.parse(turtle.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise JointError("the body is not UTF-8") from None
    nif.check_iris(graph)
    asked = nif.documents_of(graph)
    documents = [d.unlabelled() if d.mentions else d.unannotated() for d in asked.values()]
    _checked_size(documents)
    for (context, given), linked in zip(asked.items(), linker(documents, strategy=strategy), strict=True):
        found = [m for m in linked.mentions if m.entity and (m.kind == "name" or not names_only)]
        nif.replace_mentions(
            graph, context, linked.mentions if given.mentions else nif.names_proper(found, linked.text)
        )
    return nif.serialize(graph)


async def _departure(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass


def _checked_size(documents: list[Document]) -> int:
    """The work that they are, in characters."""
    sizes = {
        "texts": len(documents),
        "characters": sum(len(document.text) for document in documents),
        "mentions": sum(max(len(m.candidates or ()), 1) for document in documents for m in document.mentions),
    }
    for name, size in sizes.items():
        if size > LIMITS[name]:
            raise HTTPException(413, f"a request may hold {LIMITS[name]:,} {name}; this one has {size:,}")
    return sizes["characters"] + _LIKE_A_WORD * sizes["mentions"]


def _example(kb: KnowledgeBase) -> str:
    if "Marie_Curie" in kb:
        return "Marie Curie was born in Warsaw. She won the Nobel Prize twice, once with Pierre Curie, her husband."
    first, *others = (entity.name for entity in islice(kb, 3))
    return f"Monday's meeting was about {first}." + "".join(f" Then we discussed {name}." for name in others)
