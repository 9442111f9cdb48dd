"""The public Python API. Only the names in `__all__` are kept stable."""

from __future__ import annotations

import logging
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Protocol

from egomas_ros.errors import EgomasError, InputError, UnavailableError
from egomas_ros.records import Evidence, Gap, Mark, Pose, Reply, Request
from egomas_ros.settings.team import Team, load_team

if TYPE_CHECKING:
    from geometry_msgs.msg import PoseStamped

__all__ = [
    "Client",
    "EgomasError",
    "Evidence",
    "Gap",
    "InputError",
    "Mark",
    "Pose",
    "Reply",
    "UnavailableError",
    "connect",
    "open_memory",
    "pose_message",
]

AnyPath = str | os.PathLike[str]


class Backend(Protocol):
    """A memory file or a running team."""

    def ask(
        self,
        request: Request,
        *,
        cancelled: threading.Event | None = None,
        on_stage: Callable[[str], None] | None = None,
    ) -> Reply:
        """Answer a request."""

    def frame(self, agent: str, frame: str) -> bytes:
        """Give a frame as JPEG, or raise `UnavailableError`."""


class Client:
    """Comes from `open_memory` or `connect`. Its methods may be called from several threads."""

    def __init__(self, backend: Backend) -> None:
        self._backend: Backend | None = backend

    def ask(
        self,
        question: str,
        *,
        options: Sequence[str] = (),
        previous: Sequence[str] = (),
        agents: Sequence[str] = (),
        since: date | str | None = None,
        until: date | str | None = None,
        now: datetime | str | None = None,
        look_again: Literal["auto", "on", "off"] = "auto",
        method: str | None = None,
        time_limit: float | None = None,
        max_evidence: int = 5,
        on_stage: Callable[[str], None] | None = None,
        cancelled: threading.Event | None = None,
    ) -> Reply:
        """Ask a question. Raises `InputError` for a bad one; see `Reply.status` for the rest."""
        times = {"since": since, "until": until, "now": now}
        request = Request.read(
            {
                "question": question,
                "options": options,
                "previous": previous,
                "agents": agents,
                **{k: t.isoformat() if isinstance(t, date) else t for k, t in times.items()},
                "look_again": look_again,
                "method": method,
                "time_limit": time_limit,
                "max_evidence": max_evidence,
                "door": "python",
            }
        )
        reply = self._open().ask(request, cancelled=cancelled, on_stage=_guarded(on_stage))
        if reply.status == InputError.status:
            raise InputError(reply.answer)
        return reply

    def frame(self, evidence: Evidence) -> bytes:
        """Fetch the full frame behind some evidence, as JPEG, or raise `UnavailableError`."""
        if not evidence.frame:
            raise UnavailableError("no frame was kept for this observation")
        return self._open().frame(evidence.agent, evidence.frame)

    def _open(self) -> Backend:
        if self._backend is None:
            raise UnavailableError("this client is closed; use it inside its `with` block")
        return self._backend


@contextmanager
def _client(backend: Backend) -> Iterator[Client]:
    client = Client(backend)
    try:
        yield client
    finally:
        client._backend = None


def _guarded(on_stage: Callable[[str], None] | None) -> Callable[[str], None] | None:
    """Keep a caller's error out of the thread that receives every caller's replies."""
    if on_stage is None:
        return None

    def report(stage: str) -> None:
        try:
            on_stage(stage)
        except Exception:
            logging.getLogger(__name__).exception("on_stage failed")

    return report


def _settings(team: AnyPath | None) -> Team:
    return load_team(None if team is None else Path(team).expanduser())


@contextmanager
def open_memory(memory: AnyPath, *, team: AnyPath | None = None) -> Iterator[Client]:
    """Ask a memory file in this process, with no ROS. `team` is a team file, for its models."""
    from egomas_ros.offline import Archive

    archive = Archive(Path(memory), _settings(team))
    with closing(archive), _client(archive) as client:
        yield client


@contextmanager
def connect(
    *, team: AnyPath | None = None, domain: int | None = None, wait: float = 10.0
) -> Iterator[Client]:
    """Ask the running team. `team` is its file, for the namespace; `domain` is $ROS_DOMAIN_ID.

    It has its own ROS context and thread, so it works inside your own nodes' callbacks too.
    A call raises `UnavailableError` if no team is found in `wait` seconds.
    """
    from egomas_ros.nodes.client.team import TeamClient

    with TeamClient(_settings(team), wait=wait, domain=domain) as ros, _client(ros.link) as client:
        yield client


def pose_message(pose: Pose) -> PoseStamped:
    """Make a goal for Nav2. Its stamp is zero, which means the latest transform."""
    from egomas_ros.bringup.supervisor import require_ros

    require_ros()
    from geometry_msgs.msg import PoseStamped

    message = PoseStamped()
    message.header.frame_id = pose.frame_id
    for axis in "xyz":
        setattr(message.pose.position, axis, float(getattr(pose, axis)))
    for axis in "xyzw":
        setattr(message.pose.orientation, axis, float(getattr(pose, f"q{axis}")))
    return message
