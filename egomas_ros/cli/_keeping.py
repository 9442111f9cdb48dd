"""What the verbs that look after a memory share."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from egomas_ros.errors import InputError

if TYPE_CHECKING:
    from egomas_ros.memory.writer import MemoryWriter
    from egomas_ros.settings.team import Team

TeamsMemory = Annotated[
    Path | None,
    typer.Option("--memory", metavar="FILE", help="The memory file. Default: the team's."),
]
Agents = Annotated[
    list[str] | None, typer.Option("--agent", metavar="NAME", help="This agent's. May be repeated.")
]
Places = Annotated[
    list[str] | None,
    typer.Option("--place", metavar="NAME", help="What was recorded here. May be repeated."),
]
Since = Annotated[str, typer.Option(metavar="TIME", help="From this ISO 8601 time.")]
Until = Annotated[str, typer.Option(metavar="TIME", help="Up to this ISO 8601 time.")]


def open_existing(path: Path, team: Team, verb: str) -> MemoryWriter:
    """Take a memory's lock, without making a memory, or changing its calendar."""
    from egomas_ros.memory.writer import MemoryWriter

    if not path.is_file():
        raise InputError(f"there is no memory at {path}")
    as_it_is = {"time_zone": None, "first_day": None}
    memory = team.memory.model_copy(update={"window": None})
    team = team.model_copy(update=as_it_is | {"memory": memory})
    return MemoryWriter(path, team, holder=f"egomas {verb}", index_now=False)
