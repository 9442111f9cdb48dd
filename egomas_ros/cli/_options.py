"""Options that several verbs share."""

from pathlib import Path
from typing import Annotated, Any

import typer

from egomas_ros.errors import InputError
from egomas_ros.settings.profiles import PROFILES
from egomas_ros.settings.team import Team


def option(usage: str, text: str, **more: Any) -> Any:
    """Declare an option by its usage: `--team FILE`, or `FILE` under its parameter's name."""
    flags = [word for word in usage.split() if word.startswith("-")]
    metavar = next((word for word in usage.split() if word not in flags), None)
    return typer.Option(*flags, metavar=metavar, help=text, **more)


TeamFile = Annotated[Path | None, option("--team FILE", "Take settings from this team file.")]
MemoryFile = Annotated[Path, option("--memory FILE", "The memory file.")]
AsJson = Annotated[bool, option("--json", "Print JSON.")]
Listening = Annotated[
    float, option("--wait SECONDS", "How long to listen to ROS.", min=0.1, max=600)
]


def profile_team(profile: str) -> Team:
    """Give the settings of a `--profile`."""
    if profile not in PROFILES:
        raise InputError(f"--profile: {profile[:40]!r} is not one of {', '.join(PROFILES)}")
    return Team.model_validate({"profile": profile})
