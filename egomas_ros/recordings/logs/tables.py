"""What CSV files and sheets share: a header somewhere near the top, and rows under it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any

from egomas_ros.errors import InputError
from egomas_ros.recordings.logs.columns import time_columns

HEADER_WITHIN = 30  # Lines.
NO_HEADER = "no header row with the columns agent, start and text"
REMARKS = ("#", "//", "```")

_OTHER_NAMES = {"robot": "agent"}


@dataclass(frozen=True)
class Row:
    """A record and where it starts, or why it cannot be read."""

    where: str
    fields: dict[str, Any] = field(default_factory=dict)
    problem: str = ""
    from_1904: bool = False  # Its workbook counts days from then.


def key_of(name: str) -> str:
    """Give the key that a column's name stands for."""
    key = re.sub(r"[\s.-]+", "_", name.strip().strip("\ufeff").lower())
    return _OTHER_NAMES.get(key, key)


def with_start(fields: dict[str, Any]) -> dict[str, Any]:
    """Give a log's row an empty `start` if others stand for it, so that it is known for one."""
    if "start" not in fields and (columns := time_columns(tuple(fields))):
        # A date and a text alone are as likely some other table that lies beside the logs.
        is_likely = "text" in fields and ("agent" in fields or len(columns) > 1)
        if is_likely or columns[0].is_certain:
            fields["start"] = ""
    return fields


def header_keys(cells: Sequence[str], where: str) -> list[str]:
    """Give a header's keys, or none if the cells are no header."""
    keys = [key_of(cell.strip().strip("\"'")) for cell in cells]
    if "text" not in keys or not time_columns(tuple(keys)):
        return []
    if twice := [key for key in keys if key and keys.count(key) > 1]:
        raise InputError(f"{where} has two columns named {twice[0][:40]}")
    return keys


def record(cells: Sequence[str], keys: Sequence[str]) -> dict[str, Any]:
    """Give a row's fields; none for a blank row, a comment, or the header again."""
    if not any(cells) or (cells[0].startswith(REMARKS) and not any(cells[1:])):
        return {}
    if all(key_of(cell) == key for cell, key in zip(cells, keys, strict=False)):
        return {}
    return with_start(dict(zip_longest(keys, cells[: len(keys)], fillvalue="")))
