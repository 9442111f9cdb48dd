"""Streams the observations of the recordings that are text already."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from egomas_ros.errors import InputError
from egomas_ros.recordings.choices import Choices
from egomas_ros.recordings.discovery import Recording
from egomas_ros.recordings.egolife import reader
from egomas_ros.recordings.egolife.cues import Cue, group_cues, join_sources
from egomas_ros.recordings.egolife.names import stamp
from egomas_ros.recordings.logs.reader import is_workbook, read_log
from egomas_ros.recordings.report import Advance, Report, Tally
from egomas_ros.records import Observation, Scope
from egomas_ros.settings.site import NO_SOURCE
from egomas_ros.text.files import detect
from egomas_ros.times import DAY, Calendar

logger = logging.getLogger(__name__)

Placed = tuple[str, Observation]  # With where it was read, for error messages.

# Where sources disagree about a cue, the earlier one is kept.
_CUE_SOURCES = ("transcript", "dense", "sync")


@dataclass(frozen=True)
class Reading:
    """What every reader needs. `stored` looks into the memory that is being filled, if any."""

    calendar: Calendar
    choices: Choices
    report: Report
    stored: Callable[[Scope], Iterable[Observation]] = lambda scope: ()

    def takes(self, agent: str, start: int) -> bool:
        """Tell whether the user chose this agent and time."""
        return self.choices.takes_agent(agent) and self.choices.takes_time(start, self.calendar)

    def tell_unplaced(self, agent: str) -> None:
        """Say, once, that private areas are set and do not hold for an agent."""
        if agent not in self.report.unplaced:
            self.report.unplaced.add(agent)
            logger.warning(NO_SOURCE, agent)

    @contextmanager
    def surviving(self, path: Path) -> Iterator[None]:
        """Count a damaged file as a problem, and go on to the next."""
        try:
            yield
        except (InputError, OSError) as error:
            self.report.problems.add_file(path, error)


def _cues(files: Iterable[Recording], reading: Reading) -> Iterator[Cue]:
    bad, encoding = reading.report.bad_cues, reading.choices.encoding
    for file in files:
        with reading.surviving(file.path):
            if file.source == "sync":
                yield from reader.read_sync(file.path, bad=bad, encoding=encoding)
            elif file.clip:
                kind = "speech" if file.source == "transcript" else "caption"
                yield from reader.read_subtitles(
                    file.path, kind=kind, hour=file.clip.start, bad=bad, encoding=encoding
                )


def _wearer_day(
    agent: str, day: int, files: Sequence[Recording], reading: Reading
) -> Iterator[Placed]:
    cues = join_sources(
        _cues((file for file in files if file.source == source), reading) for source in _CUE_SOURCES
    )
    midnight = stamp(reading.calendar, day, 0)
    stored = reading.stored(Scope(midnight, midnight + 2 * DAY, agents=(agent,)))
    for found in group_cues(cues, agent=agent, day=day, calendar=reading.calendar, stored=stored):
        yield f"{agent}'s DAY{day}", found


def _as_stored(path: Path, reading: Reading) -> Choices:
    """One bad byte makes UTF-8 look like Windows-1252, which would double what is stored of it."""
    if not reading.choices.encoding and not is_workbook(path) and detect(path) == "cp1252":
        utf8 = replace(reading.choices, encoding="utf-8")
        lines = (
            seen for _, seen in read_log(path, reading.calendar, utf8, bad=Tally(), aloud=False)
        )
        first = next((seen for seen in lines if not (seen.agent + seen.text).isascii()), None)
        if first and first.id in (o.id for o in reading.stored(Scope(first.start, first.start))):
            logger.warning("%s was stored as UTF-8 before, and is read so after all.", path)
            return utf8
    return reading.choices


def _one_file(file: Recording, reading: Reading) -> Iterator[Placed]:
    report = reading.report
    with reading.surviving(file.path):
        if file.source == "log":
            yield from read_log(
                file.path, reading.calendar, _as_stored(file.path, reading), bad=report.problems
            )
            return
        calendar, encoding = reading.calendar, reading.choices.encoding
        for found in reader.read_captions(
            file.path, calendar, bad=report.bad_cues, encoding=encoding
        ):
            yield str(file.path), found


def read_texts(
    recordings: Sequence[Recording], reading: Reading, advance: Advance
) -> Iterator[Placed]:
    """Read logs, captions and cues. At most one wearer's day of cues is held at a time."""
    jobs: list[tuple[int, Iterator[Placed]]] = []
    days = defaultdict(list)
    for file in recordings:
        if file.source in _CUE_SOURCES and file.clip:
            days[file.clip.day, file.clip.wearer].append(file)
        elif file.source in ("log", "30sec", "10min"):
            jobs.append((file.size, _one_file(file, reading)))
    for (day, agent), files in sorted(days.items()):
        jobs.append((sum(file.size for file in files), _wearer_day(agent, day, files, reading)))
    done, total = 0, sum(size for size, _ in jobs)
    for size, job in jobs:
        read = 0
        for where, found in job:
            read += len(found.text) + 100  # About its bytes in the file.
            advance(done + min(read, size), total)
            if reading.takes(found.agent, found.start):
                yield where, found
        done += size
