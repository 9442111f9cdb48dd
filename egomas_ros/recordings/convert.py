"""Turns videos, logs and EgoLife files into bags, one for each agent."""

import heapq
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from egomas_ros import sqlite
from egomas_ros.errors import InputError
from egomas_ros.perception.images import shrink, to_jpeg
from egomas_ros.recordings.bags import types
from egomas_ros.recordings.bags.writer import (
    STORAGES,
    Message,
    pack_frame,
    pack_observation,
    write_bag,
)
from egomas_ros.recordings.choices import Choices
from egomas_ros.recordings.discovery import Recording, find_recordings
from egomas_ros.recordings.egolife.names import FIRST_DAY
from egomas_ros.recordings.report import Advance, Progress, Report, no_progress
from egomas_ros.recordings.texts import Placed, Reading, read_texts
from egomas_ros.recordings.videos.placing import Clip, place_videos
from egomas_ros.records import Observation, digest, name_key
from egomas_ros.settings.robots import ros_name
from egomas_ros.settings.team import Team
from egomas_ros.times import SECOND, Calendar, find_zone, machine_zone

_JPEG_QUALITY = 85


@dataclass(frozen=True)
class BagFormat:
    """How bags are stored. Frames are scaled down until their longer side is `size`."""

    storage: str = "sqlite3"
    fps: float = 2
    size: int = 640

    def __post_init__(self) -> None:
        if self.storage not in STORAGES:
            raise InputError(f"--storage: {self.storage!r} is neither sqlite3 nor mcap")
        if not 0.001 <= self.fps <= 1000:
            raise InputError("--fps must be from 0.001 to 1000")
        if self.size < 16:
            raise InputError("--size must be at least 16 pixels")


@dataclass(frozen=True)
class WrittenBag:
    """A finished bag."""

    path: Path
    agent: str
    frames: int
    observations: int


class _Spool:
    """Sorts observations by agent and time on disk, since a log may be in any order."""

    def __init__(self, path: Path) -> None:
        self._names: dict[str, str] = {}
        self._db = sqlite.connect(path)
        self._db.executescript(
            "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
            "CREATE TABLE spool (agent TEXT, start INTEGER, type TEXT, data BLOB, spelled, said);"
            "CREATE INDEX in_order ON spool (agent, start, said);"
            "BEGIN;"  # Never committed, since the file is thrown away.
        )

    def fill(self, placed: Iterable[Placed], report: Report) -> None:
        """Take in everything."""
        for where, found in placed:
            try:
                found = found.checked()
            except InputError as error:
                report.problems.add(f"{where}: {error}")
            else:
                self._add(found)

    def _add(self, found: Observation) -> None:
        """Keep it with its id, unless it has come under another spelling of its agent."""
        agent, said = self.name(found.agent), digest(*found.said)
        sql = "SELECT 1 FROM spool WHERE agent = ? AND start = ? AND said = ? AND spelled != ?"
        if not self._db.execute(sql, [agent, found.start, said, found.agent]).fetchone():
            row = (agent, *pack_observation(replace(found, agent=agent)), found.agent, said)
            self._db.execute("INSERT INTO spool VALUES (?, ?, ?, ?, ?, ?)", row)

    def name(self, agent: str) -> str:
        """Give an agent's name as it was first spelled."""
        return self._names.setdefault(name_key(agent), agent)

    def agents(self) -> set[str]:
        """Name those who have observations."""
        return {agent for (agent,) in self._db.execute("SELECT DISTINCT agent FROM spool")}

    def messages(self, agent: str) -> Iterator[Message]:
        """Stream one agent's observations."""
        sql = "SELECT start, type, data FROM spool WHERE agent = ? ORDER BY start, rowid"
        return self._db.execute(sql, [agent])

    def close(self) -> None:
        """Close the file."""
        self._db.close()


