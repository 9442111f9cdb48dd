"""What `ask`, `search` and `eval` share: their options, and whom they ask."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from egomas_ros.cli._options import option
from egomas_ros.errors import InputError
from egomas_ros.records import Reply, Request
from egomas_ros.settings.team import Team

Question = Annotated[str | None, typer.Argument(metavar="[QUESTION]", show_default=False)]
MemoryOrTeam = Annotated[
    Path | None, option("--memory FILE", "The memory file. Default: the running team.")
]
Batch = Annotated[
    Path | None,
    option(
        "--batch FILE",
        "Requests in JSON Lines or a JSON array, or - for standard input. Prints a line for each.",
    ),
]
Choices = Annotated[
    list[str] | None, option("--option TEXT", "A possible answer. Repeat it for each.")
]
Previous = Annotated[
    list[str] | None,
    option(
        "--previous TEXT", "An earlier question that this follows up. Repeatable, oldest first."
    ),
]
Agents = Annotated[
    list[str] | None, option("--agent NAME", "Use only this agent's records. Repeatable.")
]
Since = Annotated[str, option("TIME", "Use nothing earlier (ISO 8601).")]
Until = Annotated[str, option("TIME", "Use nothing later (ISO 8601). A date includes that day.")]
Now = Annotated[str, option("TIME", 'Ask as of this time; "yesterday" counts from it.')]
MethodName = Annotated[str, option("--method NAME", "The method. Default: the team's.")]
LookAgain = Annotated[str, option("auto|on|off", "Whether robots look at their frames again.")]
TimeLimit = Annotated[
    float, option("SECONDS", "For each question. Default: 60.", show_default=False)
]


@contextmanager
def open_team(team: Team, *, read_only: bool = True) -> Iterator[Callable[[Request], Reply]]:
    """Yield a function that asks the running team. If `read_only`, the robots store no looks."""
    from egomas_ros.nodes.client.team import TeamClient

    with TeamClient(team) as client:
        yield lambda request: client.ask(request.model_copy(update={"read_only": read_only}))


def request_flags(options: Mapping[str, Any]) -> dict[str, Any]:
    """Check and give those of a command's options that are a request's fields."""
    if (options["question"] is None) == (options["batch"] is None):
        raise InputError("give either a question in quotes, or --batch FILE")
    flags = {key: options[key] for key in Request.model_fields if options.get(key) is not None}
    Request.read({"question": "?", **flags})
    return flags
