"""Records to and from the rows of the memory file."""

import json
from collections.abc import Sequence
from dataclasses import fields
from operator import attrgetter
from typing import Any

from egomas_ros.records import Event, Heartbeat, Observation, Pose, Scope, encodable

OBSERVATION_COLUMNS = (
    'agent, start, "end", text, kind, speaker, place, camera, id, revision, pose, run_id, frame, '
    "model, extra"
)
INDEXED_TEXT = "speaker || ' ' || text || ' ' || place"
EVENT_COLUMNS = (
    'start, "end", what, "where", who, how, agents, observation_ids, model, id, builder, '
    "window_start, build"
)

# `astuple` copies deeply, which would be a good part of the cost of storing.
_pose_values = attrgetter(*(field.name for field in fields(Pose)))
_event_values = attrgetter(*(field.name for field in fields(Event)))


def observation_row(o: Observation) -> tuple[object, ...]:
    """Give the values of `OBSERVATION_COLUMNS`."""
    pose = json.dumps(_pose_values(o.pose)) if o.pose else None
    extra = json.dumps(dict(o.extra)) if o.extra else None
    said = (o.agent, o.start, o.end, o.text, o.kind, o.speaker, o.place, o.camera)
    return (*said, o.id, o.revision, pose, o.run_id, o.frame, o.model, extra)


def _read_pose(stored: str) -> Pose:
    frame_id, *numbers = json.loads(stored)
    return Pose(encodable(frame_id), *numbers)  # JSON can hold a lone surrogate.


def read_heartbeat(stored: str) -> Heartbeat:
    """Read an agent's `heartbeat`."""
    values = json.loads(stored)
    return Heartbeat(**values | {k: encodable(values[k]) for k in ("run_id", "state", "detail")})


def read_observation(row: Sequence[Any]) -> Observation:
    """Read the values of `OBSERVATION_COLUMNS`. Thumbnails are kept apart."""
    values = list(row[:14])
    values[10] = _read_pose(row[10]) if row[10] else None
    return Observation(*values, b"", json.loads(row[14]) if row[14] else {})  # type: ignore[call-arg]


def event_row(event: Event) -> tuple[object, ...]:
    """Give the values of `EVENT_COLUMNS`."""
    return tuple(json.dumps(v) if isinstance(v, tuple) else v for v in _event_values(event))


def read_event(row: Sequence[Any]) -> Event:
    """Read the values of `EVENT_COLUMNS`."""
    values = list(row)
    for listed in (4, 6, 7):
        values[listed] = tuple(json.loads(row[listed]))
    return Event(*values)


def among(column: str) -> str:
    """Give the SQL test that a column is in a JSON list."""
    return f"{column} IN (SELECT value FROM json_each(?))"


def scope_tests(scope: Scope, longest: int) -> tuple[str, list[object]]:
    """Give `Scope.holds` as SQL and its values, for observations that last `longest` at most."""
    tests = ['start BETWEEN ? AND ? AND "end" >= ?']
    values: list[object] = [scope.since - longest, scope.until, scope.since]
    lists = (("agent", scope.agents), ("place", scope.places), ("kind", scope.kinds))
    for column, allowed in lists:
        if allowed:
            tests.append(f"{column} IN ({', '.join('?' * len(allowed))})")
            values.extend(allowed)
    return " AND ".join(tests), values
