"""`egomas backup`."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from egomas_ros.cli import _keeping as shared
from egomas_ros.cli._options import TeamFile
from egomas_ros.recordings.report import counted
from egomas_ros.settings.team import load_team
from egomas_ros.text.terminal import say


def command(
    target: Annotated[Path, typer.Argument(metavar="FILE", help="The copy. It must be new.")],
    memory: shared.TeamsMemory = None,
    team_file: TeamFile = None,
) -> None:
    """Copy a memory and its log of questions, also while the team is running."""
    from egomas_ros.memory.backup import back_up, back_up_log
    from egomas_ros.memory.reader import Memory

    with closing(Memory(memory or load_team(team_file).memory_file)) as opened:
        back_up(opened, target)
    with closing(Memory(target)) as copy:
        say(f"Copied {counted(copy.count_observations(), 'observation')} to {target}.")
    if log := back_up_log(opened.path, target):
        say(f"Copied the log of questions to {log}.")
