"""The one way to open a file for asking: a memory, or a single video."""

import logging
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

from egomas_ros.answering.answerer import Answerer, OnStage, within
from egomas_ros.answering.citing import cite
from egomas_ros.answering.inquiry import (
    Finding,
    FrameAccess,
    Inquiry,
    Resources,
    TimeLimit,
    failure,
)
from egomas_ros.answering.methods import check_setting
from egomas_ros.answering.queue import Question
from egomas_ros.answering.standing.offering import offer
from egomas_ros.errors import EgomasError, InputError, UnavailableError, one_line
from egomas_ros.memory.reader import Memory
from egomas_ros.models.loading import Models
from egomas_ros.recordings.frames.access import RecordedFrames
from egomas_ros.records import NOBODY_LOOKED, Reply, Request, Scope
from egomas_ros.settings.team import Team
from egomas_ros.text.words import terms
from egomas_ros.times import LATEST, SECOND, Calendar, find_zone

logger = logging.getLogger(__name__)

# A video starts at zero, so the time of day in its evidence is the offset.
CALENDAR = Calendar(find_zone("UTC"), date(1970, 1, 1))

_VIDEO_METHOD = "videoagent"
_VIDEO_TIME_LIMIT = 600.0  # Seconds. On a CPU, the first five captions alone can take a minute.
_RETRY = 2.0  # Seconds between attempts at a memory file that cannot be read.


class Archive(Answerer):
    """A memory file, asked in this process."""

    def __init__(
        self,
        file: Path,
        team: Team,
        *,
        cache: Path | None = None,
        clock: Callable[[], int] = lambda: 0,
        access: Callable[[Resources], FrameAccess] = RecordedFrames,
        models: Models | None = None,
    ) -> None:
        """`cache` keeps the model's replies. While `clock` reads zero, now is the memory's end."""
        check_setting(team.answering.method)
        memory = Memory(file.expanduser(), team.words)
        super().__init__(
            memory,
            team,
            models=models or Models(team.models, cache=cache),
            clock=clock,
            access=access,
        )

    def frame(self, agent: str, frame: str) -> bytes:
        """Give a frame as JPEG, or raise `UnavailableError`."""
        assert self.resources.access
        return self.resources.access.frame(agent, frame)

    def close(self) -> None:
        """Close the memory."""
        self.resources.memory.close()


class TeamArchive:
    """A running team's memory, opened and warmed up once the memory node has made it."""

    def __init__(
        self,
        team: Team,
        clock: Callable[[], int],
        access: Callable[[Resources], FrameAccess] = RecordedFrames,
    ) -> None:
        self.opened: Archive | None = None
        self.problem = ""  # Why the team's own method cannot answer.
        self._team, self._opening = team, threading.Lock()
        kept: dict[str, Any] = {"clock": clock, "access": access, "models": Models(team.models)}
        self._make = partial(Archive, team.memory_file, team, **kept)
        threading.Thread(target=self._warm_up, daemon=True).start()

    def answer(self, question: Question) -> Reply:
        """Answer for a `QuestionQueue`."""
        try:
            reply = self._answer(question)
        except Exception as error:  # It must show in the diagnostics too.
            reply = failure(error, question.method)
        # Trying a method that the team has no model for is no fault of the node's.
        if question.method == self._team.answering.method and reply.status != "bad_request":
            self.problem = reply.answer if reply.status == "unavailable" else ""
        return reply

    def _answer(self, asked: Question) -> Reply:
        if archive := self._open():
            return archive.answer(asked.request, asked.limit, asked.cancelled, asked.tell)
        return offer(asked.request, None, self._team) or Reply(
            "not_observed",
            "Nobody looked: nothing has been recorded yet.",
            choice=0 if asked.request.options else -1,
            method=asked.method,
            model="none",
            explanation="The team has no memory file yet.",
            reason=NOBODY_LOOKED,
        )

    def _open(self) -> Archive | None:
        with self._opening:
            if self.opened and self.opened.resources.memory.is_replaced():
                self.opened = None  # All that it has cached is of the other file.
                threading.Thread(target=self._warm_up, daemon=True).start()
            if self.opened is None and self._team.memory_file.exists():
                try:
                    self.opened = self._make()
                except EgomasError:
                    time.sleep(1.0)  # The memory node may be creating it this moment.
                    try:
                        self.opened = self._make()
                    except InputError as error:  # No fault of whoever asks.
                        raise UnavailableError(str(error)) from error
            return self.opened

    def _warm_up(self) -> None:
        try:
            self._wait_for_memory().warm_up()
        except Exception as error:  # It must show in the diagnostics, not end a thread unseen.
            self._complain(error)

    def _wait_for_memory(self) -> Archive:
        """Keep trying, since the memory node may take long to make or to migrate the file."""
        while True:
            try:
                if archive := self._open():
                    self.problem = ""
                    return archive
            except EgomasError as error:
                self._complain(error)
            time.sleep(_RETRY if self.problem else 0.2)

    def _complain(self, error: Exception) -> None:
        if self.problem != (problem := one_line(error)):
            logger.error("%s", problem, exc_info=not isinstance(error, EgomasError))
        self.problem = problem


def _offset(stamp: int) -> str:
    """Write an offset as a player does: 2:05."""
    minutes, seconds = divmod(stamp // SECOND, 60)
    return f"{minutes}:{seconds:02}"


def ask_frames(
    access: FrameAccess,
    request: Request,
    team: Team,
    models: Models,
    *,
    cancelled: threading.Event | None = None,
) -> Reply:
    """Run `videoagent` on frames that start at zero. What goes wrong comes back as a status."""
    from egomas_ros.answering.looking.videoagent import run_videoagent

    limit = TimeLimit(request.time_limit, max(_VIDEO_TIME_LIMIT, team.answering.time_limit))
    inquiry = Inquiry(request, Scope(), LATEST, limit)

    def work(called_off: threading.Event, _: OnStage) -> Finding:
        inquiry.cancelled = called_off
        return run_videoagent(inquiry, access, team, models, clock=_offset, iso=CALENDAR.iso)

    try:
        finding = within(limit, work, cancelled).with_choice(request.options)
    except EgomasError as error:
        return failure(error, _VIDEO_METHOD)
    wanted = set(terms(" ".join([request.question, *request.options])))
    return replace(
        finding.reply,
        method=_VIDEO_METHOD,
        evidence=tuple(cite(hit, wanted, CALENDAR) for hit in finding.hits[: request.max_evidence]),
        prompt_tokens=inquiry.prompt_tokens,
        completion_tokens=inquiry.completion_tokens,
    )


def open_video(path: Path, team: Team) -> Callable[[Request], Reply]:
    """Give a function that asks one video file. Raises `InputError` for one that is no video."""
    from egomas_ros.recordings.frames import source  # A memory of text needs no FFmpeg.

    access = source.video_frames(path, team, models := Models(team.models))

    def ask(request: Request) -> Reply:
        if request.method not in ("", _VIDEO_METHOD):
            return failure(InputError("a video is asked by videoagent alone; or ingest it first"))
        if request.agents or request.since or request.until or request.now:
            return failure(InputError("a video has no agents or dates; to have them, ingest it"))
        return ask_frames(access, request, team, models)

    return ask
