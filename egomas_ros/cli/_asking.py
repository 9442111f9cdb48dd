"""What `ask`, `search` and `eval` share: their options, whom they ask, and batches."""

import json
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Annotated, Any, BinaryIO

import typer

from egomas_ros.cli._options import option
from egomas_ros.cli._progress import progress
from egomas_ros.errors import InputError
from egomas_ros.records import Reply, Request
from egomas_ros.settings.team import Team

LONGEST_LINE = 1 << 20

Question = Annotated[str | None, typer.Argument(metavar="[QUESTION]", show_default=False)]
MemoryOrTeam = Annotated[
    Path | None, option("--memory FILE", "The memory file. Default: the running team.")
]
Batch = Annotated[
    Path | None,
    option(
        "--batch FILE",
        "JSON Lines of requests, or - for standard input. Prints a JSON line for each line.",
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


def _lines(stream: BinaryIO) -> Iterator[bytes]:
    """Yield each line, or the first part of one that is too long to hold."""
    while line := stream.readline(LONGEST_LINE + 1):
        rest = line
        while rest and not rest.endswith(b"\n"):
            rest = stream.readline(LONGEST_LINE)
        yield line


def read_request(line: bytes, flags: Mapping[str, Any]) -> Request:
    """Read a line of a batch. The command line's options fill in what it leaves out."""
    if len(line) > LONGEST_LINE:
        raise InputError(f"the line is longer than {LONGEST_LINE} bytes")
    if not line.strip():
        raise InputError("the line is empty")
    try:
        fields = json.loads(line.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise InputError("the line is not UTF-8; save the file as UTF-8") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"the line is not JSON: {error}") from error
    if isinstance(fields, dict):
        fields = {**flags, **{k: v for k, v in fields.items() if v not in (None, "", [])}}
    return Request.read(fields)


def run_batch(
    batch: Path,
    flags: Mapping[str, Any],
    respond: Callable[[Request], Mapping[str, Any]],
    refuse: Callable[[Reply], Mapping[str, Any]],
) -> None:
    """Print one JSON line for each line of `batch`, as soon as it is known."""
    from egomas_ros.answering.inquiry import failure

    with ExitStack() as stack:
        piped = str(batch) == "-"
        stream = sys.stdin.buffer if piped else stack.enter_context(batch.open("rb"))
        size = 0 if piped else batch.stat().st_size
        advance = stack.enter_context(progress("Asking")) if size else None
        for line in _lines(stream):
            try:
                result = respond(read_request(line, flags))
            except Exception as error:  # One question must not cost the others their lines.
                result = refuse(failure(error))
            print(json.dumps(result), flush=True)
            if advance:
                advance(stream.tell(), size)
