"""`egomas correct`."""

import json
from dataclasses import asdict
from typing import Annotated

import typer

from egomas_ros.cli import _keeping as shared
from egomas_ros.cli._options import AsJson, TeamFile, option
from egomas_ros.correcting import Corrections
from egomas_ros.errors import InputError
from egomas_ros.records import Correction
from egomas_ros.settings.team import load_team
from egomas_ros.text.terminal import plain, say

_DONE = {"wrong": "Marked wrong", "rewritten": "Rewritten", "undone": "Put back"}


def command(
    key: Annotated[
        str | None,
        typer.Argument(metavar="[ID]", help="The record, as `ask` and `search` show it."),
    ] = None,
    memory: shared.TeamsMemory = None,
    team_file: TeamFile = None,
    text: Annotated[str | None, option("--text TEXT", "What it should have said.")] = None,
    wrong: Annotated[bool, option("--wrong", "Let no answer rest on it.")] = False,
    undo: Annotated[bool, option("--undo", "Put the original back.")] = False,
    listing: Annotated[bool, option("--list", "List the corrections, the latest first.")] = False,
    as_json: AsJson = False,
) -> None:
    """Rewrite a record or mark it wrong. Answers follow, and the original stays on view."""
    corrections = Corrections(memory, load_team(team_file))
    if listing and (key or text is not None or wrong or undo):
        raise InputError("--list takes no ID, --text, --wrong or --undo")
    if not (listing or key):
        raise InputError("give a record's ID with --text, --wrong or --undo; or give --list")
    made = key and corrections.make(key, text=text, wrong=wrong, undo=undo)
    found = [made] if made else corrections.all()
    for one in found:
        for line in [json.dumps(asdict(one))] if as_json else _told(one):
            say(line)
    if not (found or as_json):
        say("No record is corrected.")


def _told(one: Correction) -> list[str]:
    changed, start = (iso[:19].replace("T", " ") for iso in (one.changed, one.start))
    speaker = f"{one.speaker}: " if one.speaker else ""
    lines = [", ".join(filter(None, [one.agent, start, one.place]))]
    lines += [f"Was: {speaker}{one.original}"] if one.state != "undone" else []
    lines += [f"Now: {speaker}{one.text}"] if one.text else []
    return [f"{_DONE[one.state]} at {changed}: {one.id}", *(f"  {plain(line)}" for line in lines)]
