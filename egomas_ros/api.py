"""The public Python API. Only the names in `__all__` are kept stable."""

from __future__ import annotations

import logging
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Protocol

from egomas_ros.correcting import Corrections
from egomas_ros.errors import EgomasError, InputError, UnavailableError
from egomas_ros.memory.history.entries import Asked, KeptAnswer
from egomas_ros.records import Correction, Evidence, Gap, Mark, Pose, Reply, Request
from egomas_ros.settings.team import Team, load_team
from egomas_ros.watches import Alert, AlertPage, Trial, Watch, WatchRequest
from egomas_ros.watching import Watches

if TYPE_CHECKING:
    from geometry_msgs.msg import PoseStamped

    from egomas_ros.memory.reader import Memory

__all__ = [
    "Alert",
    "AlertPage",
    "Asked",
    "Client",
    "Correction",
    "EgomasError",
    "Evidence",
    "Gap",
    "InputError",
    "KeptAnswer",
    "Mark",
    "Pose",
    "Reply",
    "Trial",
    "UnavailableError",
    "Watch",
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


@dataclass(frozen=True)
class _Kept:
    """What a memory keeps besides its records."""

    file: Path  # It may be on another machine.
    corrections: Corrections
    watches: Watches


class Client:
    """Comes from `open_memory` or `connect`. Its methods may be called from several threads."""

    def __init__(self, backend: Backend, kept: _Kept | None = None) -> None:
        self._backend: Backend | None = backend
        self._its = kept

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

    def correct(self, id: str, *, text: str | None = None, wrong: bool = False) -> Correction:
        """Rewrite the record with an evidence's `id`, or mark it wrong."""
        return self._kept().corrections.make(id, text=text, wrong=wrong)

    def undo_correction(self, id: str) -> Correction:
        """Put a record's original back."""
        return self._kept().corrections.make(id, undo=True)

    def corrections(self) -> list[Correction]:
        """List the corrections in force, the last one made first."""
        return self._kept().corrections.all()

    def add_watch(
        self,
        text: str,
        *,
        places: Sequence[str] = (),
        agents: Sequence[str] = (),
        hours: Sequence[str] = (),
    ) -> Watch:
        """Set a standing question, or raise `InputError` with the reason. It is no safety alarm."""
        limits = {"places": places, "agents": agents, "hours": hours}
        return self._kept().watches.add(WatchRequest.read({"text": text, **limits}))

    def try_watch(
        self,
        text: str,
        *,
        places: Sequence[str] = (),
        agents: Sequence[str] = (),
        hours: Sequence[str] = (),
        since: date | str = "",
        until: date | str = "",
    ) -> Trial:
        """Give the alerts that the past would have raised. It sets and writes nothing."""
        limits = {"places": places, "agents": agents, "hours": hours}
        span = (time.isoformat() if isinstance(time, date) else time for time in (since, until))
        return self._kept().watches.try_out(WatchRequest.read({"text": text, **limits}), *span)

    def watches(self) -> list[Watch]:
        """List the watches, oldest first."""
        return self._kept().watches.all()

    def remove_watch(self, id: str) -> Watch:
        """Remove a watch. Its alerts stay."""
        return self._kept().watches.remove(id)

    def alerts(
        self, limit: int = 50, offset: int = 0, *, unacknowledged: bool = False
    ) -> AlertPage:
        """List alerts, the last one raised first."""
        return self._kept().watches.alerts(limit, offset, unacknowledged=unacknowledged)

    def acknowledge(self, id: str) -> Alert:
        """Note that a person has seen an alert."""
        return self._kept().watches.acknowledge(id)

    def history(
        self, limit: int = 50, *, before: str = "", unanswered: bool = False
    ) -> list[Asked]:
        """List what was asked through any door, newest first. `before` is an entry's id."""
        from egomas_ros.memory.history.reading import history

        with self._memory() as memory:
            return history(memory, limit, before=before, unanswered=unanswered)

    def kept_answer(self, id: str) -> KeptAnswer:
        """Give the question and the reply that have this `id`, or raise `InputError`."""
        from egomas_ros.memory.history.reading import kept_answer

        with self._memory() as memory:
            return kept_answer(memory, id)

    def _memory(self) -> closing[Memory]:
        from egomas_ros.memory.reader import Memory

        if not (file := self._kept().file).exists():
            raise UnavailableError(f"this is read on the base, and {file} is not here")
        return closing(Memory(file))

    def _kept(self) -> _Kept:
        self._open()
        assert self._its
        return self._its

    def _open(self) -> Backend:
        if self._backend is None:
            raise UnavailableError("this client is closed; use it inside its `with` block")
        return self._backend


@contextmanager
def _client(backend: Backend, kept: _Kept) -> Iterator[Client]:
    client = Client(backend, kept)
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

    file, settings = Path(memory).expanduser(), _settings(team)
    archive = Archive(file, settings)
    watches = Watches(file, settings, models=archive.resources.models)
    kept = _Kept(file, Corrections(file, settings), watches)
    with closing(archive), _client(archive, kept) as client:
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

    with TeamClient(settings := _settings(team), wait=wait, domain=domain) as ros:
        ways = Corrections(None, settings, ros), Watches(None, settings, ros)
        with _client(ros.link, _Kept(settings.memory_file, *ways)) as client:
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
