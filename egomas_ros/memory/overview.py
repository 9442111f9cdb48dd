"""Says what a memory holds, as plain data."""

from dataclasses import asdict
from typing import Any

from egomas_ros.memory.lock import is_held
from egomas_ros.memory.reader import Agent, Memory
from egomas_ros.memory.skews import Skew
from egomas_ros.memory.strays import count_strays, dating
from egomas_ros.times import SECOND, Calendar


def _span(calendar: Calendar, first: int | None, last: int | None) -> dict[str, str | None]:
    if first is None or last is None:
        return {"first": None, "last": None}
    return {"first": calendar.iso(first), "last": calendar.iso(last)}


def _agent(agent: Agent, calendar: Calendar, skew: Skew | None) -> dict[str, Any]:
    heartbeat = None
    if beat := agent.heartbeat:
        times = {"stamp": beat.stamp, "complete_until": beat.complete_until, "heard": agent.heard}
        heartbeat = asdict(beat) | {key: calendar.iso(at or 0) for key, at in times.items()}
    span = _span(calendar, agent.first, agent.last)
    clock = {"heartbeat": heartbeat, "clock_ahead": round(skew.ahead / SECOND) if skew else 0}
    return {"observations": agent.observations, **span, **clock}


def overview(memory: Memory) -> dict[str, Any]:
    """Count the observations, events and agents. Times are ISO 8601, or None."""
    calendar, agents, builders = memory.calendar, memory.agents(), memory.count_events()
    count = sum(agent.observations for agent in agents)
    dated = dating(memory)
    has_days = count or memory.setting("first_day")
    return {
        "observations": count,
        "events": sum(builders.values()),
        "agents": [agent.name for agent in agents],
        "memory": str(memory.path),
        **_span(calendar, *((dated.first, dated.last) if count else (None, None))),
        "strays": count_strays(memory, dated),
        "time_zone": calendar.zone.key,
        "first_day": calendar.first_day.isoformat() if has_days else None,
        "window": memory.window // SECOND,
        "kinds": memory.count_kinds(),
        "builders": builders,
        "builder": memory.shown_builder(),
        "writing": is_held(memory.path),
        "by_agent": {a.name: _agent(a, calendar, dated.skews.get(a.name)) for a in agents},
    }
