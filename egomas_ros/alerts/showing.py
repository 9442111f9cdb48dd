"""Gives alerts as people and programs get them, with their evidence."""

import time
from collections.abc import Sequence

from egomas_ros.answering.citing import cite, shorten, with_goals
from egomas_ros.answering.inquiry import Hit
from egomas_ros.memory.alerts import reading
from egomas_ros.memory.alerts.reading import KeptAlert
from egomas_ros.memory.reader import EVERYTHING, Memory
from egomas_ros.records import Scope
from egomas_ros.text.words import terms
from egomas_ros.watches import Alert, AlertPage, Watch, check_page

_LONGEST_TEXT = 300


def shown(memory: Memory, kept: KeptAlert) -> Alert:
    """Write out an alert's times, and cite its records."""
    calendar, first = memory.calendar, kept.matches[0]
    matches = {} if kept.withdrawn else {match.observation: match for match in kept.matches}
    hits = [
        Hit(seen, match.sure, match.sentence, match.marks)
        for seen in memory.get(list(matches))
        for match in [matches[seen.id]]
    ]
    wanted = set(terms(kept.watch))
    return Alert(
        id=kept.id,
        watch_id=kept.watch_id,
        watch=kept.watch,
        start=calendar.iso(first.start),
        end=calendar.iso(kept.end),
        place=memory.spellings().place(next((m.place for m in kept.matches if m.place), "")),
        agents=tuple(kept.agents),
        text=shorten(first.sentence, _LONGEST_TEXT),
        evidence=tuple(cite(h, wanted, calendar) for h in with_goals(hits, memory, time.time_ns())),
        raised=calendar.iso(kept.raised) if kept.raised else "",
        late=kept.late,
        acknowledged="" if kept.acknowledged is None else calendar.iso(kept.acknowledged),
        withdrawn=kept.withdrawn,
    )


def watches(memory: Memory) -> list[Watch]:
    """List the watches, oldest first."""
    return [kept.watch for kept in reading.watches(memory)]


def page(memory: Memory, most: int, offset: int = 0, *, only_open: bool = False) -> AlertPage:
    """List alerts, the last one raised first. An open one is neither acknowledged nor withdrawn."""
    check_page(most, offset)
    found = reading.latest(memory, most, offset, only_open=only_open)
    waiting = reading.count(memory, only_open=True)
    total = waiting if only_open else reading.count(memory, only_open=False)
    return AlertPage(total, waiting, tuple(shown(memory, kept) for kept in found))


def by_id(memory: Memory, ids: Sequence[str]) -> list[Alert]:
    """Give some alerts in the order of their raising, leaving out unknown ones."""
    return [shown(memory, kept) for kept in reading.by_id(memory, ids)]


def within(memory: Memory, scope: Scope = EVERYTHING, most: int = -1) -> list[Alert]:
    """Give by time the alerts that a record in a scope shows. So none is withdrawn."""
    return [shown(memory, kept) for kept in reading.within(memory, scope, most)]


def headline(alert: Alert) -> str:
    """Say in one line when, where and by whom it was recorded, and what has become of it."""
    parts = [alert.start[:19].replace("T", " "), alert.place, ", ".join(alert.agents)]
    raised = alert.raised[:19].replace("T", " ")
    notes = ["withdrawn: its record was corrected"] if alert.withdrawn else []
    notes += [f"late: raised only at {raised}"] if alert.late else []
    notes += ["acknowledged"] if alert.acknowledged else []
    return " · ".join(filter(None, parts)) + (f" ({'; '.join(notes)})" if notes else "")
