"""The routes of watches and alerts."""

import threading
from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query
from fastapi import Request as Call

from egomas_ros.alerts import showing
from egomas_ros.console.source import Opened
from egomas_ros.errors import UnavailableError
from egomas_ros.models.loading import Models
from egomas_ros.watches import (
    MAX_ALERTS,
    NO_SAFETY_ALARM,
    Alert,
    AlertPage,
    Trial,
    Watch,
    WatchRequest,
)
from egomas_ros.watching import Watches

routes = APIRouter(prefix="/api")

_trying = threading.Lock()
_WAIT = 30.0  # Seconds for which one trial waits for another.


@dataclass(frozen=True)
class Listed:
    """The watches, oldest first, and what to say wherever one is set."""

    watches: list[Watch]
    warning: str = NO_SAFETY_ALARM


def _watches(source: Opened) -> Watches:
    return Watches(source.memory.path, source.team, source.link)


@routes.get("/watches")
def watches(source: Opened) -> Listed:
    """List the watches."""
    return Listed(showing.watches(source.memory))


@routes.post("/watches")
def add_watch(source: Opened, request: WatchRequest) -> Watch:
    """Set a watch. One that is not understood is refused, with the reason."""
    return _watches(source).add(request)


@routes.post("/watches/try")
def try_watch(
    source: Opened, request: WatchRequest, call: Call, since: str = "", until: str = ""
) -> Trial:
    """Say how a watch is understood, and what the past would have raised. It writes nothing."""
    if not _trying.acquire(timeout=_WAIT):
        raise UnavailableError("another watch is being tried; try again shortly")
    try:
        state = call.app.state
        if not hasattr(state, "models"):  # A file's own answerer has them already.
            resources = getattr(source.backend, "resources", None)
            state.models = resources.models if resources else Models(source.team.models)
        tried = Watches(source.memory.path, source.team, models=state.models)
        return tried.try_out(request, since, until)
    finally:
        _trying.release()


@routes.delete("/watches/{id}")
def remove_watch(source: Opened, id: str) -> Watch:
    """Remove a watch. Its alerts stay."""
    if id not in (watch.id for watch in showing.watches(source.memory)):
        raise HTTPException(404, "there is no such watch")
    return _watches(source).remove(id)


@routes.get("/alerts")
def alerts(
    source: Opened,
    limit: Annotated[int, Query(ge=1, le=MAX_ALERTS)] = 50,
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
    unacknowledged: bool = False,
) -> AlertPage:
    """List alerts, the last one raised first."""
    return showing.page(source.memory, limit, offset, only_open=unacknowledged)


@routes.post("/alerts/{id}/acknowledge")
def acknowledge(source: Opened, id: str) -> Alert:
    """Note that a person has seen an alert."""
    if not showing.by_id(source.memory, [id]):
        raise HTTPException(404, "there is no such alert")
    return _watches(source).acknowledge(id)
