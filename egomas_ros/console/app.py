"""The JSON API, and the page's files."""

import json
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import aclosing
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Depends, FastAPI, HTTPException, Query, Response
from fastapi import Request as Call
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, StreamingResponse

from egomas_ros import sqlite
from egomas_ros.answering.inquiry import CANCELLED, StoppedError, failure
from egomas_ros.console import (
    answers,
    corrections,
    health,
    recap,
    shapes,
    timeline,
    tracks,
    watches,
)
from egomas_ros.console.asking import Questions
from egomas_ros.console.guard import SESSION_SECONDS, Access, Guard
from egomas_ros.console.selection import Selection
from egomas_ros.console.source import Opened, Source
from egomas_ros.errors import EgomasError, InputError, status_of
from egomas_ros.records import MAX_EVIDENCE, MAX_QUESTION, Reply, Request

api = APIRouter(prefix="/api")

_JPEG: dict[int | str, dict[str, Any]] = {200: {"content": {"image/jpeg": {}}}}
_ASKS = {
    "requestBody": {
        "required": True,
        "content": {"application/json": {"schema": Request.model_json_schema()}},
    }
}
_CODES = {"bad_request": 400, "unavailable": 503, "timed_out": 504}
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}

Names = Annotated[list[str] | None, Query(max_length=MAX_EVIDENCE)]


def _span(source: Opened, since: str = "", until: str = "", agent: Names = None) -> Selection:
    return Selection(source, since, until, agent or ())


def _selection(
    source: Opened,
    since: str = "",
    until: str = "",
    agent: Names = None,
    place: Names = None,
    words: Annotated[str, Query(max_length=MAX_QUESTION)] = "",
) -> Selection:
    return Selection(source, since, until, agent or (), place or (), words)


async def _request(call: Call) -> Request:
    try:
        fields = json.loads(await call.body())
    except (ValueError, RecursionError) as error:
        raise InputError(f"the request is not JSON: {error}") from error
    is_the_page = call.headers.get("x-egomas-door") == "console"
    return Request.read(fields).through("console" if is_the_page else "json")


Selected = Annotated[Selection, Depends(_selection)]
Asked = Annotated[Request, Depends(_request)]


@api.post("/ask", openapi_extra=_ASKS)
async def ask(request: Asked, call: Call, response: Response) -> Reply:
    """Answer a question."""
    async with aclosing(call.app.state.questions.follow(request)) as news:
        async for item in news:
            if isinstance(item, Reply):
                response.status_code = _CODES.get(item.status, 200)
                return item
            if await call.is_disconnected():
                break
    return failure(StoppedError(CANCELLED))


@api.post("/ask/stream", openapi_extra=_ASKS, response_class=StreamingResponse)
async def ask_with_progress(request: Asked, call: Call) -> StreamingResponse:
    """Answer in JSON Lines: `stage` and `elapsed`, and at last `reply`. Hang up to cancel."""

    async def lines() -> AsyncIterator[str]:
        began = time.monotonic()
        async with aclosing(call.app.state.questions.follow(request)) as news:
            async for item in news:
                said = {"reply": item.as_dict()} if isinstance(item, Reply) else {"stage": item}
                yield json.dumps({**said, "elapsed": round(time.monotonic() - began, 2)}) + "\n"

    return StreamingResponse(lines(), media_type="application/x-ndjson")


@api.get("/team")
def team(source: Opened, call: Call) -> health.Overview:
    """Give the memory's span and size, and each robot's health."""
    return health.overview(source, signed_in=call.app.state.access.has_token)


@api.get("/timeline")
def lanes(
    selection: Selected, bins: Annotated[int, Query(ge=1, le=2000)] = 200
) -> timeline.Timeline:
    """Give a lane for each robot, the events and the gaps."""
    return timeline.timeline(selection, bins)


