"""`egomas mcp`."""

import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from functools import cache, partial

from egomas_ros.bringup.plan import team_to_inspect
from egomas_ros.cli._asking import MemoryOrTeam
from egomas_ros.cli._options import TeamFile


def command(memory: MemoryOrTeam = None, team_file: TeamFile = None) -> None:
    """Offer asking, searching, coverage and frames to an agent, over MCP. It only reads."""
    from egomas_ros.mcp_server import make_server
    from egomas_ros.offline import Archive

    team = team_to_inspect(team_file)
    with suppress(KeyboardInterrupt):
        if memory:
            with closing(Archive(memory, team)) as archive:
                _interruptibly(make_server(archive, lambda: archive).run)
        else:
            from egomas_ros.nodes.client.team import TeamClient

            opened = cache(partial(Archive, team.memory_file, team, clock=time.time_ns))
            with TeamClient(team) as client:
                _interruptibly(make_server(client.link, opened).run)


def _interruptibly(serve: Callable[[], None]) -> None:
    """On the main thread, the SDK would put off Ctrl-C and `kill` until its next line of input."""
    (thread := threading.Thread(target=serve, daemon=True)).start()
    thread.join()
