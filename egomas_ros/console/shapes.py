"""Observations and events as the JSON API gives them. Times are ISO 8601."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields, replace

from egomas_ros.answering.citing import cite
from egomas_ros.answering.inquiry import Hit
from egomas_ros.memory.reader import Memory
from egomas_ros.records import Event, Evidence, Observation
from egomas_ros.times import Calendar


@dataclass(frozen=True)
class Page:
    """Some of the `total` observations that match. `pictured` names those with a thumbnail."""

    total: int
    observations: list[Evidence]
    pictured: list[str]


@dataclass(frozen=True)
class Happening:
    """An event: when, what, where, who and how, and whose observations it rests on."""

    id: str
    start: str
    end: str
    what: str
    where: str
    who: tuple[str, ...]
    how: str
    agents: tuple[str, ...]
    observation_ids: tuple[str, ...]
    model: str


def happening(event: Event, calendar: Calendar) -> Happening:
    """Give an event with its times written out."""
    same = Happening(**{field.name: getattr(event, field.name) for field in fields(Happening)})
    return replace(same, start=calendar.iso(event.start), end=calendar.iso(event.end))


def page(
    memory: Memory, total: int, found: Sequence[Observation], terms: Collection[str] = ()
) -> Page:
    """Clip observations around some search terms, as an answer's evidence is."""
    calendar = memory.calendar
    cited = [cite(Hit(observation), terms, calendar) for observation in found]
    return Page(total, cited, memory.with_thumbnails(seen.id for seen in found))


def whole(memory: Memory, ids: Sequence[str]) -> Page:
    """Give observations by id, unclipped."""
    found = memory.get(ids)
    clipped = page(memory, len(found), found)
    pairs = zip(clipped.observations, found, strict=True)
    return replace(clipped, observations=[replace(e, text=seen.text) for e, seen in pairs])
