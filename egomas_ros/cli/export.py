"""`egomas export`."""

import io
import sys
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from egomas_ros.cli import _keeping as shared
from egomas_ros.cli._options import TeamFile, option
from egomas_ros.cli._progress import progress
from egomas_ros.errors import InputError
from egomas_ros.recordings.report import counted
from egomas_ros.settings.team import load_team
from egomas_ros.text.terminal import say


def command(
    target: Annotated[
        Path | None,
        typer.Argument(metavar="[FILE]", help="A new .jsonl or .csv. Default: standard output."),
    ] = None,
    memory: shared.TeamsMemory = None,
    team_file: TeamFile = None,
    agents: shared.Agents = None,
    places: shared.Places = None,
    since: shared.Since = "",
    until: shared.Until = "",
    form: Annotated[str, option("--format jsonl|csv", "Default: by the name, or jsonl.")] = "",
    thumbnails: Annotated[bool, option("", "Include them, in base64.")] = True,
    events: Annotated[
        bool, option("--events", "Write the events instead: when, who, what, where and how.")
    ] = False,
) -> None:
    """Write a memory's observations as a log that `ingest` reads back, or its events."""
    from egomas_ros.memory.backup import whole_or_not_at_all
    from egomas_ros.memory.reader import Memory
    from egomas_ros.memory.removal.forget import Order, read_order
    from egomas_ros.recordings.logs import writer

    columns = writer.EVENT_COLUMNS if events else writer.COLUMNS
    writers: dict[str, Callable[..., None]] = {
        "jsonl": writer.write_json_lines,
        "csv": partial(writer.write_csv, columns=columns),
    }
    suffix = target.suffix.lower() if target else ""
    if not form and suffix not in ("", ".jsonl", ".ndjson", ".csv"):
        raise InputError(f"{target} does not end in .jsonl or .csv; rename it, or give --format")
    form = form.lower() or ("csv" if suffix == ".csv" else "jsonl")
    if form not in writers:
        raise InputError(f"--format is jsonl or csv, not {form[:40]!r}")
    team, written = load_team(team_file), 0
    with closing(Memory(memory or team.memory_file)) as opened, progress("Exporting") as advance:
        scope = read_order(
            Order(agents or [], places or [], since, until), opened, team, by_any_name=True
        )
        if events:
            total = opened.count_events().get(opened.shown_builder(), 0)
            found = writer.event_records(opened, scope)
        else:
            total = opened.count_in(scope)
            found = writer.log_records(opened, scope, thumbnails=thumbnails)

        def records() -> Iterator[dict[str, Any]]:
            nonlocal written
            for record in found:
                advance(written := written + 1, total)
                yield record

        if target is None or str(target) == "-":
            if isinstance(sys.stdout, io.TextIOWrapper):
                sys.stdout.reconfigure(encoding="utf-8")  # A log is that in any locale.
            writers[form](records(), sys.stdout)
            return
        with (
            whole_or_not_at_all(target) as unfinished,
            unfinished.open("w", encoding="utf-8", newline="") as file,
        ):
            writers[form](records(), file)
    say(f"Wrote {counted(written, 'event' if events else 'observation')} to {target}.")
