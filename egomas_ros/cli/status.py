"""`egomas status`."""

import json
from collections.abc import Iterator, Mapping
from contextlib import closing
from typing import Any

from egomas_ros.bringup.plan import team_to_inspect
from egomas_ros.cli._keeping import TeamsMemory
from egomas_ros.cli._options import AsJson, TeamFile
from egomas_ros.text.terminal import say


def command(
    memory: TeamsMemory = None, team_file: TeamFile = None, as_json: AsJson = False
) -> None:
    """Say what a memory holds."""
    from egomas_ros.memory.overview import overview
    from egomas_ros.memory.reader import Memory

    with closing(Memory(memory or team_to_inspect(team_file).memory_file)) as opened:
        status = overview(opened)
    if as_json:
        say(json.dumps(status))
        return
    say(*_lines(status))


def _parts(counts: Mapping[str, int]) -> str:
    return f" ({', '.join(f'{name} {n:,}' for name, n in counts.items())})" if counts else ""


def _minute(iso: str) -> str:
    return iso[:16].replace("T", " ")


def _span(of: Mapping[str, Any]) -> str:
    return f"{_minute(of['first'])} to {_minute(of['last'])}" if of["first"] else "nothing yet"


def _lines(status: Mapping[str, Any]) -> Iterator[str]:
    yield f"Memory        {status['memory']}{' (being written)' if status['writing'] else ''}"
    yield f"Observations  {status['observations']:,}{_parts(status['kinds'])}"
    yield f"Events        {status['events']:,}{_parts(status['builders'])}"
    yield f"Span          {_span(status)}"
    if status["strays"]:
        yield f"Strays        {status['strays']:,} stamped far outside that span; is a clock wrong?"
    day_one = f", day 1 is {status['first_day']}" if status["first_day"] else ""
    yield f"Time zone     {status['time_zone']}{day_one}"
    yield f"Agents        {len(status['agents'])}"
    width = max(map(len, status["agents"]), default=0)
    for name, agent in status["by_agent"].items():
        line = f"  {name:<{width}}  {agent['observations']:>9,}  {_span(agent)}"
        if beat := agent["heartbeat"]:
            line += f"  {beat['state']} at {_minute(beat['heard'])}, backlog {beat['backlog']}"
        if ahead := agent["clock_ahead"]:
            line += f", clock {abs(ahead):,} s {'ahead' if ahead > 0 else 'behind'}"
        yield line