@api.get("/observations")
def observations(
    selection: Selected,
    limit: Annotated[int, Query(ge=1, le=MAX_EVIDENCE)] = 50,
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
    newest_first: bool = False,
    after: str = "",
) -> shapes.Page:
    """List observations by time, with their text clipped."""
    return shapes.listed(selection, limit, offset, after, newest_first=newest_first)


@api.get("/lookup")
def lookup(source: Opened, id: Names = None) -> shapes.Page:
    """Give observations by id, with their whole text. Unknown ids are left out."""
    return shapes.whole(source.memory, id or [])


@api.get("/map")
def positions(
    selection: Selected,
    id: Names = None,
    key: str = "",
    box: Annotated[list[float] | None, Query(min_length=4, max_length=4)] = None,
) -> list[tracks.Map]:
    """Give where the robots were, one map for each frame. The observations in `id` are added.

    `key` chooses one map, and `box` a part of it: the least x and y, then the greatest.
    """
    return tracks.maps(selection, id or [], key, box)


@api.get("/recap")
def summary(selection: Annotated[Selection, Depends(_span)]) -> recap.Recap:
    """Sum up a span."""
    return recap.recap(selection)


@api.get("/thumbnail", response_class=Response, responses=_JPEG)
def thumbnail(source: Opened, id: str) -> Response:
    """Give an observation's thumbnail."""
    if not (jpeg := source.memory.thumbnail(id)):
        raise HTTPException(404, "this observation has no thumbnail")
    return Response(jpeg, media_type="image/jpeg")


@api.get("/frame", response_class=Response, responses=_JPEG)
def frame(source: Opened, agent: str, frame: str) -> Response:
    """Fetch a full frame from its robot, or from its recording."""
    if agent not in {known.name for known in source.memory.agents()}:
        raise HTTPException(404, "the memory has no such agent")
    return Response(source.backend.frame(agent, frame), media_type="image/jpeg")


@api.post("/session", status_code=204)
def sign_in(call: Call, response: Response) -> None:
    """Trade the token for a cookie, since a browser sends no header with an image."""
    response.set_cookie(
        call.app.state.access.cookie_name(call),
        call.app.state.access.new_session(call),
        max_age=SESSION_SECONDS,
        httponly=True,
        samesite="strict",
        secure=call.url.scheme == "https",
    )


@api.delete("/session", status_code=204)
def sign_out(call: Call, response: Response) -> None:
    """End the cookie's session."""
    call.app.state.access.end_session(call)
    response.delete_cookie(
        call.app.state.access.cookie_name(call), httponly=True, samesite="strict"
    )


async def _refuse(_: Call, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        detail = "; ".join(f"{p['loc'][-1]}: {p['msg']}" for p in error.errors()[:3])
        return JSONResponse({"detail": detail}, 400)
    return JSONResponse({"detail": str(error)}, _CODES[status_of(error)])


def _add_page(app: FastAPI) -> None:
    """Serve the page's few files from memory, which is quicker than a thread for each read."""
    for file in Path(__file__).with_name("static").iterdir():
        if kind := _TYPES.get(file.suffix):
            path = "/" if file.name == "index.html" else f"/{file.name}"
            app.add_route(path, _sender(file.read_bytes(), kind), include_in_schema=False)


def _sender(content: bytes, kind: str) -> Callable[[Call], Awaitable[Response]]:
    async def send(_: Call) -> Response:
        return Response(content, media_type=kind)

    return send


def make_app(source: Source, access: Access) -> FastAPI:
    """Put the API and the page behind the guard."""
    app = FastAPI(
        title="egomas console",
        version="1",
        openapi_url="/api/openapi.json",
        docs_url=None,  # These pages load their scripts from the internet.
        redoc_url=None,
    )
    app.state.source, app.state.access, app.state.questions = source, access, Questions(source)
    app.include_router(api)
    app.include_router(answers.routes)
    app.include_router(corrections.routes)
    app.include_router(watches.routes)
    _add_page(app)
    for kind in (EgomasError, RequestValidationError, sqlite.Error, OSError):
        app.add_exception_handler(kind, _refuse)
    app.add_middleware(Guard, access=access)
    return app
