"""Puts recordings into a memory, and builds their events."""

import logging
import shutil
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from egomas_ros.errors import InputError
from egomas_ros.memory.alerts.reading import has_watches, look_for
from egomas_ros.memory.corrections.table import as_received, wrong_in
from egomas_ros.memory.events.builders import make_builder
from egomas_ros.memory.events.building import EventBuilder, build_window
from egomas_ros.memory.index.generation import index_folder
from egomas_ros.memory.reader import Memory
from egomas_ros.memory.writer import MemoryWriter
from egomas_ros.models.loading import Models
from egomas_ros.recordings.choices import Choices
from egomas_ros.recordings.discovery import Recording, find_recordings
from egomas_ros.recordings.egolife.names import FIRST_DAY
from egomas_ros.recordings.report import Advance, Progress, Report, no_progress
from egomas_ros.recordings.texts import Placed, Reading, read_texts
from egomas_ros.records import MAX_BATCH
from egomas_ros.settings.site import Site
from egomas_ros.settings.team import Team

logger = logging.getLogger(__name__)

_SECONDS_BETWEEN_COMMITS = 1
_SECONDS_BETWEEN_SYNCS = 5


def _check_calendar(path: Path, team: Team) -> None:
    """Refuse to move a memory's days: the same files would be stored again at other times."""
    try:
        memory = Memory(path)
    except InputError:
        return  # The writer sets it up, or says what is wrong with it.
    try:
        for key, asked in (("time_zone", team.time_zone), ("first_day", team.first_day)):
            kept = memory.setting(key)
            if asked and kept and str(asked) != kept and memory.count_observations():
                raise InputError(
                    f"{path} has the {key.replace('_', ' ')} {kept}, not {asked}; "
                    "leave it unset, or use another file"
                )
    finally:
        memory.close()


@contextmanager
def open_destination(path: Path, team: Team) -> Iterator[MemoryWriter]:
    """Open or create a memory. A new one that ends up with no observations is removed."""
    is_new = not path.exists()
    if not is_new:
        _check_calendar(path, team)
    writer = MemoryWriter(path, team, holder="egomas ingest")
    try:
        yield writer
    finally:
        is_empty = not (writer.memory.count_observations() or wrong_in(writer.memory))
        index = index_folder(writer.memory)
        writer.close()
        if is_new and is_empty:
            shutil.rmtree(index, ignore_errors=True)
            for suffix in ("", "-wal", "-shm", ".lock", ".reserve"):
                Path(f"{path.resolve()}{suffix}").unlink(missing_ok=True)


def ingest(
    paths: Iterable[Path],
    writer: MemoryWriter,
    team: Team,
    *,
    choices: Choices | None = None,
    models: Models | None = None,
    progress: Progress = no_progress,
) -> Report:
    """Store the logs, footage, bags and EgoLife files under `paths`, then build their events.

    A path with nothing to read raises `InputError` before anything is stored. Bad lines and
    damaged files are left out and counted in the report. Running it again adds nothing.
    """
    choices, models, report = choices or Choices(), models or Models(team.models), Report()
    builder = make_builder(team.memory.events, models, writer.memory)
    recordings = find_recordings(paths, choices, report)
    _settle_calendar(recordings, writer, choices)
    reading = Reading(writer.memory.calendar, choices, report, partial(as_received, writer.memory))
    if choices.start:
        reading.calendar.parse(choices.start)
    with progress("Reading") as advance:
        _store(_located(read_texts(recordings, reading, advance), reading, team), writer, report)
    if any(recording.source in ("video", "photo", "bag") for recording in recordings):
        from egomas_ros.recordings.videos.stored import note_footage

        note_footage(writer)
        team = team.changed(look_for=[*team.look_for, *look_for(writer.memory)])
        writer.sync_index()
        with progress("Reading footage") as advance:
            _store(_captioned(recordings, reading, writer, team, models, advance), writer, report)
    writer.sync_index()
    with progress("Building events") as advance:
        report.events = build_events(writer, builder, advance)
    report.unwritten = len(writer.memory.stale_windows(builder.name, retry=True))
    writer.sync_index()
    if has_watches(writer.memory):
        report.alerts = _check_watches(writer, team, models, progress)
    return report


def _check_watches(writer: MemoryWriter, team: Team, models: Models, progress: Progress) -> int:
    from egomas_ros.alerts.checking import catch_up
    from egomas_ros.alerts.notifying import notify_now

    with progress("Checking watches") as advance:
        raised = catch_up(writer, team, models, advance)
    for problem in notify_now(writer, team):
        logger.warning("%s", problem)
    return len(raised)


