"""`egomas console`."""

import time
from contextlib import ExitStack, closing, suppress
from typing import Annotated

from egomas_ros.bringup.plan import team_to_inspect
from egomas_ros.cli._asking import MemoryOrTeam
from egomas_ros.cli._options import TeamFile, option
from egomas_ros.text.terminal import say


def command(
    memory: MemoryOrTeam = None,
    port: Annotated[
        int | None, option("N", "Default: 8420. 0 takes any free port.", min=0, max=65_535)
    ] = None,
    host: Annotated[
        str | None,
        option("ADDRESS", "Default: 127.0.0.1. Any but loopback needs $EGOMAS_CONSOLE_TOKEN."),
    ] = None,
    team_file: TeamFile = None,
) -> None:
    """Serve the web console, for a memory file or the running team, until Ctrl-C."""
    from egomas_ros.console.server import serving
    from egomas_ros.console.source import Source

    team = team_to_inspect(team_file)
    given = {key: v for key, v in {"port": port, "host": host}.items() if v not in (None, "")}
    team = team.changed(console=given)
    with suppress(KeyboardInterrupt), ExitStack() as opened:
        if memory:
            from egomas_ros.offline import Archive

            source = Source(memory, team, opened.enter_context(closing(Archive(memory, team))))
        else:
            from egomas_ros.nodes.client.team import TeamClient

            link = opened.enter_context(TeamClient(team)).link
            source = Source(team.memory_file, team, link, time.time_ns)
        say(f"The console is at {opened.enter_context(serving(source))}")
        while True:
            time.sleep(3600)
