"""Observations and events as the JSON API gives them. Times are ISO 8601."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields, replace

from egomas_ros.answering.citing import cite
from egomas_ros.answering.inquiry import Hit
from egomas_ros.console.selection import Selection
from egomas_ros.errors import InputError
from egomas_ros.memory.reader import Memory
from egomas_ros.records import Event, Evidence, Observation, encodable
from egomas_ros.text.words import words
from egomas_ros.times import LATEST, Calendar


@dataclass(frozen=True)
class Page:
    """Some of the `total` observations that match. `pictured` names those with a thumbnail.

    If a list has more, `next` is what to give as `after`. New records do not shift it.
    """

    total: int
    observations: list[Evidence]
    pictured: list[str]
    next: str = ""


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


def _position(after: str) -> tuple[int, str] | None:
    if after and not re.match(r"[0-9]{1,19}:", after):
        raise InputError("after: give the `next` of the page before")
    start, _, key = after.partition(":")
    return (min(int(start), LATEST), encodable(key)) if after else None


def listed(
    selection: Selection, limit: int, offset: int, after: str, *, newest_first: bool
) -> Page:
    """Give a page of a selection."""
    matching, position = selection.observations, _position(after)
    found = matching.page(limit + 1, offset, newest_first=newest_first, after=position)
    shown = page(selection.memory, matching.count(), found[:limit], selection.terms)
    marked = [
        replace(e, matched=(*e.matched, *(w for w in selection.stopwords if w in words(e.text))))
        for e in shown.observations
    ]
    following = f"{found[limit - 1].start}:{found[limit - 1].id}" if found[limit:] else ""
    return replace(shown, observations=marked, next=following)


def whole(memory: Memory, ids: Sequence[str]) -> Page:
    """Give observations by id, unclipped."""
    found = memory.get(ids)
    clipped = page(memory, len(found), found)
    pairs = zip(clipped.observations, found, strict=True)
    return replace(clipped, observations=[replace(e, text=seen.text) for e, seen in pairs])