def build_events(writer: MemoryWriter, builder: EventBuilder, advance: Advance) -> int:
    """Bring every window's events up to date, and count those that were made."""
    windows, made = writer.memory.stale_windows(builder.name, retry=True), 0
    for done, window in enumerate(windows):
        advance(done, len(windows))
        made += len(build_window(writer, builder, window))
    return made


def _settle_calendar(
    recordings: Sequence[Recording], writer: MemoryWriter, choices: Choices
) -> None:
    """Take the zone and first day from the recordings, where nobody has set them."""
    for path in (recording.path for recording in recordings if recording.source == "bag"):
        from egomas_ros.recordings.replay import bag_calendar

        with suppress(InputError):  # A damaged bag is reported when it is read.
            if noted := bag_calendar(path):
                writer.adopt_calendar(noted)
                break
    if any(recording.counts_days for recording in recordings):
        writer.adopt_calendar({"first_day": FIRST_DAY.isoformat()})
    if choices.days and not writer.memory.setting("first_day"):
        raise InputError("--days counts from day 1; give its date with --start-date")


def _located(texts: Iterable[Placed], reading: Reading, team: Team) -> Iterator[Placed]:
    """Give a log's poses their places. Its lines have their ids by now, and keep them."""
    site = Site(team.areas, team.privacy)
    for where, seen in texts:
        is_placed = seen.place or (seen.pose and site.place_of(seen.pose) is not None)
        if team.privacy.areas and not is_placed:
            reading.tell_unplaced(seen.agent)
        yield where, site.placed(seen)


def _store(placed: Iterable[Placed], writer: MemoryWriter, report: Report) -> None:
    batch: list[Placed] = []
    committed = synced = time.monotonic()
    try:
        for item in placed:
            batch.append(item)
            now = time.monotonic()
            if len(batch) >= MAX_BATCH or now - committed >= _SECONDS_BETWEEN_COMMITS:
                full, batch, committed = batch, [], now
                _commit(full, writer, report)
                if now - synced >= _SECONDS_BETWEEN_SYNCS:
                    writer.sync_index()
                    synced = time.monotonic()
    finally:  # What was read before a model failed, or before Ctrl-C, is kept.
        _commit(batch, writer, report)


def _commit(batch: Sequence[Placed], writer: MemoryWriter, report: Report) -> None:
    receipt = writer.add(observation for _, observation in batch)
    report.added += receipt.added
    report.repeated += receipt.repeated + receipt.revised
    report.turned_away += receipt.turned_away
    shown = writer.memory.spellings().shown
    refused = {id(observation): reason for observation, reason in receipt.rejected}
    for where, observation in batch:
        if id(observation) in refused:
            report.problems.add(f"{where}: {refused[id(observation)]}")
        else:
            report.agents.add(shown(observation.agent))


def _captioned(
    recordings: Sequence[Recording],
    reading: Reading,
    writer: MemoryWriter,
    team: Team,
    models: Models,
    advance: Advance,
) -> Iterator[Placed]:
    # Imported here, so that text needs neither OpenCV nor FFmpeg.
    from egomas_ros.recordings.bags.captioning import bag_jobs
    from egomas_ros.recordings.captioning import RecordingCaptioner
    from egomas_ros.recordings.photos.captioning import read_photos
    from egomas_ros.recordings.videos import placing
    from egomas_ros.recordings.videos.captioning import read_video
    from egomas_ros.recordings.videos.stored import as_stored
    from egomas_ros.recordings.videos.undated import stored_starts

    captioner = RecordingCaptioner(reading, models, team, writer.memory.window)
    clips = placing.place_clips(recordings, reading, partial(stored_starts, writer))
    clips = as_stored(clips, writer, reading)
    placing.tell_agents(clips, reading)
    albums = placing.by_camera(clip for clip in clips if clip.is_photo)
    jobs = bag_jobs(captioner, recordings)
    jobs += [partial(read_video, captioner, clip) for clip in clips if not clip.is_photo]
    jobs += [partial(read_photos, captioner, album) for album in albums]

    def advance_within(number: int, done: float, total: float) -> None:
        advance(number + min(done / max(total, 1), 1), len(jobs))

    for number, job in enumerate(jobs):
        yield from job(partial(advance_within, number))
