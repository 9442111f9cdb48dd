"""What the verbs that look after a memory share."""

from pathlib import Path
from typing import Annotated

from egomas_ros.cli._options import option

TeamsMemory = Annotated[
    Path | None, option("--memory FILE", "The memory file. Default: the team's.")
]
Agents = Annotated[list[str] | None, option("--agent NAME", "This agent's. May be repeated.")]
Places = Annotated[
    list[str] | None, option("--place NAME", "What was recorded here. May be repeated.")
]
Since = Annotated[str, option("TIME", "From this ISO 8601 time.")]
Until = Annotated[str, option("TIME", "Up to this ISO 8601 time.")]
