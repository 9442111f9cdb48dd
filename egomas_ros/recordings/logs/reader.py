"""Turns a log's rows into observations."""

import base64
import json
import logging
import re
import unicodedata
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from egomas_ros.errors import InputError
from egomas_ros.facts import KEY, check_facts, is_meant_as_facts
from egomas_ros.recordings.choices import Choices
from egomas_ros.recordings.logs.columns import is_unset
from egomas_ros.recordings.logs.rows import LOG_SUFFIXES, read_rows
from egomas_ros.recordings.logs.spans import SpanReader
from egomas_ros.recordings.logs.tables import Row
from egomas_ros.recordings.logs.workbooks import describe_left, is_workbook
from egomas_ros.recordings.report import Tally
from egomas_ros.records import MISREAD_START, Observation, Pose
from egomas_ros.text.files import UNDECODED
from egomas_ros.times import Calendar

__all__ = ["LOG_SUFFIXES", "is_workbook", "read_log", "read_rows"]

logger = logging.getLogger(__name__)

_WORDS = ("agent", "text", "kind", "speaker", "place", "camera", "id", "run_id", "frame", "model")
_EXPORTED = ("id", "kind", "end")  # Every row of an export has these.
_UNREAD_FACTS = "unread_facts"
_GROUPED = re.compile(r"-?\d{1,3}([,. '])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+|(?<= \d{3}))")  # 1,200.5
_AXES = ("x", "y", "z", "qx", "qy", "qz", "qw")


def _word(fields: Mapping[str, Any], key: str) -> str:
    value = fields.get(key)
    if isinstance(value, dict | list | bool):
        raise InputError(f"{key} is not text")
    text = "" if value is None else str(value).strip()
    # A row with an id may be stored already, and must then read back exactly.
    if fields.get("id"):
        return text if key == "text" else text.replace("\xa0", " ")
    return unicodedata.normalize("NFC", text).replace("\xa0", " ")


def _object(fields: Mapping[str, Any], key: str) -> dict[str, Any]:
    """Give a nested object, which a CSV cell holds as JSON."""
    value = {} if is_unset(fields.get(key)) else fields[key] or {}
    try:
        value = json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        raise InputError(f"{key} is not a JSON object")
    return value


def _number(axis: str, value: object) -> float:
    """Read it as a spreadsheet shows it. A lone comma is a decimal one."""
    text = unicodedata.normalize("NFKC", str(value)).strip().replace("\u2212", "-")
    if grouped := _GROUPED.fullmatch(text):
        text = text.replace(grouped[1], "")
    try:
        return float(text.replace(",", "."))
    except ValueError as error:
        raise InputError(f"pose: {axis} is {text[:40]!r}, and not a number like -1.5") from error


def _pose(fields: Mapping[str, Any]) -> Pose | None:
    """A row whose position is left open, as when the robot was lost, has no pose."""
    columns = {key[5:]: value for key, value in fields.items() if key.startswith("pose_")}
    written = dict(_object(fields, "pose") or columns)
    if all(map(is_unset, written.values())):
        return None
    try:
        # As ROS nests it.
        for part, prefix in (("position", ""), ("orientation", "q")):
            nested = {} if is_unset(written.get(part)) else written[part]
            written |= {prefix + axis: value for axis, value in nested.items()}
        given = {key: value for key, value in written.items() if not is_unset(value)}
        if any(key in written and key not in given for key in ("x", "y")) or (
            given.keys() <= {"frame_id", "frame"}
        ):
            return None
        numbers = {k: _number(k, given[k]) for k in _AXES if k in given}
        return Pose(str(given.get("frame_id") or given.get("frame") or "map"), **numbers)
    except (TypeError, AttributeError) as error:
        raise InputError('pose is not like {"frame_id": "map", "x": 1.5, "y": 2}') from error


def _extra(fields: Mapping[str, Any]) -> dict[str, str]:
    given = _object(fields, "extra")
    extra = {key: str(value) for key, value in given.items()}
    if isinstance(given.get(KEY), dict) and is_meant_as_facts(nested := json.dumps(given[KEY])):
        extra[KEY] = nested
    try:
        check_facts(extra)
    except InputError:
        # An older memory took anything under that key, and its export must come back whole.
        if not all(map(fields.get, _EXPORTED)) or _UNREAD_FACTS in extra:
            raise
        extra[_UNREAD_FACTS] = extra.pop(KEY)
    return extra


def _thumbnail(fields: Mapping[str, Any]) -> bytes:
    try:
        return base64.b64decode(_word(fields, "thumbnail"), validate=True)
    except ValueError as error:
        raise InputError("thumbnail is not base64") from error


def _observation(row: Row, agent: str, spans: SpanReader) -> Observation:
    if row.problem:
        raise InputError(row.problem)
    fields = row.fields
    words: dict[str, Any] = {key: _word(fields, key) for key in _WORDS}
    words["agent"] = words["agent"] or agent
    if not words["agent"]:
        raise InputError("agent is missing; name it in the log, or give --agent")
    if UNDECODED in words["agent"] + words["text"]:
        raise InputError(
            "it has characters that cannot be decoded; save it as UTF-8, or give --encoding"
        )
    revision = _word(fields, "revision") or "0"
    if not (revision.isdecimal() and len(revision) < 10):
        raise InputError("revision is not a whole number")
    span, extra = spans.read(row), _extra(fields)
    if span.misread is not None:
        extra[MISREAD_START] = str(span.misread)
    return Observation(
        start=span.start,
        end=span.end,
        pose=_pose(fields),
        revision=int(revision),
        thumbnail=_thumbnail(fields),
        extra=extra,
        **words,
    ).checked()


def read_log(
    path: Path, calendar: Calendar, choices: Choices, *, bad: Tally, aloud: bool = True
) -> Iterator[tuple[str, Observation]]:
    """Stream the good lines, each with where it is, and count the others in `bad`.

    If `aloud`, doubts about the whole file are logged at its end.
    """
    spans = SpanReader(calendar, choices.date_order, partial(read_rows, path, choices.encoding))
    left: list[str] = []
    for row in read_rows(path, choices.encoding, left):
        try:
            found = _observation(row, choices.agent, spans)
        except InputError as error:
            bad.add(f"{row.where}: {error}")
        else:
            yield row.where, found
    passed_over = [f"not all of it is read, as {describe_left(left)}"] if left else []
    for doubt in (*passed_over, *spans.doubts()) if aloud else ():
        logger.warning("%s: %s.", path, doubt)
