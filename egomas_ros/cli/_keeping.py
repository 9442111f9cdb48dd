"""What the verbs that look after a memory share."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from egomas_ros.cli._options import option
from egomas_ros.errors import InputError
from egomas_ros.settings.team import Team

if TYPE_CHECKING:
    from egomas_ros.memory.writer import MemoryWriter

TeamsMemory = Annotated[
    Path | None, option("--memory FILE", "The memory file. Default: the team's.")
]
Agents = Annotated[list[str] | None, option("--agent NAME", "This agent's. May be repeated.")]
Places = Annotated[
    list[str] | None, option("--place NAME", "What was recorded here. May be repeated.")
]
Since = Annotated[str, option("TIME", "From this ISO 8601 time.")]
Until = Annotated[str, option("TIME", "Up to this ISO 8601 time.")]


def open_existing(path: Path, team: Team, verb: str) -> MemoryWriter:
    """Take a memory's lock, without making a memory, or changing its calendar."""
    from egomas_ros.memory.writer import MemoryWriter

    if not path.is_file():
        raise InputError(f"there is no memory at {path}")
    team = team.changed(time_zone=None, first_day=None, memory={"window": None})
    return MemoryWriter(path, team, holder=f"egomas {verb}", index_now=False)
