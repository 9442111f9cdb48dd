"""`egomas demo`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from egomas_ros.bringup.supervisor import require_ros
from egomas_ros.cli._options import TeamFile, option
from egomas_ros.records import Request


def command(
    videos: Annotated[
        list[Path] | None,
        Argument(metavar="[VIDEO]...", help="One robot for each. Default: the sample team."),
    ] = None,
    memory: Annotated[Path | None, option("FILE", "Keep the memory, to ask it more later.")] = None,
    ask: Annotated[
        list[str] | None, option("QUESTION", "Ask this instead. May be repeated.")
    ] = None,
    period: Annotated[
        float | None, option("SECONDS", "Between a moving view's keyframes. Default: by length.")
    ] = None,
    team: TeamFile = None,
) -> None:
    """Run a whole team on this machine, ask it a few questions, and end."""
    from egomas_ros.cli._demo import run_demo
    from egomas_ros.cli._demo_team import demo_team

    requests = [Request.read({"question": question}) for question in ask or []]
    require_ros()
    run_demo(demo_team(videos or [], team, period), requests, memory)
