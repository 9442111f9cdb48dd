"""Turns a JSON Lines, JSON or CSV log into observations."""

import base64
import csv
import itertools
import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, TextIO

from egomas_ros.errors import InputError, located
from egomas_ros.facts import KEY, check_facts, is_meant_as_facts
from egomas_ros.recordings.choices import Choices
from egomas_ros.recordings.logs.times import date_order, read_time
from egomas_ros.recordings.report import Tally
from egomas_ros.records import Observation, Pose
from egomas_ros.text.files import UNDECODED, open_text, read_json
from egomas_ros.times import Calendar

LOG_SUFFIXES = {".jsonl", ".ndjson", ".json", ".csv", ".tsv"}
MAX_LINE = 2**20  # Characters.

_HEADER_WITHIN = 30  # Lines.
_SEPARATORS = ",;\t|"
_REMARKS = ("#", "//", "```")
_NEEDED = {"start", "text"}
_OTHER_NAMES = {"robot": "agent", "start_time": "start", "end_time": "end"}
_DEFUSED = re.compile(r"^'(?='*[=+\-@\t\r])")  # How an export keeps a cell from being a formula.
_WORDS = ("agent", "text", "kind", "speaker", "place", "camera", "id", "run_id", "frame", "model")
_EXPORTED = ("id", "kind", "end")  # Every row of an export has these.
_UNREAD_FACTS = "unread_facts"
_UNSET = ("", "-", "na", "n/a", "nan", "nat", "none", "null")
_AXES = ("x", "y", "z", "qx", "qy", "qz", "qw")


@dataclass(frozen=True)
class Row:
    """A record and where it starts, or why it cannot be read."""

    where: str
    fields: dict[str, Any] = field(default_factory=dict)
    problem: str = ""


def _key(name: str) -> str:
    key = re.sub(r"[\s.-]+", "_", name.strip().strip("\ufeff").lower())
    return _OTHER_NAMES.get(key, key)


def _lines(file: TextIO) -> Iterator[str]:
    while line := file.readline(MAX_LINE):
        if len(line) == MAX_LINE:
            raise InputError(f"it has a line of over {MAX_LINE} characters")
        yield line.lstrip("\ufeff")  # Files joined end to end keep their byte order marks.


def _object_row(where: str, value: object) -> Row:
    if not isinstance(value, dict):
        return Row(where, problem="it is not a JSON object")
    return Row(where, {_key(key): item for key, item in value.items()})


def _json_lines(path: Path, lines: Iterable[str]) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        if line.strip() and not line.lstrip().startswith(_REMARKS):
            try:
                yield _object_row(f"{path}, line {number}", json.loads(line, strict=False))
            except (ValueError, RecursionError) as error:
                cause = getattr(error, "msg", "too large a value")
                yield Row(f"{path}, line {number}", problem=f"it is not JSON ({cause})")


def _json_document(path: Path, encoding: str) -> Iterator[Row]:
    document = read_json(path, encoding)
    for number, value in enumerate(document if isinstance(document, list) else [document], 1):
        yield _object_row(f"{path}, item {number}", value)


def _find_header(head: list[str]) -> tuple[int, str, list[str]]:
    for at, line in enumerate(head):
        for separator in _SEPARATORS:
            cells = [_key(cell.strip().strip("\"'")) for cell in line.split(separator)]
            if set(cells) >= _NEEDED:
                if twice := [key for key in cells if key and cells.count(key) > 1]:
                    raise InputError(f"line {at + 1} has two columns named {twice[0][:40]}")
                return at, separator, cells
    raise InputError("it has no header row with the columns agent, start and text")


def _is_a_record(cells: list[str], keys: list[str]) -> bool:
    """Rule out blank rows, comments, and the header again where files were joined."""
    if not any(cells) or (cells[0].startswith(_REMARKS) and not any(cells[1:])):
        return False
    return any(_key(cell) != key for cell, key in zip(cells, keys, strict=False))


