"""Small memories made on the spot."""

from pathlib import Path

from egomas_ros.memory.events.building import build_window
from egomas_ros.memory.events.from_words import WordEvents
from egomas_ros.memory.index.search import Search, term
from egomas_ros.memory.writer import MemoryWriter
from egomas_ros.perception.disk.rows import read_record
from egomas_ros.records import Observation, Scope
from egomas_ros.settings.team import Team
from egomas_ros.text.words import terms
from egomas_ros.times import SECOND

NOON = 1_773_144_000 * SECOND  # 2026-03-10 12:00 UTC, a Tuesday.


def at(seconds):
    return NOON + round(seconds * SECOND)


def seen(seconds, text="A red mug.", agent="ada", lasts=0, **more):
    """A checked observation, so many seconds after noon."""
    return Observation(agent, at(seconds), at(seconds + lasts), text, **more).checked()


def writing(path, **settings):
    return MemoryWriter(path, Team(**{"time_zone": "UTC", **settings}), holder="a test")


def merge(writer):
    """Build what is out of date, and give all events."""
    for window in writer.memory.stale_windows(WordEvents.name):
        build_window(writer, WordEvents(), window)
    return list(writer.memory.events())


def found(memory, word):
    """Give the texts that the index finds for a word."""
    hits = Search(memory).observations(term(terms(word)[0]), Scope(), 1000)
    return sorted(observation.text for observation, _ in hits)


def files_with(folder, text):
    """Name the files that hold a text, in any case."""

    def holds(path):
        try:
            return text.lower().encode() in path.read_bytes().lower()
        except (FileNotFoundError, IsADirectoryError):
            return False

    return sorted(path.name for path in Path(folder).rglob("*") if holds(path))


def set_aside(box):
    """List what an outbox has set aside, with the reasons."""
    rows = box._file.rows("SELECT record, thumbnail, reason FROM rejected ORDER BY number")
    return [(read_record(record, thumbnail), reason) for record, thumbnail, reason in rows]
