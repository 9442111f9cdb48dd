"""Opens a memory file, or a single video, to be asked as a running team is."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import date
from functools import cache, partial
from pathlib import Path

from egomas_ros.answering.answerer import Answerer
from egomas_ros.answering.citing import cite
from egomas_ros.answering.inquiry import FrameAccess, Inquiry, Stage, StoppedError
from egomas_ros.answering.looking.videoagent import run_videoagent
from egomas_ros.errors import InputError, UnavailableError
from egomas_ros.looks import Order, Report
from egomas_ros.memory.reader import Memory
from egomas_ros.models.loading import Models
from egomas_ros.perception.frames.search import find_frame
from egomas_ros.perception.frames.worker import Looker
from egomas_ros.perception.images import to_jpeg
from egomas_ros.recordings.frames.access import RecordedFrames, open_cache
from egomas_ros.recordings.frames.source import RecordedCamera, RecordedSource, Stretch, look_here
from egomas_ros.recordings.video_times import fingerprint
from egomas_ros.records import Reply, Request, Scope
from egomas_ros.settings.team import Team
from egomas_ros.text.words import terms
from egomas_ros.times import LATEST, SECOND, Calendar, find_zone, from_seconds


class Archive(Answerer):
    """Answers in this process, and reads frames from the videos and bags still on disk."""

    def __init__(self, file: Path, team: Team) -> None:
        super().__init__(Memory(file), team, access=RecordedFrames)

    def frame(self, agent: str, frame: str) -> bytes:
        """Give a frame as JPEG, or raise `UnavailableError`."""
        if self.resources.access is None:
            raise UnavailableError("this memory has no frames")
        return self.resources.access.frame(agent, frame)

    def close(self) -> None:
        """Close the memory."""
        self.resources.memory.close()


METHOD = "videoagent"
TIME_LIMIT = 600.0  # Seconds. On a CPU, the first five captions alone can take a minute.

# A video starts at zero, so the time of day in its evidence is the offset.
CALENDAR = Calendar(find_zone("UTC"), date(1970, 1, 1))


def offset_of(stamp: int) -> str:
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
    on_stage: Callable[[Stage], None] | None = None,
) -> Reply:
    """Run `videoagent` on frames that start at zero. What goes wrong comes back as a status."""
    limit = request.time_limit or max(TIME_LIMIT, team.answering.time_limit)
    inquiry = Inquiry(request, Scope(), LATEST, time.monotonic() + limit, on_stage=on_stage)
    inquiry.cancelled = cancelled or inquiry.cancelled
    try:
        finding = run_videoagent(inquiry, access, team, models, clock=offset_of)
    except InputError as error:
        return Reply("bad_request", str(error), method=METHOD)
    except StoppedError as error:
        return Reply("timed_out", str(error), method=METHOD)
    except UnavailableError as error:
        return Reply("unavailable", str(error), method=METHOD)
    wanted = set(terms(" ".join([request.question, *request.options])))
    return replace(
        finding.reply,
        method=METHOD,
        evidence=tuple(cite(hit, wanted, CALENDAR) for hit in finding.hits[: request.max_evidence]),
        prompt_tokens=inquiry.prompt_tokens,
        completion_tokens=inquiry.completion_tokens,
    )


class OneVideo:
    """The `FrameAccess` of one file. Its embeddings are kept in `data_dir`, by its fingerprint."""

    def __init__(self, path: Path, team: Team, models: Models | None = None) -> None:
        """Raises `InputError` for a file that is no video."""
        if not path.is_file():
            raise InputError(f"{path} is not a file")
        recorded = RecordedCamera(path, fingerprint(path), period=from_seconds(team.frames.period))
        try:
            recorded.stamps()
        except InputError as error:
            raise InputError(f"{path}: {error}") from error
        kept = team.data_dir.expanduser() / "videos" / f"{recorded.fingerprint}.db"
        source = RecordedSource(cache(partial(open_cache, kept)), team.frames.side)
        source.stretches = [Stretch(recorded, "", 0, LATEST, lambda stamp: True)]
        self._team, self._models = team, models or Models(team.models)
        self._looker = Looker(path.stem, source, self._models, team)

    def agents(self) -> list[str]:
        """Give the file's name."""
        return [self._looker.agent]

    def look(self, orders: Mapping[str, Order], cancelled: threading.Event) -> dict[str, Report]:
        """Carry out the order in this process."""
        return look_here({self._looker.agent: self._looker}, orders, cancelled)

    def frame(self, agent: str, frame: str) -> bytes:
        """Give a frame as a JPEG, or raise `UnavailableError`."""
        source = self._looker.source
        if (kept := find_frame(source, frame)) and (pixels := source.pixels(kept)) is not None:
            return to_jpeg(pixels)
        raise UnavailableError(f"{self._looker.agent} has no such frame")

    def ask(self, request: Request) -> Reply:
        """Answer a question about the video."""
        if request.method not in ("", METHOD):
            return Reply("bad_request", f"a video is asked by {METHOD} alone; or ingest it first")
        if request.agents or request.since or request.until or request.now:
            return Reply("bad_request", "a video has no agents or dates; to have them, ingest it")
        return ask_frames(self, request, self._team, self._models)


def ask_video(path: Path, request: Request, team: Team) -> Reply:
    """Ask a video file one question."""
    return OneVideo(path, team).ask(request)
