"""`egomas rebuild`."""

from typing import Annotated

from egomas_ros.changing import open_existing
from egomas_ros.cli import _keeping as shared
from egomas_ros.cli._options import TeamFile, option
from egomas_ros.cli._progress import progress
from egomas_ros.recordings.report import counted
from egomas_ros.settings.team import load_team
from egomas_ros.text.terminal import say


def command(
    memory: shared.TeamsMemory = None,
    team_file: TeamFile = None,
    events: Annotated[str, option("NAME", "Who writes events, as memory.events.")] = "",
    missing: Annotated[bool, option("--missing", "Keep the events that are up to date.")] = False,
) -> None:
    """Make a memory's events and search index again from its observations."""
    from egomas_ros.memory.events.builders import check_builder, make_builder
    from egomas_ros.memory.events.building import reopen_all
    from egomas_ros.memory.removal import forget
    from egomas_ros.models.loading import Models
    from egomas_ros.recordings.ingesting import build_events

    team = load_team(team_file)
    name, models = events or team.memory.events, Models(team.models)
    check_builder(name, models)
    with open_existing(memory or team.memory_file, team, "rebuild") as writer:
        builder = make_builder(name, models, writer.memory)
        if not missing:
            reopen_all(writer, builder.name)
        with progress("Building events") as advance:
            built = build_events(writer, builder, advance)
        with progress("Indexing") as advance:
            if forget.scrub_is_due(writer.memory):
                forget.scrub(writer, advance)
            else:
                writer.rebuild_index(advance)
        indexed = counted(writer.memory.count_observations(), "observation")
    say(f"Built {counted(built, 'event')}, and indexed {indexed}.")