def _table(path: Path, head: list[str], rest: Iterable[str]) -> Iterator[Row]:
    at, separator, keys = _find_header(head)
    lines = itertools.chain(head[at + 1 :], rest)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        where = f"{path}, line {at + 2 + reader.line_num}"
        try:
            cells = [_DEFUSED.sub("", cell.strip()) for cell in next(reader)]
        except StopIteration:
            return
        except csv.Error as error:
            last = at + 1 + reader.line_num
            yield Row(where, problem=f"its quotes do not match, up to line {last} ({error})")
            continue
        if any(cells[len(keys) :]):
            yield Row(where, problem=f"it has too many cells; quote text that holds {separator!r}")
        elif _is_a_record(cells, keys):
            yield Row(where, dict(zip(keys, cells, strict=False)))


def read_rows(path: Path, encoding: str = "") -> Iterator[Row]:
    """Stream a log's rows. The format is told by the content."""
    with open_text(path, encoding) as file:
        lines = _lines(file)
        head = list(itertools.islice(lines, _HEADER_WITHIN))
        written = [line.strip() for line in head if line.strip()]
        if not written:
            raise InputError("it is empty")
        if written[0] in ("[", "{") or re.match(r"\[\s*[{\]]", written[0]):
            yield from _json_document(path, encoding)
        elif any(re.match(r'\{\s*"', line) for line in written[:5]) or path.suffix == ".jsonl":
            yield from _json_lines(path, itertools.chain(head, lines))
        else:
            yield from _table(path, head, lines)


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
    value = fields.get(key) or {}
    try:
        value = json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        raise InputError(f"{key} is not a JSON object")
    return value


def _pose(fields: Mapping[str, Any]) -> Pose | None:
    columns = {key[5:]: value for key, value in fields.items() if key.startswith("pose_")}
    given = {
        k: v
        for k, v in (_object(fields, "pose") or columns).items()
        if str(v).lower() not in _UNSET
    }
    if not given:
        return None
    try:
        given |= given.get("position", {})  # As ROS nests it.
        given |= {f"q{axis}": value for axis, value in given.get("orientation", {}).items()}
        numbers = {k: float(str(given[k]).replace(",", ".")) for k in _AXES if k in given}
        return Pose(str(given.get("frame_id") or given.get("frame") or "map"), **numbers)
    except (TypeError, ValueError, AttributeError) as error:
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


def _time(fields: Mapping[str, Any], key: str, read: Callable[[str], int]) -> int:
    with located(key):
        text = _word(fields, key)
        return 0 if key == "end" and text.lower() in _UNSET else read(text)


def _observation(fields: Mapping[str, Any], agent: str, read: Callable[[str], int]) -> Observation:
    words: dict[str, Any] = {key: _word(fields, key) for key in _WORDS}
    words["agent"] = words["agent"] or agent
    if not words["agent"]:
        raise InputError("agent is missing; name it in the log, or give --agent")
    if not _word(fields, "start"):
        raise InputError("start is missing")
    if UNDECODED in words["agent"] + words["text"]:
        raise InputError(
            "it has characters that cannot be decoded; save it as UTF-8, or give --encoding"
        )
    revision = _word(fields, "revision") or "0"
    if not (revision.isdecimal() and len(revision) < 10):
        raise InputError("revision is not a whole number")
    return Observation(
        start=_time(fields, "start", read),
        end=_time(fields, "end", read),
        pose=_pose(fields),
        revision=int(revision),
        thumbnail=_thumbnail(fields),
        extra=_extra(fields),
        **words,
    ).checked()


def read_log(
    path: Path, calendar: Calendar, choices: Choices, *, bad: Tally
) -> Iterator[tuple[str, Observation]]:
    """Stream the good lines, each with where it is, and count the others in `bad`."""

    @cache
    def order() -> str:
        return choices.date_order or date_order(
            str(row.fields.get(key)).strip()
            for row in read_rows(path, choices.encoding)
            for key in ("start", "end")
        )

    for row in read_rows(path, choices.encoding):
        try:
            if row.problem:
                raise InputError(row.problem)
            found = _observation(row.fields, choices.agent, lambda t: read_time(t, calendar, order))
        except InputError as error:
            bad.add(f"{row.where}: {error}")
        else:
            yield row.where, found
