"""Keeps each window's events in step with its observations, whoever writes them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from egomas_ros.memory.writer import MemoryWriter
from egomas_ros.records import FIRST_HAND, Event, Observation, Scope
from egomas_ros.times import Calendar


@dataclass(frozen=True)
class Built:
    """A window's events. Provisional ones stand in for a model out of reach, until a retry."""

    events: Sequence[Event]
    provisional: bool = False


class EventBuilder(Protocol):
    """Merges one window. The result depends on the observations alone."""

    name: str

    def build(self, observations: Sequence[Observation], calendar: Calendar) -> Built:
        """Merge a window's captions, speech, notes and summaries, which come in time order."""


def event_from(
    sources: Sequence[Observation], what: str, how: str, who: Sequence[str], where: str = ""
) -> Event:
    """Take an event's time, its agents and any known place from the observations it rests on."""
    agents = tuple(sorted({seen.agent for seen in sources}))
    places = Counter(seen.place for seen in sources if seen.place)
    return Event(
        start=min(seen.start for seen in sources),
        end=max(seen.end for seen in sources),
        what=what,
        where=places.most_common(1)[0][0] if places else where,
        who=tuple(dict.fromkeys(who)) or agents,
        how=how,
        agents=agents,
        observation_ids=tuple(dict.fromkeys(seen.id for seen in sources)),
    )


def reopen_all(writer: MemoryWriter, builder: str) -> None:
    """Mark all of a builder's events as out of date. They stay until they are replaced."""
    with writer.transaction() as connection:
        connection.execute("UPDATE builds SET change = 0 WHERE builder = ?", [builder])


def build_window(writer: MemoryWriter, builder: EventBuilder, window: int) -> list[Event]:
    """Make and store one window's events. Storing goes on meanwhile, and may reopen it."""
    memory = writer.memory
    row = memory.db.execute("SELECT change FROM windows WHERE start = ?", [window]).fetchone()
    if row is None:  # All that it held has been forgotten since.
        return []
    scope = Scope(window, window + memory.window - 1, kinds=(*FIRST_HAND, "summary"))
    observations = [o for o in memory.observations(scope) if o.start >= window]
    built = builder.build(observations, memory.calendar)
    return writer.replace_events(
        builder.name, window, row[0], built.events, provisional=built.provisional
    )
