"""`egomas up`: start a team without `ros2 launch`."""

import logging
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Argument

from egomas_ros.bringup.plan import processes
from egomas_ros.bringup.supervisor import require_ros, running
from egomas_ros.cli._options import TeamFile, option
from egomas_ros.errors import InputError

_log = logging.getLogger(__name__)


def command(
    file: Annotated[
        Path | None, Argument(metavar="[FILE]", help="The team file. Default: the sample team.")
    ] = None,
    team: TeamFile = None,
    base: Annotated[bool, option("--base", "Start the base, and only named robots.")] = False,
    robot: Annotated[
        list[str] | None, option("NAME", "Start only this robot. May be repeated.")
    ] = None,
    bags: Annotated[Path | None, option("DIR", "Replay these bags as the robots.")] = None,
    rate: Annotated[float, option("", "Replay speed; 0 is as fast as the team follows.")] = 1.0,
    exit_after_replay: Annotated[
        bool, option("--exit-after-replay", "End once the bags are stored and merged.")
    ] = False,
    memory: Annotated[Path | None, option("FILE", "The memory file.")] = None,
    data_dir: Annotated[
        Path | None, option("DIR", "Where the outboxes and the memory are kept.")
    ] = None,
    params_file: Annotated[
        Path | None, option("FILE", "A ROS parameter file for every node.")
    ] = None,
    use_sim_time: Annotated[bool, option("--use-sim-time", "Follow /clock.")] = False,
    console_port: Annotated[
        int | None, option("PORT", "The console's port; 0 is any free one.")
    ] = None,
) -> None:
    """Start a team, or one machine's share of it, until Ctrl-C."""
    if file and team:
        raise InputError("name one team file, with or without --team")
    if exit_after_replay and not bags:
        raise InputError("--exit-after-replay needs --bags")
    if console_port is not None and robot and not base:
        raise InputError("--console-port needs --base: the console runs on the base")
    require_ros()
    planned = processes(
        file or team,
        base=base or not robot,
        robots=robot or ([] if base else None),
        bags=bags,
        rate=rate,
        memory=memory,
        data_dir=data_dir,
        params_file=params_file,
        use_sim_time=use_sim_time,
        console_port=console_port,
    )
    with suppress(KeyboardInterrupt), running(planned) as supervisor:
        _log.info("Started %s. Ctrl-C stops them.", ", ".join(p.label for p in planned))
        supervisor.wait("replay" if exit_after_replay else None)
        supervisor.stop(timeout=None)  # The last events take as long as their model does.
