"""`egomas ask`."""

import json
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from egomas_ros.cli import _asking
from egomas_ros.cli._batch import run_batch
from egomas_ros.cli._options import AsJson, TeamFile, option
from egomas_ros.cli._replies import print_reply
from egomas_ros.errors import InputError
from egomas_ros.records import Reply, Request
from egomas_ros.settings.team import Team, load_team
from egomas_ros.text.terminal import plain, say

_Ask = Callable[[Request], Reply]


def command(
    context: typer.Context,
    question: _asking.Question = None,
    memory: _asking.MemoryOrTeam = None,
    video: Annotated[
        Path | None, option("FILE", "Ask one video file, by the method videoagent.")
    ] = None,
    batch: _asking.Batch = None,
    options: _asking.Choices = None,
    previous: _asking.Previous = None,
    agents: _asking.Agents = None,
    since: _asking.Since = "",
    until: _asking.Until = "",
    now: _asking.Now = "",
    method: _asking.MethodName = "",
    look_again: _asking.LookAgain = "",
    time_limit: _asking.TimeLimit = 0,
    max_evidence: Annotated[int, option("N", "The most pieces of evidence to show.")] = 5,
    team: TeamFile = None,
    as_json: AsJson = False,
) -> None:
    """Ask a memory file, a video, or the running team, a question."""
    flags = _asking.request_flags(context.params)
    if video and memory:
        raise InputError("give either --video or --memory")
    settings = load_team(team)
    with ExitStack() as stack:
        ask: _Ask
        if video:
            from egomas_ros.offline import open_video

            ask = open_video(video, settings)
        elif memory:
            from egomas_ros.offline import Archive

            archive = stack.enter_context(closing(Archive(memory, settings)))
            archive.method(method)  # An unknown one is refused before a batch is read.
            ask = archive.ask if batch else _logged(archive.ask, memory, settings)
        else:
            ask = stack.enter_context(_asking.open_team(settings, read_only=bool(batch)))
        if batch:
            run_batch(batch, flags, lambda request: ask(request).as_dict(), Reply.as_dict)
        else:
            with _waiting():
                reply = ask(Request.read(flags).through("terminal"))
            _show(reply, as_json)


def _logged(ask: _Ask, memory: Path, team: Team) -> _Ask:
    from egomas_ros.memory.history.keeping import QuestionLog

    def logged(request: Request) -> Reply:
        keep = QuestionLog(memory, team).begin(request)
        return keep(ask(request))

    return logged


def _waiting() -> AbstractContextManager[object]:
    """Show a terminal that work goes on, since looking at frames can take minutes."""
    return Console(stderr=True).status("Asking") if sys.stderr.isatty() else nullcontext()


def _show(reply: Reply, as_json: bool) -> None:
    """Print a reply. One that is no answer ends the command with an error."""
    from egomas_ros.answering.inquiry import raise_if_failed

    if as_json:
        say(json.dumps(reply.as_dict()))
    raise_if_failed(replace(reply, answer=plain(reply.answer)))
    if not as_json:
        print_reply(reply)
