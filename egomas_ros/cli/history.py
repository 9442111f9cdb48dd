"""`egomas history`."""

from __future__ import annotations

import json
from contextlib import closing
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from egomas_ros.cli import _keeping as shared
from egomas_ros.cli._options import AsJson, TeamFile, option
from egomas_ros.cli._replies import print_reply
from egomas_ros.settings.team import load_team
from egomas_ros.text.terminal import plain, remark, say

if TYPE_CHECKING:
    from egomas_ros.memory.history.entries import Asked, KeptAnswer


def command(
    answer_id: Annotated[
        str, typer.Argument(metavar="[ID]", help="Show this answer whole.", show_default=False)
    ] = "",
    memory: shared.TeamsMemory = None,
    team_file: TeamFile = None,
    unanswered: Annotated[bool, option("--unanswered", "Only what got no answer.")] = False,
    limit: Annotated[int, option("N", "The most questions to list.", min=1, max=1000)] = 20,
    before: Annotated[str, option("ID", "Only what was asked before this one.")] = "",
    as_json: AsJson = False,
) -> None:
    """List what was asked, when and through which door, newest first."""
    from egomas_ros.memory.history.reading import history, kept_answer
    from egomas_ros.memory.reader import Memory

    team = load_team(team_file)
    with closing(Memory(memory or team.memory_file)) as opened:
        if answer_id:
            _show(kept_answer(opened, answer_id), as_json)
            return
        found = history(opened, limit, before=before, unanswered=unanswered)
    for one in found:
        say(json.dumps(asdict(one)) if as_json else _line(one))
    if not team.answering.log:
        remark("New questions are not logged: `answering.log` is off.")
    elif not found:
        remark("The log has no such question.")


def _line(one: Asked) -> str:
    question = "(withdrawn with the records behind it)" if one.withdrawn else one.question
    when, outcome = one.asked[:19].replace("T", " "), one.reason or one.status
    return f"{one.id}  {when}  {plain(one.door):<8}  {outcome:<17}  {plain(question)}"


def _show(kept: KeptAnswer, as_json: bool) -> None:
    if as_json:
        say(json.dumps(asdict(kept) | {"request": kept.request and kept.request.model_dump()}))
        return
    say(_line(kept))
    if kept.corrected:
        say("Some of its evidence has been corrected since. Ask again for today's answer.")
    if kept.reply:
        print_reply(kept.reply)
