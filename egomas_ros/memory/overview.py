"""Says what a memory holds, as plain data."""

from dataclasses import asdict
from typing import Any

from egomas_ros.memory.lock import is_held
from egomas_ros.memory.reader import Agent, Memory
from egomas_ros.times import SECOND, Calendar


def _span(calendar: Calendar, first: int | None, last: int | None) -> dict[str, str | None]:
    if first is None or last is None:
        return {"first": None, "last": None}
    return {"first": calendar.iso(first), "last": calendar.iso(last)}


def _agent(agent: Agent, calendar: Calendar) -> dict[str, Any]:
    heartbeat = None
    if beat := agent.heartbeat:
        times = {"stamp": beat.stamp, "complete_until": beat.complete_until, "heard": agent.heard}
        heartbeat = asdict(beat) | {key: calendar.iso(at or 0) for key, at in times.items()}
    span = _span(calendar, agent.first, agent.last)
    return {"observations": agent.observations, **span, "heartbeat": heartbeat}


def overview(memory: Memory) -> dict[str, Any]:
    """Count the observations, events and agents. Times are ISO 8601, or None."""
    calendar, agents, builders = memory.calendar, memory.agents(), memory.count_events()
    count = sum(agent.observations for agent in agents)
    has_days = count or memory.setting("first_day")
    return {
        "observations": count,
        "events": sum(builders.values()),
        "agents": [agent.name for agent in agents],
        "memory": str(memory.path),
        **_span(calendar, *(memory.span() if count else (None, None))),
        "time_zone": calendar.zone.key,
        "first_day": calendar.first_day.isoformat() if has_days else None,
        "window": memory.window // SECOND,
        "kinds": memory.count_kinds(),
        "builders": builders,
        "builder": memory.shown_builder(),
        "writing": is_held(memory.path),
        "by_agent": {agent.name: _agent(agent, calendar) for agent in agents},
    }