def _frames(
    clips: Sequence[Clip], reading: Reading, form: BagFormat, advance: Advance
) -> Iterator[Message]:
    done, total = 0, sum(clip.duration for clip in clips)
    for clip in clips:
        last = -1
        for stamp, pixels in clip.frames(reading):
            if (tick := int((stamp - clip.start) * form.fps / SECOND + 1e-4)) > last:
                last = tick
                advance(done + stamp - clip.start, total)
                yield pack_frame(stamp, to_jpeg(shrink(pixels(), form.size), _JPEG_QUALITY))
        done += clip.duration


def _calendar(
    recordings: Sequence[Recording], team: Team, choices: Choices
) -> tuple[Calendar, dict[str, str]]:
    """Give the calendar, and what the bags note of it."""
    zone = find_zone(team.time_zone or machine_zone())
    first_day = team.first_day or (FIRST_DAY if any(r.counts_days for r in recordings) else None)
    if choices.days and not first_day:
        raise InputError("--days counts from day 1; give its date with --start-date")
    notes = {types.ZONE_KEY: zone.key}
    if first_day:
        notes[types.FIRST_DAY_KEY] = first_day.isoformat()
    return Calendar(zone, first_day or date.min), notes


def _folders(agents: Iterable[str], out: Path) -> dict[str, Path]:
    owners: dict[Path, str] = {}
    for agent in sorted(agents):
        folder = out / ros_name(agent)
        if folder.exists():
            raise InputError(f"{folder} exists already; remove it, or choose another --out")
        if owners.setdefault(folder, agent) != agent:
            raise InputError(f"{owners[folder]!r} and {agent!r} would both be /{folder.name}")
    return {agent: folder for folder, agent in owners.items()}


@contextmanager
def _scratch_folder(out: Path) -> Iterator[Path]:
    """Give a hidden folder to work in, so that a bag appears only when it is whole."""
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file; --out names a folder")
    if set("?#%") & set(str(out.absolute())):  # rosbags opens SQLite by a URI that it leaves bare.
        raise InputError(f"{out}: a bag's path cannot hold ?, # or %")
    is_new = not out.exists()
    out.mkdir(parents=True, exist_ok=True)
    try:
        with (
            sqlite.failing_as(f"{out} cannot be written"),
            tempfile.TemporaryDirectory(prefix=".writing-", dir=out) as folder,
        ):
            yield Path(folder)
    finally:
        if is_new:
            with suppress(OSError):
                out.rmdir()  # Only if it is still empty.


def make_bags(
    paths: Iterable[Path],
    out: Path,
    team: Team,
    *,
    choices: Choices | None = None,
    form: BagFormat | None = None,
    progress: Progress = no_progress,
) -> tuple[list[WrittenBag], Report]:
    """Write a bag for each agent into `out`: frames where there is video, and observations."""
    choices, form, report = choices or Choices(), form or BagFormat(), Report()
    recordings = find_recordings(paths, choices, report)
    if all(recording.source == "bag" for recording in recordings):
        raise InputError(f"{recordings[0].path} is a bag already")
    for recording in recordings:
        if recording.source == "bag":
            report.passed_over.add_file(recording.path, "it is a bag already")
    calendar, notes = _calendar(recordings, team, choices)
    reading = Reading(calendar, choices, report)
    if choices.start:
        calendar.parse(choices.start)
    clips, written = place_videos(recordings, reading), []
    with _scratch_folder(out) as scratch, closing(_Spool(scratch / "spool.db")) as spool:
        with progress("Reading") as advance:
            spool.fill(read_texts(recordings, reading, advance), report)
        agents = spool.agents() | {spool.name(clip.agent) for clip in clips}
        for agent, folder in _folders(agents, out).items():
            with progress(f"Writing {folder.name}") as advance:
                own = [clip for clip in clips if spool.name(clip.agent) == agent]
                frames = _frames(own, reading, form, advance)
                messages = heapq.merge(frames, spool.messages(agent), key=lambda m: m[0])
                draft = scratch / folder.name
                counts = write_bag(draft, messages, agent=agent, storage=form.storage, notes=notes)
            if any(counts.values()):
                draft.rename(folder)
                images, texts = counts[types.COMPRESSED_IMAGE], counts[types.OBSERVATION]
                written.append(WrittenBag(folder, agent, images, texts))
    return written, report
