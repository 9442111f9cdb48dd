"""Writes observations as a log, in JSON Lines or CSV, that `ingest` reads back."""

import base64
import csv
import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from typing import Any, TextIO

from egomas_ros.memory import paging
from egomas_ros.memory.corrections import table as corrections
from egomas_ros.memory.reader import Memory
from egomas_ros.records import Scope
from egomas_ros.text.terminal import harmless, harmless_json
from egomas_ros.times import SECOND, Calendar

COLUMNS = (
    *("agent", "start", "end", "text", "kind", "speaker", "place", "id", "camera", "pose"),
    *("revision", "run_id", "frame", "model", "extra", "thumbnail"),
)
EVENT_COLUMNS = (
    *("start", "end", "who", "what", "where", "how", "agents", "observation_ids"),
    *("id", "builder", "model"),
)
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def _exact(calendar: Calendar, stamp: int) -> str:
    whole = calendar.iso(stamp - stamp % SECOND)
    fraction = f".{stamp % SECOND:09}".rstrip("0").rstrip(".")
    return whole[:19] + fraction + whole[19:]


def log_records(memory: Memory, scope: Scope, *, thumbnails: bool) -> Iterator[dict[str, Any]]:
    """Stream a scope by time, leaving out the fields that are empty."""
    calendar = memory.calendar
    corrected = [entry.exported() for entry in corrections.within(memory, scope)]
    for seen in corrections.with_those_of(paging.observations(memory, scope), corrected):
        jpeg = memory.thumbnail(seen.id) if thumbnails else b""
        converted = {
            "start": _exact(calendar, seen.start),
            "end": _exact(calendar, seen.end),
            "pose": seen.pose and asdict(seen.pose),
            "thumbnail": base64.b64encode(jpeg).decode(),
        }
        yield {key: value for key in COLUMNS if (value := converted.get(key, getattr(seen, key)))}


def event_records(memory: Memory, scope: Scope) -> Iterator[dict[str, Any]]:
    """Stream the events that the console shows, with every field. Any one agent will do."""
    calendar = memory.calendar
    for event in paging.events(memory, memory.shown_builder(), replace(scope, agents=())):
        is_theirs = not scope.agents or not set(scope.agents).isdisjoint(event.agents)
        if is_theirs and (not scope.places or event.where in scope.places):
            times = {"start": _exact(calendar, event.start), "end": _exact(calendar, event.end)}
            yield {key: getattr(event, key) for key in EVENT_COLUMNS} | times


def write_json_lines(records: Iterable[dict[str, Any]], file: TextIO) -> None:
    """Write one object a line."""
    for record in records:
        file.write(harmless_json(json.dumps(record, ensure_ascii=False)) + "\n")


def _cell(value: object) -> str:
    if isinstance(value, tuple):
        value = "; ".join(value)
    text = json.dumps(value) if isinstance(value, dict) else str(value)
    # A spreadsheet would run it. `ingest` takes the apostrophe off again.
    return f"'{text}" if _FORMULA.match(text) else text


def _for_a_terminal(cell: str) -> str:
    """Standard output may reach one through any pipe. Tabs and line feeds are part of a table."""
    return re.sub(r"[^\t\n]+", lambda found: harmless(found[0]), cell)


def write_csv(
    records: Iterable[dict[str, Any]], file: TextIO, columns: Sequence[str] = COLUMNS
) -> None:
    """Write a table, with a byte order mark so that spreadsheets read it as UTF-8."""
    file.write("\ufeff")
    # Quoted throughout, so that no other choice of separator cuts a formula out of a cell.
    table = csv.DictWriter(file, columns, quoting=csv.QUOTE_ALL)
    table.writeheader()
    shown = _for_a_terminal if file is sys.stdout else str
    table.writerows({key: shown(_cell(value)) for key, value in one.items()} for one in records)
