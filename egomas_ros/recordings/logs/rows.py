"""Reads the rows of a log, whether it is JSON Lines, JSON, CSV or a workbook."""

import csv
import itertools
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TextIO

from egomas_ros.errors import InputError
from egomas_ros.recordings.logs import tables, workbooks
from egomas_ros.recordings.logs.tables import Row
from egomas_ros.text.files import open_text, read_json

LOG_SUFFIXES = {".jsonl", ".ndjson", ".json", ".csv", ".tsv", *workbooks.SUFFIXES}
MAX_LINE = 2**20  # Characters.

_SEPARATORS = ",;\t|"
_DEFUSED = re.compile(r"^'(?='*[=+\-@\t\r])")  # How an export keeps a cell from being a formula.


def _lines(file: TextIO) -> Iterator[str]:
    while line := file.readline(MAX_LINE):
        if len(line) == MAX_LINE:
            raise InputError(f"it has a line of over {MAX_LINE} characters")
        yield line.lstrip("\ufeff")  # Files joined end to end keep their byte order marks.


def _object_row(where: str, value: object) -> Row:
    if not isinstance(value, dict):
        return Row(where, problem="it is not a JSON object")
    return Row(where, tables.with_start({tables.key_of(key): item for key, item in value.items()}))


def _json_lines(path: Path, lines: Iterable[str]) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        if line.strip() and not line.lstrip().startswith(tables.REMARKS):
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
            if keys := tables.header_keys(line.split(separator), f"line {at + 1}"):
                return at, separator, keys
    raise InputError(f"it has {tables.NO_HEADER}")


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
        elif fields := tables.record(cells, keys):
            yield Row(where, fields)


def read_rows(path: Path, encoding: str = "", left: list[str] | None = None) -> Iterator[Row]:
    """Stream a log's rows. The format is told by the content.

    `left` is told of each sheet that is no log.
    """
    if path.name.startswith("~$"):
        raise InputError("it is the lock file that Excel keeps beside an open workbook")
    if workbooks.is_workbook(path):
        yield from workbooks.read_sheets(path, [] if left is None else left)
        return
    with open_text(path, encoding) as file:
        lines = _lines(file)
        head = list(itertools.islice(lines, tables.HEADER_WITHIN))
        written = [line.strip() for line in head if line.strip()]
        if not written:
            raise InputError("it is empty")
        if written[0] in ("[", "{") or re.match(r"\[\s*[{\]]", written[0]):
            yield from _json_document(path, encoding)
        elif any(re.match(r'\{\s*"', line) for line in written[:5]) or path.suffix == ".jsonl":
            yield from _json_lines(path, itertools.chain(head, lines))
        elif written[0].startswith("<") and path.suffix.lower() in workbooks.SUFFIXES:
            raise InputError("it is HTML or XML under a workbook's name; save it as .xlsx or CSV")
        else:
            yield from _table(path, head, lines)
